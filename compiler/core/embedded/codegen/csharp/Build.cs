// A whole build: the right packs in the right order, each checked against `packs.set`.
namespace Datac
{
    using System;
    using System.Collections.Generic;
    using System.IO;
    using System.Threading.Tasks;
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

    /// <summary>The same, where bytes come later, as from <c>UnityWebRequest</c>.</summary>
    public delegate Task<ReadOnlyMemory<byte>> ReadPackFileAsync(string name);

    public static class DataBuild
    {
        /// <summary>
        /// Mounts every chunk, in this language or else the source language. A streamed chunk that has not wholly
        /// arrived is left out. <paramref name="open"/> is the generated <c>Data.Open</c>.
        /// </summary>
        public static DataBuild<TData> Open<TData>(Func<ReadOnlyMemory<byte>, TData> open, ReadPackFile read, string locale = null)
            where TData : IPackData => OpenAsync(open, name => Task.FromResult(read(name)), locale).GetAwaiter().GetResult();

        /// <summary>As <c>Open</c>. Use the build's <c>Async</c> methods too.</summary>
        public static Task<DataBuild<TData>> OpenAsync<TData>(Func<ReadOnlyMemory<byte>, TData> open, ReadPackFileAsync read, string locale = null)
            where TData : IPackData => new DataBuild<TData>(read).Open(open, locale);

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
        private readonly ReadPackFileAsync _read;
        private readonly List<(string Chunk, string Locale, bool IsStreamed)> _entries = new List<(string, string, bool)>();
        private PackSet _set;
        private string _project, _sourceLocale;

        internal DataBuild(ReadPackFileAsync read) => _read = read;

        internal async Task<DataBuild<TData>> Open(Func<ReadOnlyMemory<byte>, TData> open, string locale)
        {
            _set = await Read("packs.set", bytes => new PackSet(bytes));
            _project = _set.Root.String(Layout.SetProject).ToString();
            _sourceLocale = _set.Root.String(Layout.SetSourceLocale).ToString();
            ArchivedList entries = _set.Entries;
            for (int position = 0; position < entries.Count; position++)
            {
                Archived entry = entries[position];
                bool isStreamed = (entry.U32(Layout.EntryFlags) & 1) != 0;
                _entries.Add((entry.String(Layout.EntryChunk).ToString(), entry.String(Layout.EntryLocale).ToString(), isStreamed));
            }
            Data = open(await Fetch("base", ""));
            await SetLocaleAsync(locale);
            // The set lists a chunk after those that it needs.
            foreach (var entry in _entries.FindAll(entry => entry.Locale == "" && entry.Chunk != "base"))
            {
                try
                {
                    await MountAsync(entry.Chunk);
                }
                catch (PackException fault) when (entry.IsStreamed && IsAbsence(fault.Error))
                {
                    // `Mount` says why, should the game ask for it.
                }
            }
            return this;
        }

        public TData Data { get; private set; }

        /// <summary>Empty for the source language.</summary>
        public string Locale { get; private set; } = "";

        /// <summary>Equal where two builds play alike, on any target and in any language.</summary>
        public ulong GameplayHash => _set.GameplayHash;

        /// <summary>Mounts a chunk in the current language, as when it has been downloaded. On failure nothing changes.</summary>
        public void Mount(string chunk) => MountAsync(chunk).GetAwaiter().GetResult();

        /// <summary>Switches every mounted chunk to this language. Null is the source language. On failure none switches.</summary>
        public void SetLocale(string locale) => SetLocaleAsync(locale).GetAwaiter().GetResult();

        /// <summary>Let each call end before the next.</summary>
        public async Task MountAsync(string chunk)
        {
            if (Data.IsMounted(chunk)) throw new PackException(PackError.AlreadyMounted, chunk);
            ReadOnlyMemory<byte> rows = await Fetch(chunk, ""), texts = Locale == "" ? default : await Fetch(chunk, Locale);
            Data.Mount(rows);
            if (!texts.IsEmpty) Data.Mount(texts);
        }

        /// <summary>Let each call end before the next.</summary>
        public async Task SetLocaleAsync(string locale)
        {
            string chosen = locale == null || locale == _sourceLocale ? "" : locale;
            var texts = new List<ReadOnlyMemory<byte>>();
            foreach (var entry in _entries.FindAll(entry => chosen != "" && entry.Locale == "" && Data.IsMounted(entry.Chunk)))
            {
                texts.Add(await Fetch(entry.Chunk, chosen));
            }
            Data.UnmountLanguages();
            texts.ForEach(Data.Mount);
            Locale = chosen;
        }

        // It may be half downloaded, or left from another build.
        private static bool IsAbsence(PackError error) =>
            error is PackError.NoFile or PackError.NotAPack or PackError.WrongSize or PackError.NotInSet or PackError.NeedsChunk;

        private Task<ReadOnlyMemory<byte>> Fetch(string chunk, string locale)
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

        private async Task<T> Read<T>(string name, Func<ReadOnlyMemory<byte>, T> open)
        {
            // A damaged set must not lead out of the build's folder.
            if (name.IndexOfAny(new[] { '/', '\\', ':' }) >= 0) throw new PackException(PackError.NotInSet, name);
            ReadOnlyMemory<byte> bytes = await _read(name);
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
