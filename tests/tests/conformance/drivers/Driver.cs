// The conformance driver for generated C#. `../mod.rs` describes its commands and its output.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;
using Datac;
using Game;
using static Out;

// Prints, or with a digest only hashes. It makes no garbage of its own.
static class Out
{
    public static readonly Stream Console = new BufferedStream(System.Console.OpenStandardOutput());
    public static uint? Digest;
    static int depth;

    static void Write(ReadOnlySpan<byte> bytes)
    {
        if (Digest == null) Console.Write(bytes);
        else for (int at = 0; at < bytes.Length; at++) Digest = unchecked(Digest * 31 + MemoryMarshal.Read<byte>(bytes.Slice(at)));
    }

    public static void Write(ReadOnlySpan<char> text)
    {
        Span<byte> bytes = stackalloc byte[text.Length * 3];
        Write(bytes.Slice(0, Encoding.UTF8.GetBytes(text, bytes)));
    }

    public static void Word(ReadOnlySpan<char> word) { Write(" "); Write(word); }
    public static void End() => Write("\n");

#if MONO
    static void Formatted(IFormattable value, string format = null) => Write(value.ToString(format, null));
    static bool IsValid(Utf8 text) => text == text.ToString();
#else
    static bool IsValid(Utf8 text) => System.Text.Unicode.Utf8.IsValid(text.Bytes);

    static void Formatted<T>(T value, string format = null) where T : struct, IUtf8SpanFormattable
    {
        Span<byte> bytes = stackalloc byte[32];
        value.TryFormat(bytes, out int length, format, System.Globalization.CultureInfo.InvariantCulture);
        Write(bytes[..length]);
    }
#endif

    // Damaged offsets can form a loop, so the depth is capped.
    static bool Open() { Word("{"); return ++depth < 5; }
    static void Close() { depth--; Word("}"); }

    public static bool Outcome(Action action, bool sayOk = true)
    {
        try
        {
            action();
            if (sayOk) Write("ok\n");
            return true;
        }
        catch (PackException error)
        {
            Write($"{error.Error} {(error.Error == PackError.NeedsChunk ? "" : error.Name)}".Trim() + "\n");
            return false;
        }
    }

    public static void Put<T>(T? value, Action<T> put) where T : struct
    {
        if (value.HasValue) put(value.Value); else Word("-");
    }

    // The first few values of a sequence.
    public static void Each<TWalk, T>(TWalk walk, Action<T> put) where TWalk : IEnumerator<T>
    {
        Word("[");
        for (int left = 12; left > 0 && walk.MoveNext(); left--) put(walk.Current);
        Word("]");
    }

    public static void Put<T>(PackList<T> list, Action<T> put) => Each(list.GetEnumerator(), put);
    public static void Put<T>(Found<T> rows, Action<T> put) => Each(rows, put);
    public static void Put<K, V>(PackMap<K, V> map, Action<KeyValuePair<K, V>> put) => Each(map.GetEnumerator(), put);

    public static void Put<T>(Soft<T>? present) where T : struct
    {
        if (!(present is Soft<T> soft) || soft.Key.Count == 0) { Word("-"); return; }
        Word("@");
        Put(soft.Key[0].String.Utf8);
        Word(soft.Get().HasValue ? "+" : "!");
    }

    // Rust reads damaged UTF-8 as an empty string.
    static Utf8 Valid(Utf8 text) => IsValid(text) ? text : default;

    public static void Put(long value) { Word(""); Formatted(value); }
    public static void Put(ulong value) { Word(""); Formatted(value); }
    public static void Put(long? value) => Put(value, each => Put(each));
    public static void Put(bool value) => Put(value ? 1 : 0);
    public static void Put(string value) { Word("\""); Write(value); Write("\""); }
    public static void Put(Utf8 value) { Word("\""); Write(Valid(value).Bytes); Write("\""); }
    public static void Put(Fixed value) => Put(value.Bits);
    public static void Put(TimeSpan value) => Put(Math.Clamp(value.Ticks / 10, -60000000000000000, 60000000000000000));
    public static void Put(DateTime value) => Put(value - DateTime.UnixEpoch);
    public static void PutDate(DateTime value) => Put((value - DateTime.UnixEpoch).Days);
    public static void Put(ElementFlags value) => Put((ulong)value);
    public static void Put(Rarity value) { Word("#"); Write(value.Name()); }
    public static void Put(Grade value) { Word("#"); Write(value.Name()); }
    public static void Put(PackText value) { if (Open()) { Put(value.Value); Put(value.Source); } Close(); }
    public static void Put(Tag value) { if (Open()) { Put(value.Name); Put(new Tag(Valid(value.Name)).IsUnder("stealth.detection")); } Close(); }

