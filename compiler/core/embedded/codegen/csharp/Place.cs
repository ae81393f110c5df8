// Where a value lies, and how each type is read from there.
namespace Datac.Detail
{
    using System;
    using System.Runtime.CompilerServices;

    // Two places are equal when they are the same value in the same pack.
    public readonly struct Place : IEquatable<Place>
    {
        internal readonly Part Part;
        private readonly long _at;

        internal Place(Part part, long at) => (Part, _at) = (part, at);

        // A default place has no part, and all that is read there is zero or empty.
        public bool IsNowhere => Part == null;
        internal ReadOnlyMemory<byte> Data => Part == null ? default : Part.Data;
        private ReadOnlySpan<byte> Span
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => Part == null ? default : Part.Span;
        }

        internal Database Database => Part?.Mount.Database;

        public Place Skip(long bytes) => new Place(Part, _at + bytes);
        internal Place At(long at) => new Place(Part, at);

        // Follows the offset that lies here.
        public Place Follow() => At(U32());
        public int Slot(int slot) => Part == null ? 0 : Part.Slots[slot];
        public Place Field(int slot) => Skip(Slot(slot));

        // A field, or where the pack lacks it the value that `fallback` encodes.
        public Place Field(int slot, string fallback) =>
            Slot(slot) == Binder.Absent ? new Place(Database.Fallback(slot, fallback), 0) : Field(slot);

        public bool Bool() => U8() != 0;
        public byte U8() => Span.U8(_at);
        public ushort U16() => Span.U16(_at);
        public uint U32() => Span.U32(_at);
        public ulong U64() => Span.U64(_at);
        public sbyte I8() => unchecked((sbyte)U8());
        public short I16() => unchecked((short)U16());
        public int I32() => unchecked((int)U32());
        public long I64() => unchecked((long)U64());
        public float F32() => BitConverter.Int32BitsToSingle(I32());
        public double F64() => BitConverter.Int64BitsToDouble(I64());
        public Fixed Fixed() => Datac.Fixed.FromBits(I64());
        public TimeSpan Time() => Times.Span(I64());
        public TimeSpan Duration() => Times.Span(I64());
        public DateTime Date() => Times.Day(I32());
        public DateTime DateTime() => Times.Instant(I64());
        public PackText Text() => new PackText(this);
        public Tag Tag() => new Tag(String());
        public Curve Curve() => new Curve(Data.Cut(U32(), Skip(4).U32() * Datac.Curve.PointSize), Skip(8).U8());
        public Condition Condition() => new Condition(String(), Data.Pooled(_at + 8));

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Utf8 String()
        {
            ulong pair = U64();
            return new Utf8(Data.Cut((long)(pair & uint.MaxValue), (long)(pair >> 32)));
        }

        public PackList<T> List<T>(long stride, Func<Place, T> read) => new PackList<T>(new Elements(this, stride), read);

        // A key is either one part, or a reference.
        public PackMap<TKey, TValue> Map<TKey, TValue>(
            long keySize, long valueSize, Func<Place, TKey> readKey, Func<Place, TValue> readValue,
            Func<Place, KeyPart> part = null, Func<Place, Link> link = null) =>
            new PackMap<TKey, TValue>(new Elements(this, keySize + valueSize), keySize, readKey, readValue, part, link);

        // The index of the map whose entries start here, if it has one.
        internal ReadOnlyMemory<byte>? MapIndex()
        {
            ReadOnlyMemory<byte> maps = Part.IndexedMaps;
            long at = maps.CountBelow(Layout.IndexedMapSize, 0, (ulong)_at) * Layout.IndexedMapSize;
            if (at == maps.Length || maps.U32(at) != _at) return null;
            return Data.Cut(maps.U32(at + 4), maps.U32(at + 8) * 8L);
        }

        // The position of a reference's table, among the several that its type lists.
        public int Which => Skip(4).U8();

        // The reference here, into the generated table with this ordinal. -1 is no table.
        public Link Link(int table) => new Link(this, table < 0 ? null : Database?.Tables[table]);

        public RowKey Key(int table) => Part == null ? default : new RowKey(Database.Tables[table].KeyColumns, this);
        public Handle Handle(int table) =>
            Key(table).Count == 0 ? default : new Handle(Database.Tables[table].Id, KeyPart.Hash(Key(table)));

        public bool Equals(Place other) => Part == other.Part && (_at == other._at || Part == null);
        public override bool Equals(object other) => other is Place place && Equals(place);
        public override int GetHashCode() => Part == null ? 0 : HashCode.Combine(Part, _at);
    }

    // The elements of a list or a map. One that does not fit in the data is empty.
    internal readonly struct Elements
    {
        private readonly Place _first;
        private readonly int _stride;
        public readonly int Count;

        public Elements(Place place, long stride)
        {
            (_first, _stride) = (place.Follow(), (int)Math.Max(stride, 1));
            uint count = place.Skip(4).U32();
            Count = place.Data.Holds(place.U32(), count * (long)_stride) ? (int)count : 0;
        }

        public Place this[int index] =>
            index >= 0 && index < Count ? _first.Skip((long)index * _stride) : throw new ArgumentOutOfRangeException(nameof(index));
    }

    public readonly struct Link
    {
        private const uint ByKey = 1u << 31, NoKey = uint.MaxValue;

        private readonly Place _place;
        private readonly BoundTable _table;

        internal Link(Place place, BoundTable table) => (_place, _table) = (place, table);

        internal int Which => _place.Which;

        internal Place? Found
        {
            get
            {
                if (_table == null) return null;
                uint number = _place.U32();
                return number < ByKey ? _place.Part.Mount.Parts[_table.Ordinal].Row(number) : _table.Find(Key);
            }
        }

        internal RowKey Key
        {
            get
            {
                if (_table == null || _place.U32() == NoKey) return default;
                uint number = _place.U32();
                if (number >= ByKey) return new RowKey(_table.KeyColumns, _place.At(number - ByKey), isSpelledOut: true);
                return Found is Place row ? new RowKey(_table.KeyColumns, row) : default;
            }
        }

        // datac proves that the row ships with the reference, so only damage leads to the blank.
        public Place Row => Found ?? new Place(_place.Database?.Blank, 0);

        public T Choose<T>(Func<int, Place, T> read) => Found is Place row ? read(Which, row) : read(0, Row);

        public Soft<T> Soft<T>(Func<int, Place, T> read) where T : struct => new Soft<T>(this, read);
    }
}
