// A target's files as a game ships them: in a folder, or behind an address, as in an APK or on the web.
#pragma warning disable 1591

namespace Datac
{
    using System;
    using System.IO;
    using System.Threading.Tasks;

    /// <summary>Gets a file by its address. <paramref name="validator"/> is empty, or goes in <c>If-None-Match</c>.</summary>
    public delegate Task<HotfixAnswer> Download(string address, string validator);

    public sealed class ShippedFiles
    {
        private readonly string _location;
        private readonly Download _download;

        public ShippedFiles(string location, Download download) => (_location, _download) = (location, download);

        private bool IsFolder => !_location.Contains("://");

        /// <summary>For <c>DataBuild.OpenAsync</c>, in a game that takes no hotfixes. It needs no native library.</summary>
        public async Task<ReadOnlyMemory<byte>> ReadAsync(string name)
        {
            if (!IsFolder) return (await Get(name)).Bytes;
            string path = Path.Combine(_location, name);
            return File.Exists(path) ? File.ReadAllBytes(path) : null;
        }

        /// <summary>A hotfix store in this folder, over these files.</summary>
        public Task<HotfixStore> OpenStoreAsync(string storeFolder) =>
            HotfixStore.OpenAsync(IsFolder ? _location : null, storeFolder, request => Get(request.Name));

        /// <summary>For <c>HotfixStore.UpdateAsync</c>: the channel at this address.</summary>
        public HotfixServer Channel(string address) => request => _download(HotfixStore.AddressOf(address, request.Name), request.Validator);

        private Task<HotfixAnswer> Get(string name) => _download($"{_location}/{Uri.EscapeDataString(name)}", "");
    }
}
