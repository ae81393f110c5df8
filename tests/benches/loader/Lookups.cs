// The C# side of the loader benchmark. `lookups.rs` does the same work.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Runtime.CompilerServices;
using Bench;

internal static class Lookups
{
    private const int Count = 500_000, Rounds = 15;

    private sealed record Item(
        string Name, Rarity Rarity, int Level, int Price, int Stack, float Weight, float Crit, bool Tradable, string Icon,
        int[] Effects, string Faction);

    // Reads a letter of the name, so that every contender has to reach it.
    private static long Total(int level, int price, float weight, int letter) => level + price + (int)weight + letter;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long InPack(Data data, string key) =>
        data.Items.Get(key) is ItemsRow row ? Total(row.Level, row.Price, row.Weight, row.Name.Bytes[0]) : 0;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static long InMap(Dictionary<string, Item> map, string key) =>
        map.TryGetValue(key, out Item item) ? Total(item.Level, item.Price, item.Weight, item.Name[0]) : 0;

    private static void Main(string[] arguments)
    {
        var data = Data.Open(File.ReadAllBytes(arguments[0]));
        Dictionary<string, Item> map = data.Items.ToDictionary(
            row => row.Id.ToString(),
            row => new Item(
                row.Name.ToString(), row.Rarity, row.Level, row.Price, row.Stack, row.Weight, row.Crit, row.Tradable,
                row.Icon.ToString(), row.Effects.ToArray(), row.Faction.Id.ToString()));
        var keys = new string[Count];
        ulong state = 1;
        for (int at = 0; at < Count; at++)
        {
            state = unchecked(state * 6364136223846793005 + 1);
            keys[at] = $"item_{(state >> 33) % (ulong)map.Count:D7}";
        }
        // They take turns. The first rounds are spent while the runtime compiles each in earnest.
        var contenders = new Func<string, long>[] { key => InPack(data, key), key => InMap(map, key) };
        double[] best = { double.MaxValue, double.MaxValue };
        var sums = new HashSet<long>();
        for (int turn = 0; turn < 2 * Rounds; turn++)
        {
            var (clock, sum) = (Stopwatch.StartNew(), 0L);
            foreach (string key in keys) sum += contenders[turn % 2](key);
            best[turn % 2] = Math.Min(best[turn % 2], clock.Elapsed.TotalNanoseconds / Count);
            sums.Add(sum);
        }
        if (sums.Count != 1) throw new InvalidOperationException("the contenders do not agree");
        Console.WriteLine($"  C# lookup:   datac {best[0]:F0} ns, Dictionary {best[1]:F0} ns ({best[1] / best[0]:F2}x)");
    }
}