    public static void PutReal(double value)
    {
        Word(double.IsNaN(value) ? "nan" : "x");
        if (!double.IsNaN(value)) Formatted(unchecked((ulong)BitConverter.DoubleToInt64Bits(value)), "x");
    }

    public static void Put(Curve curve)
    {
        Put((int)curve.Interpolation);
        Put(curve.Count);
        for (int at = 0; at < curve.Count && at < 8; at++) { PutReal(curve[at].X); PutReal(curve[at].Y); }
        for (int step = -1; step < 12; step++) PutReal(curve.At(step * 0.28125));
    }

    static readonly string[] Verdicts = Enum.GetNames(typeof(Verdict));
    static readonly State Variables = new State();

    public static void Put(Condition condition) { Put(condition.Source); Word(Verdicts[(int)condition.Evaluate(Variables)]); }
    public static void Put(Stats stats) { if (Open()) { Put(stats.Hp); PutReal(stats.Speed); } Close(); }
    public static void Put(Heal heal) { if (Open()) Put(heal.Amount); Close(); }
    public static void Put(Option option) { if (Open()) Put(option.Option_); Close(); }
    public static void Put(Data_ data) { if (Open()) Put(data.Data); Close(); }
    public static void Put(Tree tree) { if (Open()) { Put(tree.Label); Put(tree.Children, Put); Put(tree.Spare, Put); } Close(); }
    public static void Put(Node node) { if (Open()) { Put(node.Id); Put(node.Next, next => Put(next.Id)); Put(node.Exits, exit => Put(exit.Id)); } Close(); }

    public static void Put(Effect effect)
    {
        if (effect.Kind == EffectKind.Unrecognized) { Word("unrecognized"); return; }
        Open();
        if (effect.AsHeal is Heal heal) { Put("heal"); Put(heal.Amount); }
        if (effect.AsSpawn is EffectSpawn spawn) { Put("spawn"); Put(spawn.Item); }
        if (effect.Kind == EffectKind.Nothing) Put("nothing");
        Close();
    }

    public static void Put(ItemsRow row) { Word("@"); Put(row.Id); Word("+"); }
    public static void Put(SpellsRow row) { Word("@"); Put(row.Id); Word("+"); }
    public static void Put(LevelsRow row) { Word("@"); Put(row.Number); Word("+"); }
    public static void Put(PricesRow row) { Word("@"); Put(row.Item.Id); Put(row.Level.Number); Put((int)row.Rarity); Word("+"); }
    public static void Put(ItemsOrSpells row) { if (row.AsItems is ItemsRow item) Put(item); else Put(row.AsSpells, Put); }
}

sealed class State : IVariables
{
    public Variable? Get(Utf8 name, Variable? key)
    {
        if (name == Variables.Gold) return 12;
        if (name == Variables.Luck) return 0.1f;
        if (name == Variables.Depth) return Fixed.FromBits(3L << 31);
        if (name == Variables.Met) return true;
        if (name == Variables.Best) return Rarity.Epic.FirstName();
        if (name == Variables.Owned) return key?.String.Is("épée") == true ? 2 : 1;
        return null;
    }
}

