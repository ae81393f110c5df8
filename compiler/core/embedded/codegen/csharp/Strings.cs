// Strings, tags and text, which stay as UTF-8 in the pack until a caller asks for a `string`.
namespace Datac
{
    using System;
    using System.Runtime.CompilerServices;
    using System.Text;
    using Datac.Detail;

    /// <summary>A string in a pack. It compares with a <c>string</c>; only <c>ToString</c> allocates.</summary>
    public readonly struct Utf8 : IEquatable<Utf8>
    {
        internal readonly ReadOnlyMemory<byte> Memory;

        public Utf8(ReadOnlyMemory<byte> bytes) => Memory = bytes;

        public ReadOnlySpan<byte> Bytes => Memory.Span;
        public bool IsEmpty => Memory.IsEmpty;

        /// <summary>Decodes into a buffer of at least <c>Bytes.Length</c>, and gives the characters written.</summary>
        public int CopyTo(Span<char> buffer) => IsEmpty ? 0 : Encoding.UTF8.GetChars(Bytes, buffer);

        public override string ToString() => IsEmpty ? "" : Encoding.UTF8.GetString(Bytes);
        public bool Equals(Utf8 other) => Bytes.SequenceEqual(other.Bytes);
        public override bool Equals(object other) => other is Utf8 text && Equals(text);
        public override int GetHashCode() => StringKey.Murmur(Bytes, 0).GetHashCode();
        public static bool operator ==(Utf8 left, StringKey right) => right.CompareTo(left.Bytes) == 0;
        public static bool operator !=(Utf8 left, StringKey right) => !(left == right);
    }

    /// <summary>A <c>string</c> or a <see cref="Utf8"/> to look something up by. Packs hold keys in normal form C.</summary>
    public readonly struct StringKey
    {
        // A longer string is encoded on the heap.
        private const int MostOnStack = 2048;

        private readonly string _text;
        private readonly Utf8 _bytes;

        private StringKey(string text, Utf8 bytes) => (_text, _bytes) = (text, bytes);

        public static implicit operator StringKey(string text) => new StringKey(text, default);
        public static implicit operator StringKey(Utf8 bytes) => new StringKey(null, bytes);
        public static implicit operator StringKey(Tag tag) => tag.Name;

        /// <summary>The string as UTF-8. It allocates only if it was made from a <c>string</c>.</summary>
        public Utf8 Utf8 => _text == null ? _bytes : new Utf8(Encoding.UTF8.GetBytes(_text));

        public override string ToString() => _text ?? _bytes.ToString();

        /// <summary>Whether both are the same string.</summary>
        public bool Is(StringKey other) => CompareTo(other) == 0;

        internal int Room => _text == null ? 0 : _text.Length * 3;
        internal bool FitsOnStack => Room <= MostOnStack;

        internal ReadOnlySpan<byte> Encode(Span<byte> room) =>
            string.IsNullOrEmpty(_text) ? _bytes.Bytes : room.Slice(0, Encoding.UTF8.GetBytes(_text.AsSpan(), room));

        // It is empty for a `string` that is not ASCII, or that does not fit.
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal ReadOnlySpan<byte> EncodeShort(Span<byte> room)
        {
            string text = _text;
            if (text == null) return _bytes.Bytes;
            if (text.Length > room.Length) return default;
            int all = 0;
            for (int at = 0; at < text.Length; at++)
            {
                all |= text[at];
                room[at] = unchecked((byte)text[at]);
            }
            return all < 128 ? room.Slice(0, text.Length) : default;
        }

        internal int CompareTo(ReadOnlySpan<byte> other)
        {
            Span<byte> room = FitsOnStack ? stackalloc byte[Room] : new byte[Room];
            return Encode(room).SequenceCompareTo(other);
        }

        internal int CompareTo(StringKey other)
        {
            Span<byte> room = other.FitsOnStack ? stackalloc byte[other.Room] : new byte[other.Room];
            return CompareTo(other.Encode(room));
        }

        internal ulong Hash(ulong seed)
        {
            Span<byte> room = FitsOnStack ? stackalloc byte[Room] : new byte[Room];
            return Murmur(Encode(room), seed);
        }

        // MurmurHash64A.
        internal static ulong Murmur(ReadOnlySpan<byte> bytes, ulong seed)
        {
            unchecked
            {
                const ulong M = 0xc6a4a7935bd1e995;
                ulong hash = seed ^ ((ulong)bytes.Length * M), tail = 0;
                int whole = bytes.Length & ~7, rest = bytes.Length & 7;
                for (int at = 0; at < whole; at += 8)
                {
                    ulong word = bytes.U64(at) * M;
                    hash = (hash ^ ((word ^ (word >> 47)) * M)) * M;
                }
                if (whole > 0) tail = bytes.U64(bytes.Length - 8) >> (64 - 8 * rest);
                for (int at = rest - 1; whole == 0 && at >= 0; at--) tail = tail << 8 | bytes.At(at);
                if (rest > 0) hash = (hash ^ tail) * M;
                hash = (hash ^ (hash >> 47)) * M;
                return hash ^ (hash >> 47);
            }
        }
    }

