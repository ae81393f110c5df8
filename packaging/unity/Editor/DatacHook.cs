// All of the editor code that touches Unity: it builds the data from a menu, before play, and before a player's build.
namespace Datac
{
    using System.IO;
    using UnityEditor;
    using UnityEditor.Build;
    using UnityEditor.Build.Reporting;
    using UnityEngine;

    [InitializeOnLoad]
    internal sealed class DatacHook : IPreprocessBuildWithReport
    {
        static DatacHook() => EditorApplication.playModeStateChanged += change =>
        {
            if (change == PlayModeStateChange.ExitingEditMode && !Build()) EditorApplication.isPlaying = false;
        };

        public int callbackOrder => 0;

        public void OnPreprocessBuild(BuildReport report)
        {
            if (!Build()) throw new BuildFailedException("the data has errors; see the console");
        }

        [MenuItem("Tools/Build Data with datac")]
        private static void FromMenu() => Build();

        private static bool Build()
        {
            bool isBuilt = DatacRun.Build(Path.GetDirectoryName(Application.dataPath), (message, isError) =>
                Debug.LogFormat(isError ? LogType.Error : LogType.Warning, LogOption.NoStacktrace, null, "{0}", message));
            AssetDatabase.Refresh();
            return isBuilt;
        }
    }
}
