// All of the run-time code that touches Unity.
#pragma warning disable 1591

namespace Datac
{
    using System.Threading.Tasks;
    using UnityEngine;
    using UnityEngine.Networking;

    public static class StreamingData
    {
        /// <summary>The target that was built into this folder of StreamingAssets. Use it on the main thread.</summary>
        public static ShippedFiles In(string folder) => new ShippedFiles($"{Application.streamingAssetsPath}/{folder}", Get);

        private static async Task<HotfixAnswer> Get(string address, string validator)
        {
            using UnityWebRequest request = UnityWebRequest.Get(address);
            request.timeout = 60;
            if (validator != "") request.SetRequestHeader("If-None-Match", validator);
            var ended = new TaskCompletionSource<bool>();
            request.SendWebRequest().completed += _ => ended.SetResult(true);
            await ended.Task;
            if (request.result == UnityWebRequest.Result.ConnectionError) return new HotfixAnswer(HotfixOutcome.Failed, text: request.error);
            // A file in an APK has no status of its own.
            long status = request.responseCode == 0 ? 200 : request.responseCode;
            return HotfixAnswer.Http(status, request.downloadHandler.data, request.GetResponseHeader("ETag"));
        }
    }
}
