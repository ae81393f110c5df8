// Takes a build's folder and perhaps a locale, and plays its story as standard input tells it to.
// The orders and the transcript are those of tests/tests/stories/driver.rs.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Text;
using Datac;
using Datac.Stories;

sealed class Host : IGame
{
    readonly Dictionary<string, Variable> _values = new Dictionary<string, Variable>();
    readonly byte[] _buffer = new byte[4096], _saved = new byte[Play.Size];
    readonly TextWriter _out;
    readonly Story _story;
    Play _play = new Play();
    Saliency _saliency = Saliency.BestLeastRecentlySeen;
    ulong _seed;
    int _preferred, _interrupt;

    Host(Story story, TextWriter output) => (_story, _out) = (story, output);

    static void Main(string[] arguments)
    {
        var data = DataBuild.Open(Game.Data.Open, DataBuild.Folder(arguments[0]), arguments.Length > 1 ? arguments[1] : null).Data;
        using var input = new StreamReader(Console.OpenStandardInput(), new UTF8Encoding(false));
        using var output = new StreamWriter(Console.OpenStandardOutput(), new UTF8Encoding(false)) { NewLine = "\n" };
#if TALK
        var host = new Host(data.Talk, output);
#else
        var host = new Host(data.Story, output);
#endif
        while (input.ReadLine() is string order)
        {
            string[] words = order.Split(new[] { ' ' }, 2);
            StoryError error = host.Obey(words[0], words.Length > 1 ? words[1] : "");
            if (error != StoryError.None) output.WriteLine($"error {error}");
        }
    }

    static string FullName(Utf8 name, Variable? key) => key?.Kind switch
    {
        VariableKind.String => $"{name}.{key.Value.String}",
        VariableKind.Int => FormattableString.Invariant($"{name}.{key.Value.Int}"),
        _ => name.ToString(),
    };

    static string Shown(Line line) => $"{line.Speaker}|{line.Text}|{line.Id}|{line.Tags}";

    public Variable? Get(Utf8 name, Variable? key) => _values.TryGetValue(FullName(name, key), out Variable value) ? value : (Variable?)null;

    public void Set(Utf8 name, Variable? key, Variable value)
    {
        string shown = value.Kind switch
        {
            VariableKind.Bool => value.Bool ? "bool true" : "bool false",
            VariableKind.Int => FormattableString.Invariant($"int {value.Int}"),
            VariableKind.Float => $"number {unchecked((ulong)BitConverter.DoubleToInt64Bits(value.Float))}",
            _ => $"string {value.String}",
        };
        _out.WriteLine($"set {FullName(name, key)} {shown}");
        _values[FullName(name, key)] = value.Kind == VariableKind.String ? value.String.ToString() : value;
    }

    // The functions that Yarn's own tests expect of a game.
    public Variable? Call(Utf8 name, Span<Variable> arguments)
    {
        Variable[] all = arguments.ToArray();
        if (name == "assert" && !(all.Length == 1 && all[0].Kind == VariableKind.Bool && all[0].Bool)) _out.WriteLine("failed");
        if (name == "add_three_operands" && all.Length == 3 && Array.TrueForAll(all, each => each.Kind == VariableKind.Float))
        {
            return all[0].Float + all[1].Float + all[2].Float;
        }
        if (name == "dummy_number") return 1L;
        if (name == "dummy_bool") return true;
        if (name == "dummy_string") return "string";
        if (name == "get_quest_status") return "InProgress";
        return null;
    }

    public long? Rank(Candidate candidate)
    {
        if (_preferred == 0) return null;
        _out.WriteLine($"rank {candidate.Position} {(candidate.IsFirst ? 1 : 0)} {candidate.Complexity} {candidate.Seen} {candidate.Tags}");
        return candidate.Position + 1 == _preferred ? 1 : 0;
    }

    public int? Interrupt()
    {
        int taken = _interrupt;
        _interrupt = 0;
        return taken == 0 ? (int?)null : taken - 1;
    }

    public void Markup(int position, Utf8 tag) => _out.WriteLine($"markup {position} {tag}");

    StoryError Obey(string verb, string rest)
    {
        ulong.TryParse(rest, out ulong wide);
        int number = (int)Math.Min(wide, int.MaxValue);
        if (verb == "start") return _story.Start(_play, rest, _seed, _saliency);
        if (verb == "next") return Next();
        if (verb == "choose") return _play.Choose(number == 0 ? (int?)null : number - 1);
        if (verb == "saliency") _saliency = (Saliency)number;
        else if (verb == "seed") _seed = wide;
        else if (verb == "rank") _preferred = number;
        else if (verb == "interrupt") _interrupt = number;
        else if (verb == "set") Give(rest.Split(new[] { ' ' }, 3));
        else if (verb == "save" && _play.Save(_saved)) _out.WriteLine($"save {BitConverter.ToString(_saved).Replace("-", "").ToLowerInvariant()}");
        else throw new ArgumentException($"there is no order `{verb}`");
        return StoryError.None;
    }

    void Give(string[] words) => _values[words[0]] = words[1] switch
    {
        "bool" => (Variable)(words[2] == "true"),
        "int" => (Variable)long.Parse(words[2], CultureInfo.InvariantCulture),
        "number" => (Variable)double.Parse(words[2], CultureInfo.InvariantCulture),
        _ => (Variable)words[2],
    };

    StoryError Next()
    {
        _play.Save(_saved);
        _play = new Play();
        if (!_play.Load(_saved)) throw new InvalidDataException("the play does not load");
        StoryError error = _story.Next(_play, this, _buffer, out StoryEvent next);
        if (error != StoryError.None) return error;
        if (next.Kind == StoryEventKind.Line) _out.WriteLine($"line {Shown(next.Line)}");
        if (next.Kind == StoryEventKind.Command) _out.WriteLine($"command {next.Line.Text}");
        if (next.Kind == StoryEventKind.End) _out.WriteLine("end");
        for (int position = 0; position < next.Count; position++)
        {
            error = _story.Option(_play, position, this, _buffer, out Line line);
            if (error != StoryError.None) return error;
            _out.WriteLine($"option {(_play.IsEnabled(position) ? 1 : 0)} {Shown(line)}");
        }
        if (next.MayPass) _out.WriteLine("pass");
        return StoryError.None;
    }
}