    /// <summary>A gameplay tag such as <c>Stealth.Detection.Sight</c>, in its registered spelling.</summary>
    public readonly struct Tag : IEquatable<Tag>
    {
        public Tag(Utf8 name) => Name = name;

        public Utf8 Name { get; }

        /// <summary>The tag directly above it.</summary>
        public Tag? Parent
        {
            get
            {
                int dot = Name.Bytes.LastIndexOf((byte)'.');
                return dot < 0 ? (Tag?)null : new Tag(new Utf8(Name.Memory.Slice(0, dot)));
            }
        }

        /// <summary>Whether it is <paramref name="ancestor"/> or lies under it. ASCII case does not matter.</summary>
        public bool IsUnder(StringKey ancestor)
        {
            static int Lower(byte letter) => letter >= 'A' && letter <= 'Z' ? letter + 32 : letter;
            Span<byte> room = ancestor.FitsOnStack ? stackalloc byte[ancestor.Room] : new byte[ancestor.Room];
            ReadOnlySpan<byte> start = ancestor.Encode(room), name = Name.Bytes;
            if (name.Length < start.Length) return false;
            for (int at = 0; at < start.Length; at++)
            {
                if (Lower(name.At(at)) != Lower(start.At(at))) return false;
            }
            return name.Length == start.Length || name.At(start.Length) == '.';
        }

        public override string ToString() => Name.ToString();
        public bool Equals(Tag other) => Name.Equals(other.Name);
        public override bool Equals(object other) => other is Tag tag && Equals(tag);
        public override int GetHashCode() => Name.GetHashCode();
        public static bool operator ==(Tag left, Tag right) => left.Equals(right);
        public static bool operator !=(Tag left, Tag right) => !left.Equals(right);
    }

    /// <summary>Text that players read.</summary>
    public readonly struct PackText
    {
        private const int RowSize = 16;
        private readonly Place _place;

        internal PackText(Place place) => _place = place;

        /// <summary>The text in the language that is mounted on its chunk, or else the source text.</summary>
        public Utf8 Value => Translation(_place.Part?.Mount.Language ?? default, Id) ?? Source;

        public Utf8 Source => _place.String();

        /// <summary>A hash of the text's stable key, or 0 for text that is never translated.</summary>
        public ulong Id => _place.Skip(8).U64();

        /// <summary>The key that the text had in Unreal. It may be empty.</summary>
        public Utf8 EngineKey => _place.Skip(16).String();

        public override string ToString() => Value.ToString();

        internal static Utf8? Translation(Pack language, ulong id)
        {
            Archived part = language.Part(0);
            ReadOnlyMemory<byte> rows = part.Bytes(Layout.PartData);
            long low = 0, high = Math.Min(part.U32(Layout.PartRowCount), rows.Length / RowSize);
            while (id != 0 && low < high)
            {
                long middle = low + (high - low) / 2;
                ulong found = rows.U64(middle * RowSize);
                if (found == id) return new Utf8(rows.Pooled(middle * RowSize + 8));
                (low, high) = found < id ? (middle + 1, high) : (low, middle);
            }
            return null;
        }
    }
}
