// Takes a folder and calls such as `open:fr`. After each it prints any error, then the items' names.
using System;
using Datac;

static class Builds
{
    static void Main(string[] arguments)
    {
        string folder = arguments[0];
        DataBuild<Game.Data> build = null;
        foreach (string call in arguments[1..])
        {
            string verb = call.Split(':')[0], argument = call.Split(':')[1];
            try
            {
                if (verb == "open") build = DataBuild.Open(Game.Data.Open, name => DataBuild.Folder(folder)(name), argument);
                if (verb == "mount") build.Mount(argument);
                if (verb == "locale") build.SetLocale(argument);
                if (verb == "arrive") folder = argument;
            }
            catch (PackException fault)
            {
                Console.Write($"{fault.Error} {fault.Name} ");
            }
            if (build != null)
            {
                foreach (var item in build.Data.Items) Console.Write($"{item.Name} ");
            }
            Console.WriteLine();
        }
    }
}
