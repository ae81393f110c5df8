// Follows a hotfix channel from C# 9, over the native library `datac_c`. docs/hotfixes.md is the manual.
#pragma warning disable 1591

namespace Datac
{
    using System;
    using System.Net;
    using System.Net.Http;
    using System.Runtime.InteropServices;
    using System.Text;
    using System.Threading.Tasks;

    /// <summary>What a store asks the game to do. <c>datac.h</c> describes each.</summary>
    public enum HotfixAction { Fetch = 1, ReadShipped, ReadStored, Replace, Remove, ListStored, Lock }

    public enum HotfixOutcome { Failed, Done, Absent, NotModified, Taken }

    /// <summary>The statuses that a store gives. Later releases add more.</summary>
    public enum HotfixError
    {
        BadArgument = 1, NotAPack, WrongSize, TooNew, Damaged, NotInSet = 8, NotAPatch = 17, Untrusted, OtherProject,
        OtherTarget, OtherBase, OutOfMemory, WrongResult, FetchFailed = 25, NotOnHost, TooLarge, OtherChannel, RetiredKey,
        Stale, Expired, Busy, ReadFailed, WriteFailed, AbsentFile,
    }

    /// <summary>A store cannot be opened or updated. It holds what it held before.</summary>
    public sealed class HotfixException : Exception
    {
        internal HotfixException(HotfixError error, string message) : base(message) => Error = error;

        public HotfixError Error { get; }
    }

    public sealed class HotfixRequest
    {
        public HotfixAction Action { get; internal set; }

        /// <summary>A file's name, or a path below the channel's address.</summary>
        public string Name { get; internal set; }

        /// <summary>What to write.</summary>
        public byte[] Bytes { get; internal set; }

        /// <summary>A larger download is refused.</summary>
        public long MaxSize { get; internal set; }

        /// <summary>Unless it is empty, send it as <c>If-None-Match</c>.</summary>
        public string Validator { get; internal set; }
    }

    public readonly struct HotfixAnswer
    {
        internal readonly HotfixOutcome Outcome;
        internal readonly byte[] Bytes;
        internal readonly string Text;

        /// <summary><paramref name="text"/> is a download's <c>ETag</c>, or the reason for a failure.</summary>
        public HotfixAnswer(HotfixOutcome outcome, byte[] bytes = null, string text = null) => (Outcome, Bytes, Text) = (outcome, bytes, text);

        public static HotfixAnswer Http(long status, byte[] body, string etag) => status switch
        {
            200 => new HotfixAnswer(HotfixOutcome.Done, body, etag),
            304 => new HotfixAnswer(HotfixOutcome.NotModified),
            404 => new HotfixAnswer(HotfixOutcome.Absent),
            _ => new HotfixAnswer(HotfixOutcome.Failed, text: $"the host answers {status}"),
        };
    }

    /// <summary>Carries out a request. An exception counts as its failure.</summary>
    public delegate Task<HotfixAnswer> HotfixServer(HotfixRequest request);

    /// <summary>The channel that a game follows, and whom it trusts.</summary>
    public sealed class Subscription
    {
        internal readonly string Channel, Client;
        internal readonly byte[] Keys;

        /// <param name="channel">The channel's name.</param>
        /// <param name="client">Any lasting id of the player or the installation. It decides their place in a rollout.</param>
        /// <param name="keys">The text of each <c>.pub</c> file, from the lowest rank to the highest.</param>
        public Subscription(string channel, string client, params string[] keys)
        {
            (Channel, Client, Keys) = (channel, client, new byte[keys.Length * Native.KeySize]);
            for (int rank = 0; rank < keys.Length; rank++)
            {
                if (!Native.datac_public_key(Native.Text(keys[rank]), ref Keys[rank * Native.KeySize]))
                {
                    throw new ArgumentException($"key {rank} is not the text of a `.pub` file", nameof(keys));
                }
            }
        }

        /// <summary>The most bytes of patches that one update downloads.</summary>
        public int MaxDownload { get; set; } = 256 << 20;
    }

    /// <summary>One version of the data, which stays as it is over later updates. Any thread may use it.</summary>
    public sealed class HotfixVersion
    {
        internal readonly Native.Store Store;
        internal readonly HotfixServer Files;
        private readonly Native.Info _info;

        internal HotfixVersion(Native.Store store, HotfixServer files, Native.Info info) => (Store, Files, _info) = (store, files, info);

        /// <summary>The shipped build is version 0.</summary>
        public ulong Number => _info.Version;

        /// <summary>The channel's newest version, which a rollout may be holding back.</summary>
        public ulong Newest => _info.Newest;

        /// <summary>Whether the data differs from that before the update, so that the game should open it again.</summary>
        public bool Changed => _info.Changed != 0;

        /// <summary>The bytes of patches that the update fetched.</summary>
        public long Downloaded => (long)_info.Downloaded;

