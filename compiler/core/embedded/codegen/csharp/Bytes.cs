// Bounds-checked reads. A read outside the bytes gives zero or nothing.
namespace Datac.Detail
{
    using System;
    using System.Buffers.Binary;
    using System.Runtime.CompilerServices;
    using System.Runtime.InteropServices;

    internal static class Bytes
    {
        public static bool Holds(this ReadOnlyMemory<byte> bytes, long at, long length) =>
            at >= 0 && length <= bytes.Length - at;

        // Mono declares a span's own indexer in a way that the C# compiler cannot call.
        public static byte At(this ReadOnlySpan<byte> bytes, int at) => MemoryMarshal.GetReference(bytes.Slice(at, 1));

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static ReadOnlySpan<byte> Cut(this ReadOnlySpan<byte> bytes, long at, long length) =>
            at >= 0 && length <= bytes.Length - at ? bytes.Slice((int)at, (int)length) : default;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static byte U8(this ReadOnlySpan<byte> bytes, long at) => at >= 0 && at < bytes.Length ? bytes.At((int)at) : (byte)0;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static ushort U16(this ReadOnlySpan<byte> bytes, long at) =>
            at >= 0 && at <= bytes.Length - 2 ? BinaryPrimitives.ReadUInt16LittleEndian(bytes.Slice((int)at, 2)) : (ushort)0;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static uint U32(this ReadOnlySpan<byte> bytes, long at) =>
            at >= 0 && at <= bytes.Length - 4 ? BinaryPrimitives.ReadUInt32LittleEndian(bytes.Slice((int)at, 4)) : 0;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static ulong U64(this ReadOnlySpan<byte> bytes, long at) =>
            at >= 0 && at <= bytes.Length - 8 ? BinaryPrimitives.ReadUInt64LittleEndian(bytes.Slice((int)at, 8)) : 0;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public static ReadOnlySpan<byte> Pooled(this ReadOnlySpan<byte> bytes, long at)
        {
            ulong pair = bytes.U64(at);
            return bytes.Cut((long)(pair & uint.MaxValue), (long)(pair >> 32));
        }

        public static byte U8(this ReadOnlyMemory<byte> bytes, long at) => bytes.Span.U8(at);
        public static ushort U16(this ReadOnlyMemory<byte> bytes, long at) => bytes.Span.U16(at);
        public static uint U32(this ReadOnlyMemory<byte> bytes, long at) => bytes.Span.U32(at);
        public static ulong U64(this ReadOnlyMemory<byte> bytes, long at) => bytes.Span.U64(at);

        public static long I64(this ReadOnlyMemory<byte> bytes, long at) => unchecked((long)bytes.U64(at));

        public static double F64(this ReadOnlyMemory<byte> bytes, long at) =>
            BitConverter.Int64BitsToDouble(bytes.I64(at));

        public static ReadOnlyMemory<byte> Cut(this ReadOnlyMemory<byte> bytes, long at, long length) =>
            bytes.Holds(at, length) ? bytes.Slice((int)at, (int)length) : default;

        // Of records that are sorted by the `uint` at `field`, how many have less there than `wanted`.
        public static long CountBelow(this ReadOnlyMemory<byte> records, int stride, int field, ulong wanted)
        {
            long low = 0, high = records.Length / stride;
            while (low < high)
            {
                long middle = low + (high - low) / 2;
                (low, high) = records.U32(middle * stride + field) < wanted ? (middle + 1, high) : (low, middle);
            }
            return low;
        }

        // The bytes named by the (offset, length) pair at `at`.
        public static ReadOnlyMemory<byte> Pooled(this ReadOnlyMemory<byte> bytes, long at)
        {
            ulong pair = bytes.U64(at);
            return bytes.Cut((long)(pair & uint.MaxValue), (long)(pair >> 32));
        }
    }

    // A struct inside an rkyv archive.
    internal readonly struct Archived
    {
        public readonly ReadOnlyMemory<byte> Archive;
        public readonly long At;

        public Archived(ReadOnlyMemory<byte> archive, long at) => (Archive, At) = (archive, at);

        public uint U32(int field) => Archive.U32(At + field);
        public ulong U64(int field) => Archive.U64(At + field);
        public ReadOnlyMemory<byte> Bytes(int field) => List(field, 1).Bytes;
        public Utf8 String(int field) => new Utf8(Bytes(field));

        // The bytes with this tag in a list of sections. They are empty if it has none.
        public ReadOnlyMemory<byte> Section(int field, uint tag)
        {
            ArchivedList sections = List(field, Layout.SectionSize);
            for (int position = 0; position < sections.Count; position++)
            {
                if (sections[position].U32(0) == tag) return sections[position].Bytes(Layout.SectionBytes);
            }
            return default;
        }

        // A list is an offset from its own position and a count. One that does not fit is empty.
        public ArchivedList List(int field, int stride)
        {
            ulong pair = U64(field);
            long first = At + field + unchecked((int)pair), count = (long)(pair >> 32);
            return Archive.Holds(first, count * stride) ? new ArchivedList(Archive, first, (int)count, stride) : default;
        }
    }

    internal readonly struct ArchivedList
    {
        private readonly ReadOnlyMemory<byte> _archive;
        private readonly long _at, _stride;
        public readonly int Count;

        public ArchivedList(ReadOnlyMemory<byte> archive, long at, int count, int stride) =>
            (_archive, _at, Count, _stride) = (archive, at, count, stride);

        // A missing element reads as zeros, like any other damage.
        public Archived this[long index] =>
            index >= 0 && index < Count ? new Archived(_archive, _at + index * _stride) : default;

        public ReadOnlyMemory<byte> Bytes => _archive.Cut(_at, Count * _stride);
    }

    // Where each member of the archive's structs lies.
    internal static class Layout
    {
        public const int HeaderSize = 24, DigestSize = 32, ListSize = 8, NamedId = 0;
        public const int RootSchemaId = 0, RootProject = 8, RootChunk = 16, RootLocale = 24, RootNeeds = 32;
        public const int RootParts = 40, RootTables = 48, RootStructs = 56, RootChoices = 64;
        public const int RootChunkOrder = 96, RootSize = 104;
        public const int PartKeySeed = 0, PartRowCount = 8, PartLookup = 12, PartData = 16, PartKeySlots = 24;
        public const int PartIndexes = 32, PartSections = 40, PartSize = 48;
        public const int SectionBytes = 4, SectionSize = 12, SectionAliases = 1, SectionGameplayHash = 2, AliasSize = 12;
        public const int SectionMapIndexes = 10, IndexedMapSize = 12, LargestUnindexedMap = 32;
        public const int TableRowStruct = 16, TableRowSize = 20, TableKeyColumns = 24, TableKeyFields = 32;
        public const int TableIndexes = 40, TableSize = 56;
        public const int IndexField = 0, IndexColumns = 4, IndexSize = 12;
        public const int ColumnOffset = 0, ColumnKind = 2, ColumnSize = 8, KindString = 13;
        public const int StructFields = 16, StructValueSize = 24, StructSize = 32;
        public const int FieldTypeId = 16, FieldOffset = 24, FieldSize = 40;
        public const int ChoiceMembers = 16, ChoiceSize = 40;
        public const int MemberValue = 16, MemberStruct = 20, MemberSize = 32;
        public const int SetProject = 0, SetSourceLocale = 16, SetPacks = 24, SetSections = 32, SetSize = 40;
        public const int EntryChunk = 0, EntryLocale = 8, EntryFlags = 20, EntryDigest = 24, EntrySize = 56;
    }
}
