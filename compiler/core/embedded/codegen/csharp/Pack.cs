// Packs, the list of a build's packs, and why either cannot be used.
namespace Datac
{
    using System;
    using System.Collections.Generic;
    using Datac.Detail;

    public enum PackError
    {
        NotAPack,
        WrongSize,
        TooNew,
        NotBase,
        Mismatched,
        NotInSet,
        AlreadyMounted,
        NotMounted,
        NeedsChunk,
        StillNeeded,
        TooManyMounts,
        Missing,
        Changed,
        NoFile,
        NoSuchChunk,
        NoSuchLocale,
    }

    /// <summary>A pack cannot be opened, mounted or unmounted. Reading values never throws this.</summary>
    public sealed class PackException : Exception
    {
        internal PackException(PackError error, string name = "") : base(Describe(error, name)) =>
            (Error, Name) = (error, name);

        public PackError Error { get; }

        /// <summary>The field, file, chunk or language at fault, such as <c>weapons.damage</c>, if there is one.</summary>
        public string Name { get; }

        private static string Describe(PackError error, string name) => error switch
        {
            PackError.Missing => $"the pack has no `{name}`, which this game needs",
            PackError.Changed => $"`{name}` has changed since this game was built",
            PackError.NoFile => $"the build's file `{name}` is absent, empty or cannot be read",
            PackError.NoSuchChunk => $"the build has no chunk `{name}`",
            PackError.NoSuchLocale => $"the build has no language `{name}`",
            PackError.NeedsChunk when name.Length > 0 => $"the chunk `{name}`, which this one needs, is not mounted",
            _ when name.Length > 0 => $"`{name}`: {Describe(error, "")}",
            PackError.NotAPack => "this is not a file that datac wrote",
            PackError.WrongSize => "the file is longer or shorter than its header says",
            PackError.TooNew => "the file was written by a newer datac than this reader understands",
            PackError.NotBase => "the first pack must be `base.pack`",
            PackError.Mismatched => "the pack belongs to another project or schema",
            PackError.NotInSet => "the pack is not the one that `packs.set` lists: the build is half replaced",
            PackError.AlreadyMounted => "the chunk is mounted already",
            PackError.NotMounted => "the chunk is not mounted",
            PackError.NeedsChunk => "a chunk that this one needs is not mounted",
            PackError.StillNeeded => "a mounted chunk needs this one",
            _ => "too many chunks are mounted",
        };
    }

    /// <summary>The bytes of one <c>.pack</c> file, at any alignment.</summary>
    public readonly struct Pack
    {
        internal readonly Archived Root;

        /// <summary>Checks the header. It reads nothing else.</summary>
        public Pack(ReadOnlyMemory<byte> bytes) => Root = OpenRoot(bytes, "DATACPAK", Layout.RootSize);

        public Utf8 Project => Root.String(Layout.RootProject);

        /// <summary>The chunk that the pack holds or translates.</summary>
        public Utf8 Chunk => Root.String(Layout.RootChunk);

        /// <summary>A language pack's locale. That of a data pack is empty.</summary>
        public Utf8 Locale => Root.String(Layout.RootLocale);

        /// <summary>The 32 bytes that identify the pack's contents.</summary>
        public ReadOnlySpan<byte> Digest => Root.Archive.Cut(Root.At + Layout.RootSize, Layout.DigestSize).Span;

        internal Archived Part(int table) => Root.List(Layout.RootParts, Layout.PartSize)[table];

        internal IEnumerable<Utf8> Needs()
        {
            ArchivedList needs = Root.List(Layout.RootNeeds, Layout.ListSize);
            for (int position = 0; position < needs.Count; position++) yield return needs[position].String(0);
        }

        // The root lies just before the digest.
        internal static Archived OpenRoot(ReadOnlyMemory<byte> file, string magic, int rootSize)
        {
            if (new Utf8(file.Cut(0, magic.Length)) != magic) throw new PackException(PackError.NotAPack);
            if (file.Length < Layout.HeaderSize) throw new PackException(PackError.WrongSize);
            if (file.U32(8) != 1 || file.U32(12) != 0) throw new PackException(PackError.TooNew);
            int at = file.Length - Layout.DigestSize - rootSize;
            if (file.I64(16) != file.Length || at < Layout.HeaderSize) throw new PackException(PackError.WrongSize);
            return new Archived(file, at);
        }
    }

    /// <summary>The contents of <c>packs.set</c>. A pack that it does not list is from another build.</summary>
    public readonly struct PackSet
    {
        internal readonly Archived Root;

        public PackSet(ReadOnlyMemory<byte> bytes) => Root = Pack.OpenRoot(bytes, "DATACSET", Layout.SetSize);

        internal ArchivedList Entries => Root.List(Layout.SetPacks, Layout.EntrySize);

        /// <summary>Equal where two builds play alike. It is 0 for a build by a datac that wrote none.</summary>
        public ulong GameplayHash => Root.Section(Layout.SetSections, Layout.SectionGameplayHash).U64(0);

        /// <summary>Throws unless the pack belongs to this build. It compares digests and hashes nothing.</summary>
        public void Check(ReadOnlyMemory<byte> bytes)
        {
            var pack = new Pack(bytes);
            ArchivedList entries = Entries;
            for (int position = 0; position < entries.Count; position++)
            {
                Archived entry = entries[position];
                if (entry.String(Layout.EntryChunk) == pack.Chunk && entry.String(Layout.EntryLocale) == pack.Locale
                    && pack.Digest.SequenceEqual(entry.Archive.Cut(entry.At + Layout.EntryDigest, Layout.DigestSize).Span))
                {
                    return;
                }
            }
            throw new PackException(PackError.NotInSet);
        }
    }

#if DATAC_UNSAFE
    /// <summary>Shows mapped or native memory as <c>Memory</c>. The caller keeps it mapped, and frees it.</summary>
    public sealed unsafe class MappedBytes : System.Buffers.MemoryManager<byte>
    {
        private readonly byte* _start;
        private readonly int _length;

        public MappedBytes(IntPtr start, int length)
        {
            _start = (byte*)start;
            _length = length;
        }

        public override Span<byte> GetSpan() => new Span<byte>(_start, _length);
        public override System.Buffers.MemoryHandle Pin(int index = 0) => new System.Buffers.MemoryHandle(_start + index);
        public override void Unpin() { }
        protected override void Dispose(bool disposing) { }
    }
#endif
}
