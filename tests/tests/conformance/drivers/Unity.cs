// A stand-in for the little of Unity that the package touches, and a game and an editor that use it.
using System;
using System.IO;
using System.Threading.Tasks;
using Datac;
using UnityEditor;
using UnityEngine;

static class Driver
{
    static async Task Play(string platform)
    {
        Application.streamingAssetsPath = (platform == "apk" ? "jar:file://game.apk!/" : "") + "Assets/StreamingAssets";
        ShippedFiles files = StreamingData.In("Data/default");
        var build = await DataBuild.OpenAsync(Game.Data.Open, files.ReadAsync, "fr");
        Console.WriteLine($"{build.Data.Weapons.Get("rifle")?.Damage} {build.Data.Maps.Get("dunes")?.Title}");

        HotfixStore store = await files.OpenStoreAsync($"stores/{platform}");
        var live = new Subscription("live", "player", File.ReadAllText("daily.pub"));
        HotfixVersion now = await store.UpdateAsync(live, DateTimeOffset.UtcNow, files.Channel("https://cdn.example.com/live/?signed"));
        build = await DataBuild.OpenAsync(Game.Data.Open, now.ReadAsync);
        Console.WriteLine($"version {now.Number}: {build.Data.Weapons.Get("rifle")?.Damage}");
    }

    static async Task Main(string[] arguments)
    {
        var hook = new DatacHook();
        if (arguments[0] == "play") EditorApplication.EnterPlayMode();
        if (arguments[0] is "folder" or "apk") await Play(arguments[0]);
        try
        {
            if (arguments[0] == "build") hook.OnPreprocessBuild(null);
        }
        catch (UnityEditor.Build.BuildFailedException)
        {
            Console.WriteLine("the build failed");
        }
    }
}

namespace UnityEngine
{
    enum LogType { Error, Warning }

    enum LogOption { NoStacktrace }

    static class Application
    {
        public static string streamingAssetsPath, dataPath = Path.GetFullPath("Assets");
    }

    static class Debug
    {
        public static void LogFormat(LogType type, LogOption option, object context, string format, params object[] values) =>
            Console.WriteLine($"{type} {string.Format(format, values)}");
    }
}

namespace UnityEngine.Networking
{
    // It serves an APK and a channel from the current folder.
    sealed class UnityWebRequest : IDisposable
    {
        public enum Result { Success, ConnectionError }

        public int timeout;
        public long responseCode;
        public byte[] data;
        public Result result => Result.Success;
        public string error => null;
        public UnityWebRequest downloadHandler => this;

        public event Action<object> completed { add => Task.Run(() => value(this)); remove { } }

        public static UnityWebRequest Get(string address)
        {
            string path = address.EndsWith("?signed") ? new Uri(address).AbsolutePath.Substring(1) : address.Split('!')[1].Substring(1);
            return File.Exists(path) ? new UnityWebRequest { responseCode = 200, data = File.ReadAllBytes(path) } : new UnityWebRequest { responseCode = 404 };
        }

        public UnityWebRequest SendWebRequest() => this;
        public void SetRequestHeader(string name, string value) { }
        public string GetResponseHeader(string name) => null;
        public void Dispose() { }
    }
}

namespace UnityEditor
{
    enum PlayModeStateChange { ExitingEditMode }

    sealed class InitializeOnLoad : Attribute { }

    sealed class MenuItem : Attribute
    {
        public MenuItem(string path) { }
    }

    static class AssetDatabase
    {
        public static void Refresh() { }
    }

    static class EditorApplication
    {
        public static bool isPlaying = true;
        public static event Action<PlayModeStateChange> playModeStateChanged;

        public static void EnterPlayMode()
        {
            playModeStateChanged(PlayModeStateChange.ExitingEditMode);
            Console.WriteLine($"playing: {isPlaying}");
        }
    }
}

namespace UnityEditor.Build
{
    interface IPreprocessBuildWithReport { }

    sealed class BuildFailedException : Exception
    {
        public BuildFailedException(string message) : base(message) { }
    }
}

namespace UnityEditor.Build.Reporting
{
    sealed class BuildReport { }
}
