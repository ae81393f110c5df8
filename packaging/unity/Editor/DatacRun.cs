// Runs `datac build`, and words each diagnostic for a console.
namespace Datac
{
    using System;
    using System.Collections.Generic;
    using System.ComponentModel;
    using System.Diagnostics;
    using System.IO;
    using System.Linq;
    using System.Runtime.Serialization;
    using System.Runtime.Serialization.Json;
    using System.Text;

    internal static class DatacRun
    {
        private const string SettingsFile = "ProjectSettings/Datac.json", Output = "Library/Datac", Shipped = "Assets/StreamingAssets/Data";
        private const string Advice = "\n" + SettingsFile + " names the \"program\", the \"project\" folder and the \"target\"";
        private const int MostShown = 200;

        /// <summary>Gives each message to <paramref name="show"/>, with whether it is an error. False if the build fails.</summary>
        public static bool Build(string unityProject, Action<string, bool> show)
        {
            try
            {
                string settingsPath = Path.Combine(unityProject, SettingsFile);
                Settings settings = Parse<Settings>(File.Exists(settingsPath) ? File.ReadAllText(settingsPath) : "{}");
                string project = Path.GetFullPath(Path.Combine(unityProject, settings.Project ?? "."));
                if (settings.Project == null && !File.Exists(Path.Combine(project, "datac.yaml"))) return true;
                if (!Directory.Exists(project)) throw new IOException($"there is no folder {project}");
                string program = settings.Program ?? "datac", target = settings.Target ?? "default";
                string arguments = $"build datac.yaml --format json --target \"{target}\" --out \"{Path.Combine(unityProject, Output)}\"";
                if (!Run(Path.GetFileName(program) == program ? program : Path.Combine(unityProject, program), arguments, project, show)) return false;
                // All of StreamingAssets ships, so the cache and generated code stay out of it.
                Mirror(new DirectoryInfo(Path.Combine(unityProject, Output, target)), Directory.CreateDirectory(Path.Combine(unityProject, Shipped, target)));
                return true;
            }
            catch (Exception fault) when (fault is Win32Exception or IOException or UnauthorizedAccessException or SerializationException)
            {
                show(Plain($"cannot run datac: {fault.Message}{Advice}"), true);
                return false;
            }
        }

        private static void Mirror(DirectoryInfo built, DirectoryInfo shipped)
        {
            Dictionary<string, FileInfo> wanted = built.GetFiles()
                .Where(file => file.Extension is ".pack" or ".set" || file.Name == "manifest.json").ToDictionary(file => file.Name);
            foreach (FileInfo old in shipped.GetFiles())
            {
                if (!wanted.TryGetValue(old.Name, out FileInfo file))
                {
                    if (old.Extension == ".pack") old.Delete();
                }
                else if (file.LastWriteTimeUtc == old.LastWriteTimeUtc && file.Length == old.Length) wanted.Remove(old.Name);
            }
            foreach (FileInfo file in wanted.Values) file.CopyTo(Path.Combine(shipped.FullName, file.Name), true);
        }

        private static bool Run(string program, string arguments, string project, Action<string, bool> show)
        {
            using Process datac = Process.Start(new ProcessStartInfo(program, arguments)
            {
                WorkingDirectory = project,
                UseShellExecute = false,
                CreateNoWindow = true,
                RedirectStandardOutput = true,
                RedirectStandardError = true,
                StandardOutputEncoding = Encoding.UTF8,
                StandardErrorEncoding = Encoding.UTF8,
            });
            var remarks = datac.StandardError.ReadToEndAsync();
            string[] lines = datac.StandardOutput.ReadToEnd().Split(new[] { '\n' }, StringSplitOptions.RemoveEmptyEntries);
            datac.WaitForExit();
            IEnumerable<Diagnostic> errorsFirst = lines.Select(Parse<Diagnostic>).OrderBy(found => found.Severity != "error");
            foreach (Diagnostic found in errorsFirst.Take(MostShown)) show(found.Worded(project), found.Severity == "error");
            if (datac.ExitCode != 0 || lines.Length > MostShown) show(Plain($"datac: {remarks.Result.Trim()}{(datac.ExitCode == 2 ? Advice : "")}"), datac.ExitCode != 0);
            return datac.ExitCode == 0;
        }

        private static T Parse<T>(string json) =>
            (T)new DataContractJsonSerializer(typeof(T)).ReadObject(new MemoryStream(Encoding.UTF8.GetBytes(json)));

        // The console would take `<b>` in a designer's text for markup. A space of no width stops that.
        private static string Plain(string text) => text.Replace("<", "<\u200b");

#pragma warning disable 649 // The serializer sets these.
        [DataContract]
        private sealed class Settings
        {
            [DataMember(Name = "program")] public string Program;
            [DataMember(Name = "target")] public string Target;
            [DataMember(Name = "project")] public string Project;
        }

        [DataContract]
        private sealed class Diagnostic
        {
            [DataMember(Name = "code")] public string Code;
            [DataMember(Name = "severity")] public string Severity;
            [DataMember(Name = "message")] public string Message;
            [DataMember(Name = "file")] public string File;
            [DataMember(Name = "line")] public int Line;
            [DataMember(Name = "column")] public int Column;
            [DataMember(Name = "sheet")] public string Sheet;
            [DataMember(Name = "cell")] public string Cell;
            [DataMember(Name = "help")] public string Help;

            public string Worded(string project)
            {
                string place = Plain(Sheet == null ? $"{File}:{Line}:{Column}" : $"{File}, sheet {Sheet}, cell {Cell}");
                string path = Path.Combine(project, File).Replace('\\', '/');
                string link = path.IndexOfAny(new[] { '"', '<', '>' }) >= 0 ? place : $"<a href=\"{path}\" line=\"{Line}\">{place}</a>";
                return link + Plain($": {Severity}[{Code}]: {Message}{(Help == null ? "" : $"\nhelp: {Help}")}");
            }
        }
    }
}