static class Driver
{
    static void Rows(Data data)
    {
        foreach (var r in data.Scalars)
        {
            Write("scalars"); Put(r.Id); Put(r.Flag); Put(r.Tiny); Put(r.ShortOne); Put(r.Medium); Put(r.Large); Put(r.Byte);
            Put(r.Word); Put(r.Dword); PutReal(r.Single); PutReal(r.Precise); Put(r.Exact); Put(r.At); Put(r.Lasts);
            PutDate(r.Day); Put(r.Instant); Put(r.Maybe); End();
        }
        foreach (var r in data.Items)
        {
            Write("items"); Put(r.Id); Put(r.Name); Put(r.Rarity); Put(r.Level); Put(r.Weight, weight => PutReal(weight)); Put(r.Base, Put);
            Put(r.Sequel); Put(r.Stats); Put(r.Bonus, Put); Put(r.Elements); Put(r.Effects, Put); Put(r.Hidden); End();
        }
        foreach (var r in data.Spells) { Write("spells"); Put(r.Id); Put(r.Cost); End(); }
        foreach (var r in data.Levels) { Write("levels"); Put(r.Number); Put(r.Xp); End(); }
        foreach (var r in data.Prices) { Write("prices"); Put(r.Item); Put(r.Level); Put(r.Rarity); Put(r.Price); End(); }
        foreach (var r in data.Shapes)
        {
            Write("shapes");
            Put(r.Grid, line => Put(line, cell => Put(cell)));
            Put(r.Gaps, gap => Put(gap, Put));
            Put(r.ByName, entry => { Put(entry.Key); Put(entry.Value); });
            Put(r.ByNumber, entry => { Put(entry.Key); Put(entry.Value); });
            Put(r.ByRarity, entry => { Put(entry.Key); Put(entry.Value, Put); });
            Put(r.ByItem, entry => { Put(entry.Key); Put(entry.Value); });
            Put(r.ByTag, entry => { Put(entry.Key); Put(entry.Value); });
            Put(r.Tree); Put(r.Rewards, Put); Put(r.Rumour); Put(r.Price, Put); Put(r.Effect, Put); Put(r.Sense);
            Put(r.Icon); Put(r.Reads); Put(r.Extra); End();
        }
        foreach (var r in data.Curves) { Write("curves"); Put(r.Linear); Put(r.Steps); Put(r.Smooth); End(); }
        foreach (var r in data.Gates) { Write("gates"); Put(r.When); End(); }
        foreach (var r in data.Dialogues) { Write("dialogues"); Put(r.Id); Put(r.Start.Id); Put(r.Nodes, Put); End(); }
        Write("settings"); Put(data.Settings.Title); Put(data.Settings.Lives); End();
        if (data.DlcSettings is DlcSettingsRow dlc) { Write("dlc_settings"); Put(dlc.Title); Put(dlc.Lives); End(); }
        foreach (var r in data.Open_)
        {
            Write("open"); Put(r.Class); Put(r.Type); Put(r.Self); Put(r.Max); Put(r.MaxRange); Put(r.Check); Put(r.Handle_);
            Put(r.ToString_); Put(r.OpenRow_); Put(r.HitPoints2); Put(r.HitPoints); Put(r.N3d); Put(r.U653bU6483); End();
        }
        var t = data.Tuning;
        Write("tuning"); Put(t.Kept); Put(t.Flag); Put(t.Count); PutReal(t.Ratio); Put(t.Step); Put(t.Wait); Put(t.Label); Put(t.Blurb);
        Put(t.Tier); Put(t.Immune); Put(t.Note, Put); Put(t.Sense); Put(t.Unset); Put(t.None, Put); End();
    }

    static readonly string[] Keys = { "sword", "épée", "a_key_of_more_than_sixteen_bytes", "laser", "x", "railgun", "Sword", "" };
    static readonly short[] Numbers = { -2, -1, 1, 2 };

    static void Line(string label, Found<ItemsRow> rows) { Write(label); Put(rows, Put); End(); }
    static void Line(string label, Found<ScalarsRow> rows) { Write(label); Put(rows, row => Put(row.Tiny)); End(); }
    static void Classes(Found<OpenRow> rows) => Put(rows, row => Put(row.Class));

