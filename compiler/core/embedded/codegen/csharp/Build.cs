// A whole build: the right packs in the right order, each checked against `packs.set`.
namespace Datac
{
    using System;
    using System.Collections.Generic;
    using System.IO;
    using Datac.Detail;

    /// <summary>What every generated <c>Data</c> has.</summary>
    public interface IPackData
    {
        void Mount(ReadOnlyMemory<byte> pack);
        void Unmount(string chunk);
        void UnmountLanguages();
        bool IsMounted(string chunk);
    }

    /// <summary>Gives the bytes of a build's file, such as <c>base.pack</c>, or none if it is not there.</summary>
    public delegate ReadOnlyMemory<byte> ReadPackFile(string name);

    public static class DataBuild
    {
        /// <summary>
        /// Mounts every chunk, in this language or else the source language. A streamed chunk that has not wholly
        /// arrived is left out. <paramref name="open"/> is the generated <c>Data.Open</c>.
        /// </summary>
        public static DataBuild<TData> Open<TData>(Func<ReadOnlyMemory<byte>, TData> open, ReadPackFile read, string locale = null)
            where TData : IPackData => new DataBuild<TData>(open, read, locale);

        /// <summary>Reads a target's files from a plain folder.</summary>
        public static ReadPackFile Folder(string path) => name =>
        {
            try
            {
                return File.ReadAllBytes(Path.Combine(path, name));
            }
            catch (IOException)
            {
                // A download that still holds its file has not arrived either.
                return default;
            }
        };
    }

    /// <summary>One target's files, opened as a generated <c>Data</c>.</summary>
    public sealed class DataBuild<TData> where TData : IPackData
    {
        private readonly ReadPackFile _read;
        private readonly PackSet _set;
        private readonly string _project, _sourceLocale;
        private readonly List<(string Chunk, string Locale, bool IsStreamed)> _entries = new List<(string, string, bool)>();

        internal DataBuild(Func<ReadOnlyMemory<byte>, TData> open, ReadPackFile read, string locale)
        {
            _read = read;
            _set = Read("packs.set", bytes => new PackSet(bytes));
            _project = _set.Root.String(Layout.SetProject).ToString();
            _sourceLocale = _set.Root.String(Layout.SetSourceLocale).ToString();
            ArchivedList entries = _set.Entries;
            for (int position = 0; position < entries.Count; position++)
            {
                Archived entry = entries[position];
                bool isStreamed = (entry.U32(Layout.EntryFlags) & 1) != 0;
                _entries.Add((entry.String(Layout.EntryChunk).ToString(), entry.String(Layout.EntryLocale).ToString(), isStreamed));
            }
            Data = open(Fetch("base", ""));
            SetLocale(locale);
            // The set lists a chunk after those that it needs.
            foreach (var entry in _entries.FindAll(entry => entry.Locale == "" && entry.Chunk != "base"))
            {
                try
                {
                    Mount(entry.Chunk);
                }
                catch (PackException fault) when (entry.IsStreamed && IsAbsence(fault.Error))
                {
                    // `Mount` says why, should the game ask for it.
                }
            }
        }

        public TData Data { get; }

        /// <summary>Empty for the source language.</summary>
        public string Locale { get; private set; } = "";

        /// <summary>Mounts a chunk in the current language, as when it has been downloaded. On failure nothing changes.</summary>
        public void Mount(string chunk)
        {
            if (Data.IsMounted(chunk)) throw new PackException(PackError.AlreadyMounted, chunk);
            ReadOnlyMemory<byte> rows = Fetch(chunk, ""), texts = Locale == "" ? default : Fetch(chunk, Locale);
            foreach (Utf8 needed in new Pack(rows).Needs())
            {
                if (!Data.IsMounted(needed.ToString())) throw new PackException(PackError.NeedsChunk, needed.ToString());
            }
            Data.Mount(rows);
            if (!texts.IsEmpty) Data.Mount(texts);
        }

        /// <summary>Switches every mounted chunk to this language. Null is the source language. On failure none switches.</summary>
        public void SetLocale(string locale)
        {
            string chosen = locale == null || locale == _sourceLocale ? "" : locale;
            var texts = _entries.FindAll(entry => chosen != "" && entry.Locale == "" && Data.IsMounted(entry.Chunk))
                .ConvertAll(entry => Fetch(entry.Chunk, chosen));
            Data.UnmountLanguages();
            texts.ForEach(Data.Mount);
            Locale = chosen;
        }

        // It may be half downloaded, or left from another build.
        private static bool IsAbsence(PackError error) =>
            error is PackError.NoFile or PackError.NotAPack or PackError.WrongSize or PackError.NotInSet or PackError.NeedsChunk;

        private ReadOnlyMemory<byte> Fetch(string chunk, string locale)
        {
            if (!_entries.Exists(entry => entry.Chunk == chunk && entry.Locale == locale))
            {
                throw locale == "" ? new PackException(PackError.NoSuchChunk, chunk) : new PackException(PackError.NoSuchLocale, locale);
            }
            return Read(locale == "" ? $"{chunk}.pack" : $"{chunk}.{locale}.pack", bytes =>
            {
                _set.Check(bytes);
                var pack = new Pack(bytes);
                if (pack.Project != _project || pack.Chunk != chunk || pack.Locale != locale) throw new PackException(PackError.NotInSet);
                return bytes;
            });
        }

        private T Read<T>(string name, Func<ReadOnlyMemory<byte>, T> open)
        {
            // A damaged set must not lead out of the build's folder.
            if (name.IndexOfAny(new[] { '/', '\\', ':' }) >= 0) throw new PackException(PackError.NotInSet, name);
            ReadOnlyMemory<byte> bytes = _read(name);
            if (bytes.IsEmpty) throw new PackException(PackError.NoFile, name);
            try
            {
                return open(bytes);
            }
            catch (PackException fault)
            {
                throw new PackException(fault.Error, name);
            }
        }
    }
}
