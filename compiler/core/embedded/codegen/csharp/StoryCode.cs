// Finds a story node's code in the mounted packs, and reads it.
namespace Datac.Detail
{
    using System;

    internal enum StoryOp : byte
    {
        Nothing = 1, False, True, Number, String, Load, Store, Call,
        Not = 16, Negate, Floor, Truncate, Round, ToText, ToNumber, ToBool,
        Add = 32, Subtract, Multiply, Divide, Remainder, Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, And, Or,
        Min, Max, RoundPlaces, Select,
        Goto = 64, Unless, Say, Offer, Options, Candidate, Pick, Jump, Detour, Return, Stop, Interrupt,
    }

    // What `Load` or `Call` expects, or what `Store` gives the game.
    internal enum StoryType : byte { Bool, Float, Int, Fixed, String, Any, Unused }

    // Reads on through some bytes. Once it has passed their end it is bad, and gives zeros.
    internal struct StoryReader
    {
        public ReadOnlyMemory<byte> Rest;
        public bool IsBad;

        public StoryReader(ReadOnlyMemory<byte> bytes, long at = 0) =>
            (Rest, IsBad) = (bytes.Cut(at, Math.Max(bytes.Length - at, 0)), at > bytes.Length);

        public byte U8() => Take(1).U8(0);
        public uint U32() => Take(4).U32(0);
        public ulong U64() => Take(8).U64(0);
        public Utf8 String() => Checked(List(1));

        // A count, then that many items of this size.
        public ReadOnlyMemory<byte> List(long size) => Take(U32() * size);

        // Bytes that are not UTF-8 read as nothing.
        public static Utf8 Checked(ReadOnlyMemory<byte> text)
        {
            ReadOnlySpan<byte> bytes = text.Span;
            for (int at = 0; at < bytes.Length;)
            {
                int lead = bytes.At(at++);
                if (lead < 0x80) continue;
                int end = at + (lead < 0xe0 ? 1 : lead < 0xf0 ? 2 : 3);
                if (lead < 0xc2 || lead > 0xf4 || end > bytes.Length) return default;
                var (low, high) = lead switch { 0xe0 => (0xa0, 0xbf), 0xed => (0x80, 0x9f), 0xf0 => (0x90, 0xbf), 0xf4 => (0x80, 0x8f), _ => (0x80, 0xbf) };
                for (; at < end; at++, low = 0x80, high = 0xbf)
                {
                    if (bytes.At(at) < low || bytes.At(at) > high) return default;
                }
            }
            return new Utf8(text);
        }

        private ReadOnlyMemory<byte> Take(long count)
        {
            ReadOnlyMemory<byte> taken = Rest.Cut(0, count);
            IsBad |= count > Rest.Length;
            Rest = IsBad ? default : Rest.Slice((int)count);
            return taken;
        }
    }

    internal struct StoryNode
    {
        private const int SectionStory = 4, SectionPlurals = 5, EntrySize = 16, PlaceSize = 8;

        public ulong Hash;

        // `Visits` is the variable that counts them by title. It is empty if they are not counted.
        public Utf8 Title, Visits;
        public Pack Language;
        private Archived _part;
        private ReadOnlyMemory<byte> _places, _code;

        public static bool Find(BoundTable table, ulong hash, out StoryNode node)
        {
            foreach (Mount mount in table?.Database.Mounts ?? Array.Empty<Mount>())
            {
                Archived part = mount.Data.Part(table.Number);
                ReadOnlyMemory<byte> section = part.Section(Layout.PartSections, SectionStory);
                ReadOnlyMemory<byte> entry = Search(new StoryReader(section).List(EntrySize), EntrySize, hash);
                var bytes = new StoryReader(section.Cut(entry.U32(8), entry.U32(12)));
                node = new StoryNode { Hash = hash, Title = bytes.String(), Visits = bytes.String(), _places = bytes.List(PlaceSize) };
                (node._code, node._part, node.Language) = (bytes.Rest, part, mount.Language);
                if (!bytes.IsBad) return true;
            }
            node = default;
            return false;
        }

        public StoryReader At(uint offset) => new StoryReader(_code, offset);

        // The offset of the place with this hash.
        public uint? Place(uint place)
        {
            ReadOnlyMemory<byte> entry = Search(_places, PlaceSize, place);
            return place == 0 ? 0 : entry.IsEmpty ? (uint?)null : entry.U32(4);
        }

        // Each number's categories, in the mounted language or in the source language.
        public ReadOnlyMemory<byte> Plurals(bool isTranslated) =>
            (isTranslated ? Language.Part(0) : _part).Section(Layout.PartSections, SectionPlurals);

        // The entry whose first half is this hash, or nothing.
        private static ReadOnlyMemory<byte> Search(ReadOnlyMemory<byte> entries, int size, ulong hash)
        {
            ulong Key(int position) => size == EntrySize ? entries.U64(position * size) : entries.U32(position * size);
            int first = 0;
            for (int count = entries.Length / size; count > 1; count -= count / 2)
            {
                if (Key(first + count / 2) <= hash) first += count / 2;
            }
            return Key(first) == hash ? entries.Cut(first * size, size) : default;
        }
    }
}