    static void Queries(Data data)
    {
        var (items, scalars) = (data.Items, data.Scalars);
        Write("size"); Put(items.Count); Put(items.Row(0), Put); Put(items.Row(3), Put); Put(items.Row(99), Put); End();
        foreach (string key in Keys) { Write("get"); Put(key); Put(items.Get(key)?.Level); End(); }
        foreach (short key in Numbers) { Write("dense"); Put(key); Put(data.Levels.Get(key)?.Xp); End(); }
        Write("wide"); Put(scalars.Get(ulong.MaxValue)?.Tiny); Put(scalars.Get(1)?.Tiny); End();
        var price = data.Prices.Get("épée", 1, Rarity.Epic);
        Write("composite"); Put(price?.Price); Put(data.Prices.Get("épée", 0, Rarity.Epic)?.Price); End();

        Line("rare", items.ByRarity(Rarity.Rare));
        Line("level 5", items.ByLevel(5));
        Line("level 5..=7", items.ByLevelRange(5, 7));
        Line("level 5..7", items.ByLevelRange(5, 7, Include.Low));
        Line("level above 5", items.ByLevelRange(5, null, Include.Neither));
        Line("weight ..=2.5", items.ByWeightRange(null, 2.5f));
        Line("id l..t", items.ByIdRange("l", "t", Include.Low));
        Line("based on sword", items.ByBase("sword"));
        Line("id from 7", scalars.ByIdRange(7, null));
        Line("large ..0", scalars.ByLargeRange(null, 0, Include.Low));
        Line("leap day", scalars.ByDay(new DateTime(2024, 2, 29)));
        Write("priced"); Put(data.Shapes.ByPrice("sword", 1, Rarity.Epic), row => Put(row.Reads)); End();
        var open = data.Open_;
        Write("awkward"); Classes(open.ByType(Grade.U706b)); Classes(open.ByMaxRange(3)); Classes(open.ByMaxRange2(null, 1, Include.Low)); End();

        for (int position = 0; position < 8 && items.Row(position) is ItemsRow row; position++)
        {
            Write("handle"); Put(row.Handle.Key); Put(items.Resolve(row.Handle), Put); Put(data.Spells.Resolve(row.Handle), Put); End();
            Write("same"); Put(row.Base == items.Row(0)); Put(row.Elements.Contains(Element.Void)); End();
        }
        Write("handles");
        Put(price.HasValue ? data.Prices.Resolve(price.Value.Handle) : null, Put);
        Put(data.Levels.Row(0) is LevelsRow level ? data.Levels.Resolve(level.Handle) : null, Put); End();
        for (int position = 0; position < 8 && data.Shapes.Row(position) is ShapesRow row; position++)
        {
            Write("find");
            if (row.ByName.TryFind("two", out var two)) Put(two); else Word("-");
            if (row.ByName.TryFind("three", out var three)) Put(three); else Word("-");
            if (row.ByNumber.TryFind(-1, out var stats)) Put(stats); else Word("-");
            if (row.ByRarity.TryFind((int)Rarity.Epic, out var names)) Put(names, Put); else Word("-");
            if (row.ByItem.TryFind("sword", out var count)) Put(count); else Word("-");
            if (row.ByTag.TryFind("Stealth.Detector", out var flag)) Put(flag); else Word("-");
            End();
            Write("which"); Put(row.Rewards, reward => Put(reward.Kind == ItemsOrSpellsKind.Spells));
            Put(row.Rumour?.Get(), found => Put(found.Kind == SpellsOrItemsKind.Spells)); End();
        }
        for (int position = 0; position < 8 && data.Dialogues.Row(position)?.Start is Node start; position++)
        {
            Write("walk"); Put(start.Next, Put); Put(start.Exits.Count > 0 && start.Exits[0] == start); End();
        }
    }

    static void Constants(Data data)
    {
        var grades = new List<Grade>
        {
            Grade.APlus, Grade.AMinus, Grade.N2d, Grade.Grosse, Grade.U706b, Grade.Self, Grade.None, Grade.Unrecognized_,
            Grade.FireRate2, Grade.FireRate, Grade.PI, Grade.SayHi,
        };
        Write("grades"); Each(grades.GetEnumerator(), (Grade grade) => Put(grade)); End();
        Line("exact -1..=0", data.Scalars.ByExactRange(Fixed.FromInt(-1), Fixed.FromInt(0)));
        Write("first names"); Put(Rarity.Epic.FirstName()); Put(Rarity.Rare.FirstName()); Put(Variables.Gold); End();
        Write("parent"); Put(data.Shapes.First().Sense.Parent, Put); Put(data.Shapes.Last().Sense.Parent, Put); End();
        foreach (var row in data.Scalars)
        {
            Write("calendar"); Put(row.Day.Year); Put(row.Day.Month); Put(row.Day.Day); PutDate(row.Instant.Date); Put(row.Instant.TimeOfDay); End();
        }
    }

