// Searches large maps. See `maps.rs` beside the drivers' folder.
using System;
using System.IO;
using System.Linq;
using Datac;
using Game;

internal static class Maps
{
    private static void Main(string[] arguments)
    {
        foreach (ShopsRow shop in Data.Open(File.ReadAllBytes(arguments[0] + "/base.pack")).Shops)
        {
            var finders = new Func<long, int>[]
            {
                number => shop.Names.TryFind($"é{number}", out int value) ? value : 0,
                number => shop.Numbers.TryFind((number - 50) * 0x100000001, out int value) ? value : 0,
                number => shop.Members.TryFind(number - 50, out int value) ? value : 0,
                number => shop.Items.TryFind($"item{number}", out int value) ? value : 0,
                number => shop.Cells.TryFind(new KeyPart(number / 10).And($"c{number % 10}"), out int value) ? value : 0,
            };
            foreach (Func<long, int> find in finders)
            {
                Console.Write($"{Enumerable.Range(0, 100).Sum(number => (number + 1L) * find(number))} ");
            }
            Console.Write("\n");
        }
    }
}
