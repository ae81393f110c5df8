// The follower that `channels.rs` describes.
using System;
using System.IO;
using System.Linq;
using System.Net.Http;
using System.Text;
using System.Threading.Tasks;
using Datac;

static class Follower
{
    // Each answer comes later, as a console's would.
    static HotfixServer OwnFiles(string folder, int writesLeft) => async request =>
    {
        await Task.Yield();
        string path = Path.Combine(request.Action == HotfixAction.ReadShipped ? "v0" : folder, request.Name);
        if (request.Action is HotfixAction.Replace or HotfixAction.Remove && writesLeft-- <= 0) throw new IOException("the disk is full");
        if (request.Action == HotfixAction.Replace) File.WriteAllBytes(path, request.Bytes);
        if (request.Action == HotfixAction.Remove) File.Delete(path);
        return request.Action switch
        {
            HotfixAction.ReadShipped or HotfixAction.ReadStored =>
                File.Exists(path) ? new HotfixAnswer(HotfixOutcome.Done, File.ReadAllBytes(path)) : new HotfixAnswer(HotfixOutcome.Absent),
            HotfixAction.ListStored =>
                new HotfixAnswer(HotfixOutcome.Done, Encoding.UTF8.GetBytes(string.Join("\n", Directory.GetFiles(folder).Select(Path.GetFileName)))),
            _ => new HotfixAnswer(HotfixOutcome.Done),
        };
    };

    static void Print(DataBuild<Game.Data> build) =>
        Console.WriteLine($"{build.Data.Weapons.Get("rifle")?.Damage} {build.Data.Maps.Get("dunes")?.Title} {build.GameplayHash:x16}");

    static async Task Main(string[] arguments)
    {
        var live = new Subscription("live", arguments[2], File.ReadAllText("daily.pub"), File.ReadAllText("spare.pub"));
        var http = HotfixStore.Http(new HttpClient(new HttpClientHandler { UseProxy = false }), $"http://127.0.0.1:{arguments[1]}/live");
        HotfixStore store = arguments.Length > 4
            ? await HotfixStore.OpenAsync(null, null, OwnFiles(arguments[0], int.Parse(arguments[4])))
            : HotfixStore.Open("v0", arguments[0]);
        var runningMatch = await DataBuild.OpenAsync(Game.Data.Open, store.Installed.ReadAsync, "fr");
        Print(runningMatch);
        try
        {
            HotfixVersion now = await store.UpdateAsync(live, DateTimeOffset.FromUnixTimeSeconds(long.Parse(arguments[3])), http);
            Console.WriteLine($"version {now.Number} of {now.Newest}{(now.Changed ? ", changed" : "")}");
        }
        catch (HotfixException fault)
        {
            Console.WriteLine(fault.Message);
        }
        Print(DataBuild.Open(Game.Data.Open, store.Installed.Read, "fr"));
        Print(runningMatch);
    }
}