    static void Arithmetic()
    {
        var numbers = new List<long> { 0, 1, -1, 1L << 32, -1L << 32, long.MaxValue, long.MinValue, 1L << 31, -1L << 47, 1L << 48 };
        long state = 1;
        for (int shift = 0; shift < 60; shift++) numbers.Add((state = unchecked(state * 6364136223846793005 + 1)) >> shift);
        foreach (Fixed a in numbers.Select(Fixed.FromBits))
        {
            foreach (Fixed b in numbers.Select(Fixed.FromBits))
            {
                Write("fixed"); Put(a + b); Put(a - b); Put(a * b); Put(a / b); Put(a.CheckedMultiply(b), Put);
                Put(a.CheckedDivide(b), Put); Put(-a); Put(a.Floor); Put(a < b); End();
            }
        }
    }

    static long garbage;

    static uint DigestOf(byte[][] packs, int passes = 1)
    {
        Digest = 0;
        Data data = null;
        if (Outcome(() => data = Data.Open(packs[0]), sayOk: false))
        {
            foreach (byte[] pack in packs.Skip(1)) Outcome(() => data.Mount(pack));
            uint? mounted = Digest;
            for (int pass = 0; pass < passes; pass++)
            {
                long before = GC.GetAllocatedBytesForCurrentThread();
                Digest = mounted;
                Rows(data);
                Queries(data);
                garbage = GC.GetAllocatedBytesForCurrentThread() - before;
            }
        }
        uint digest = Digest.Value;
        Digest = null;
        return digest;
    }

    static void Damage(byte[][] packs, int step)
    {
        byte[] masks = { 0x01, 0x08, 0x80, 0xff, 0x20 };
        for (int pack = 0; pack < packs.Length; pack++)
        {
            for (int at = 0; at < packs[pack].Length; at += step)
            {
                packs[pack][at] ^= masks[at % 5];
                Write($"altered {pack} {at} {DigestOf(packs)}\n");
                packs[pack][at] ^= masks[at % 5];
            }
        }
        for (int length = 199; length >= 0; length--)
        {
            packs[0] = packs[0].AsSpan(0, length).ToArray();
            Write($"cut {length} {DigestOf(packs)}\n");
        }
    }

    // Native memory, as a mapped file is, at an odd address.
    static ReadOnlyMemory<byte> Native(string path)
    {
        byte[] bytes = File.ReadAllBytes(path);
        IntPtr start = Marshal.AllocHGlobal(bytes.Length + 1) + 1;
        Marshal.Copy(bytes, 0, start, bytes.Length);
        return new MappedBytes(start, bytes.Length).Memory;
    }

    static void Main(string[] arguments)
    {
        var rest = new Queue<string>(arguments);
        Data data = null;
        while (rest.TryDequeue(out string command))
        {
            switch (command)
            {
                case "open": Outcome(() => data = Data.Open(Native(rest.Dequeue()))); break;
                case "mount": Outcome(() => data.Mount(Native(rest.Dequeue()))); break;
                case "unmount": Outcome(() => data.Unmount(rest.Dequeue())); break;
                case "source": data.UnmountLanguages(); break;
                case "check":
                    var (set, pack) = (Native(rest.Dequeue()), Native(rest.Dequeue()));
                    Outcome(() => new PackSet(set).Check(pack));
                    break;
                case "rows": Rows(data); break;
                case "queries": Queries(data); break;
                case "constants": Constants(data); break;
                case "arithmetic": Arithmetic(); break;
                case "damage":
                    int step = int.Parse(rest.Dequeue());
                    Damage(rest.Select(File.ReadAllBytes).ToArray(), step);
                    rest.Clear();
                    break;
                case "allocations":
                    // The first pass makes each delegate, once.
                    uint digest = DigestOf(rest.Select(File.ReadAllBytes).ToArray(), passes: 2);
                    Write($"allocations {garbage} {digest}\n");
                    rest.Clear();
                    break;
                default: throw new ArgumentException(command);
            }
        }
        Out.Console.Flush();
    }
}
