// Keys: what a caller looks a row up by, what a row stores, and their hashes.
namespace Datac
{
    using System;
    using System.Buffers.Binary;
    using Datac.Detail;

    /// <summary>The parts of a key.</summary>
    public interface IKey
    {
        int Count { get; }
        KeyPart this[int position] { get; }
    }

    /// <summary>One part of a key, or an indexed value. Cast an enum's member to <c>int</c>.</summary>
    public readonly struct KeyPart : IKey
    {
        private enum Kind { Negative, Natural, Float, String }

        private readonly Kind _kind;
        private readonly ulong _bits;

        public KeyPart(long value) : this() => (_kind, _bits) = (value < 0 ? Kind.Negative : Kind.Natural, unchecked((ulong)value));
        public KeyPart(ulong value) : this() => (_kind, _bits) = (Kind.Natural, value);
        public KeyPart(double value) : this(BitConverter.DoubleToInt64Bits(value)) => _kind = Kind.Float;
        public KeyPart(StringKey value) : this() => (_kind, String) = (Kind.String, value);
        public KeyPart(bool value) : this(value ? 1L : 0L) { }
        public KeyPart(Fixed value) : this(value.Bits) { }
        public KeyPart(TimeSpan value) : this(Times.Micros(value)) { }

        /// <summary>For a `datetime`. One whose kind is <c>Local</c> is converted, and any other is taken as UTC.</summary>
        public KeyPart(DateTime value) : this(Times.Micros(value.Kind == DateTimeKind.Local ? value.ToUniversalTime() : value)) { }

        /// <summary>For a `date`.</summary>
        public static KeyPart OfDate(DateTime value) => new KeyPart(Times.Micros(value.Date) / Times.MicrosPerDay);

        public static implicit operator KeyPart(long value) => new KeyPart(value);
        public static implicit operator KeyPart(string value) => new KeyPart((StringKey)value);
        public static implicit operator KeyPart(Utf8 value) => new KeyPart((StringKey)value);

        public bool IsString => _kind == Kind.String;
        public StringKey String { get; }

        /// <summary>An integer, or the number that an enum's member is stored as. Cast it for a `u64`.</summary>
        public long Int => unchecked((long)_bits);

        /// <summary>A key with one more part.</summary>
        public LongerKey<KeyPart> And(KeyPart next) => new LongerKey<KeyPart>(this, next);

        public override string ToString() =>
            IsString ? String.ToString() : _kind == Kind.Natural ? $"{_bits}" : _kind == Kind.Float ? $"{Float}" : $"{Int}";

        int IKey.Count => 1;
        KeyPart IKey.this[int position] => this;

        private double Float => _kind == Kind.Float ? BitConverter.Int64BitsToDouble(Int) : Int;

        internal bool Is(in KeyPart other) => _kind == other._kind && CompareTo(other) == 0;

        internal int CompareTo(in KeyPart other)
        {
            if (!IsString && !other.IsString && (_kind == Kind.Float || other._kind == Kind.Float))
            {
                return Float == other.Float ? 0 : Float > other.Float ? 1 : -1;
            }
            if (_kind != other._kind) return _kind - other._kind;
            return IsString ? String.CompareTo(other.String) : _bits.CompareTo(other._bits);
        }

        internal static ulong Hash<TKey>(TKey key) where TKey : struct, IKey
        {
            Span<byte> number = stackalloc byte[8];
            ulong hash = 0;
            for (int position = 0; position < key.Count; position++)
            {
                KeyPart part = key[position];
                // A lone integer is its own hash, so that a handle can find a row in a table with no index.
                if (key.Count == 1 && part._kind < Kind.Float) return part._bits;
                BinaryPrimitives.WriteUInt64LittleEndian(number, part._bits);
                hash = part.IsString ? part.String.Hash(hash) : StringKey.Murmur(number, hash);
            }
            return hash;
        }
    }

    /// <summary>A key of several parts.</summary>
    public struct LongerKey<TStart> : IKey where TStart : struct, IKey
    {
        private TStart _start;
        private readonly KeyPart _last;

        internal LongerKey(TStart start, KeyPart last) => (_start, _last) = (start, last);

        public int Count => _start.Count + 1;
        public KeyPart this[int position] => position < _start.Count ? _start[position] : _last;

        /// <summary>A key with one more part.</summary>
        public LongerKey<LongerKey<TStart>> And(KeyPart next) => new LongerKey<LongerKey<TStart>>(this, next);
    }

    /// <summary>A key as a pack holds it, in a row or spelled out by a reference.</summary>
    public readonly struct RowKey : IKey
    {
        private const int MostParts = 8;

        private readonly ReadOnlyMemory<byte> _columns;
        private readonly Place _place;
        private readonly bool _isSpelledOut;

        internal RowKey(ReadOnlyMemory<byte> columns, Place place, bool isSpelledOut = false) =>
            (_columns, _place, _isSpelledOut) = (columns, place, isSpelledOut);

        public int Count => Math.Min(_columns.Length / Layout.ColumnSize, MostParts);

        public KeyPart this[int position]
        {
            get
            {
                if (position < 0 || position >= Count) return default;
                int column = position * Layout.ColumnSize;
                // A spelled-out integer is widened to 64 bits, so its low bytes read as the narrow type does.
                Place at = _place.Skip(_isSpelledOut ? position * 8 : _columns.U16(column + Layout.ColumnOffset));
                // The numbers are the pack format's kinds.
                switch (_columns.U16(column + Layout.ColumnKind))
                {
                    case 13: case 30: case 31: case 34: return new KeyPart((StringKey)at.String());
                    case 1: case 6: return new KeyPart(at.U8());
                    case 2: return new KeyPart(at.I8());
                    case 3: return new KeyPart(at.I16());
                    case 4: case 17: case 19: return new KeyPart(at.I32());
                    case 7: return new KeyPart(at.U16());
                    case 8: return new KeyPart(at.U32());
                    case 9: return new KeyPart(at.U64());
                    case 10: return new KeyPart(at.F32());
                    case 11: return new KeyPart(at.F64());
                    default: return new KeyPart(at.I64());
                }
            }
        }

        /// <summary>The parts, joined by <c>|</c>.</summary>
        public override string ToString()
        {
            var parts = new string[Count];
            for (int position = 0; position < parts.Length; position++) parts[position] = this[position].ToString();
            return string.Join("|", parts);
        }

        internal bool Is<TKey>(TKey key) where TKey : struct, IKey
        {
            if (Count != key.Count) return false;
            for (int position = 0; position < Count; position++)
            {
                if (!this[position].Is(key[position])) return false;
            }
            return true;
        }

        internal int CompareTo<TKey>(TKey key) where TKey : struct, IKey
        {
            int order = 0;
            for (int position = 0; order == 0 && position < Count && position < key.Count; position++)
            {
                order = this[position].CompareTo(key[position]);
            }
            return order;
        }
    }
}