        /// <summary>Opening set the hotfixes aside, as they were for an earlier release of the game.</summary>
        public bool BaseChanged => _info.BaseChanged != 0;

        /// <summary>Opening set the hotfixes aside, as the store was damaged or is from a newer library.</summary>
        public bool WasUnreadable => _info.WasUnreadable != 0;

        /// <summary>For <c>DataBuild.Open</c>. It blocks, so with files that answer later use <see cref="ReadAsync"/>.</summary>
        public ReadOnlyMemory<byte> Read(string name) => ReadAsync(name).GetAwaiter().GetResult();

        /// <summary>A file's bytes, or none if it has not wholly arrived.</summary>
        /// <exception cref="HotfixException">It is there, and cannot be patched.</exception>
        public async Task<ReadOnlyMemory<byte>> ReadAsync(string name)
        {
            using Native.Store reader = Native.datac_store_copy(Store);
            Native.datac_store_read(reader, Native.Text(name));
            await reader.Run(Files, null);
            var error = (HotfixError)Native.datac_store_result(reader, out Native.Info info);
            return error is 0 or HotfixError.AbsentFile or HotfixError.ReadFailed or HotfixError.NotAPack or HotfixError.WrongSize or HotfixError.NotInSet
                ? Native.Copy(info.Bytes, info.Size)
                : throw new HotfixException(error, Marshal.PtrToStringUTF8(info.Message));
        }
    }

    /// <summary>A device's hotfixes over its shipped build.</summary>
    public sealed class HotfixStore
    {
        private HotfixStore(HotfixVersion installed) => Installed = installed;

        public HotfixVersion Installed { get; private set; }

        /// <summary>Opens a store in a plain folder, which need not exist yet. It writes nothing.</summary>
        public static HotfixStore Open(string shippedFolder, string storeFolder) => OpenAsync(shippedFolder, storeFolder, null).GetAwaiter().GetResult();

        /// <summary>Where a folder is null, <paramref name="files"/> answers the requests for it.</summary>
        public static async Task<HotfixStore> OpenAsync(string shippedFolder, string storeFolder, HotfixServer files) =>
            new HotfixStore(await Finish(Native.datac_store_open(Native.Text(shippedFolder), Native.Text(storeFolder)), files, null));

        /// <summary>Installs the version that the channel offers this client. Without <paramref name="now"/>, expiry is not checked.</summary>
        public async Task<HotfixVersion> UpdateAsync(Subscription subscription, DateTimeOffset? now, HotfixServer fetch)
        {
            Native.Store next = Native.datac_store_copy(Installed.Store);
            using (var pins = new Native.Pins())
            {
                byte[] client = Encoding.UTF8.GetBytes(subscription.Client);
                Native.datac_store_update(next, new Native.Subscription
                {
                    Channel = pins.Add(Native.Text(subscription.Channel)),
                    Keys = pins.Add(subscription.Keys),
                    KeyCount = (IntPtr)(subscription.Keys.Length / Native.KeySize),
                    Client = pins.Add(client),
                    ClientSize = (IntPtr)client.Length,
                    Now = (ulong)Math.Max(now?.ToUnixTimeSeconds() ?? 0, 0),
                    MaxDownload = (IntPtr)subscription.MaxDownload,
                });
            }
            return Installed = await Finish(next, Installed.Files, fetch);
        }

        /// <summary>Fetches from the channel at this address. Its query, if it has one, goes with every request.</summary>
        public static HotfixServer Http(HttpClient client, string channel) => async request =>
        {
            using var get = new HttpRequestMessage(HttpMethod.Get, AddressOf(channel, request.Name));
            if (request.Validator != "") get.Headers.TryAddWithoutValidation("If-None-Match", request.Validator);
            using var patience = new System.Threading.CancellationTokenSource(client.Timeout);
            using HttpResponseMessage response = await client.SendAsync(get, HttpCompletionOption.ResponseHeadersRead, patience.Token);
            if (response.StatusCode != HttpStatusCode.OK) return HotfixAnswer.Http((int)response.StatusCode, null, null);
            // The client's own timeout ends with the headers.
            using (patience.Token.Register(response.Dispose)) await response.Content.LoadIntoBufferAsync(request.MaxSize + 1);
            return HotfixAnswer.Http(200, await response.Content.ReadAsByteArrayAsync(), response.Headers.ETag?.ToString());
        };

        internal static string AddressOf(string channel, string path)
        {
            string[] parts = channel.Split(new[] { '?' }, 2);
            parts[0] = $"{parts[0].TrimEnd('/')}/{path}";
            return string.Join("?", parts);
        }

        private static async Task<HotfixVersion> Finish(Native.Store store, HotfixServer files, HotfixServer fetch)
        {
            await store.Run(files, fetch);
            uint status = Native.datac_store_result(store, out Native.Info info);
            if (status == 0) return new HotfixVersion(store, files, info);
            using (store) throw new HotfixException((HotfixError)status, Marshal.PtrToStringUTF8(info.Message));
        }
    }
}
