// Writes a line as the player sees it: translated, with its values filled in and its markup carried out.
// A value is only ever text: nothing in it is taken for markup.
namespace Datac.Detail
{
    using System;
    using Datac.Stories;

    internal partial struct StoryMachine
    {
        // What `Say` gives. Between them is a line to show as it is written.
        private const byte MarkedUp = 0, Command = 2;
        private const string Spaces = " \t\n\f\r", NoMarkupEnd = "[/nomarkup]";

        // By the half of a byte that a table of plurals has for a number.
        private static readonly string[] Categories = { "other", "zero", "one", "two", "few", "many" };

        // Runs the rest of a `Say`, after its place.
        private StoryEvent Say()
        {
            var (kind, textId, id, tags) = (_code.U8(), _code.U64(), _code.String(), _code.String());
            ReadOnlyMemory<byte> speaker = _code.List(1), source = _code.List(1);
            Utf8? translation = PackText.Translation(_node.Language, textId);
            (_placeholders, _plurals, _hasEscapes) = (_code.List(1), _node.Plurals(translation.HasValue), kind == MarkedUp);
            int start = _used;
            Plain(speaker);
            int middle = _used;
            if (kind == MarkedUp) Markup(translation?.Memory ?? source);
            else if (kind <= Command) Plain(translation?.Memory ?? source);
            else Fail(StoryError.BadCode);
            if (!IsWell) return default;
            return new StoryEvent(kind == Command ? StoryEventKind.Command : StoryEventKind.Line, new Line(Text(start, middle), Text(middle, _used), id, tags));
        }

        private static bool IsAmong(byte letter, string letters) => letters.IndexOf((char)letter) >= 0;
        private static bool EndsWith(ReadOnlyMemory<byte> text, char last) => text.U8(text.Length - 1) == last;
        private static ReadOnlyMemory<byte> After(ReadOnlyMemory<byte> text, int count) => text.Slice(Math.Min(count, text.Length));

        private static ReadOnlyMemory<byte> TrimStart(ReadOnlyMemory<byte> text)
        {
            while (IsAmong(text.U8(0), Spaces)) text = text.Slice(1);
            return text;
        }

        private static ReadOnlyMemory<byte> Trim(ReadOnlyMemory<byte> text)
        {
            while (IsAmong(text.U8(text.Length - 1), Spaces)) text = text.Slice(0, text.Length - 1);
            return TrimStart(text);
        }

        // ASCII case does not matter.
        private static bool IsWord(ReadOnlyMemory<byte> text, StringKey word)
        {
            static int Lower(byte letter) => letter >= 'A' && letter <= 'Z' ? letter + 32 : letter;
            Span<byte> room = stackalloc byte[word.Room];
            ReadOnlySpan<byte> wanted = word.Encode(room);
            if (wanted.Length != text.Length) return false;
            for (int at = 0; at < wanted.Length; at++)
            {
                if (Lower(text.U8(at)) != Lower(wanted.At(at))) return false;
            }
            return true;
        }

        // The placeholder that the text starts with, or a length of 0. Of two that are written alike, as two throws
        // of a die are, it is the first that has not been shown.
        private (int Length, int Position) Placeholder(ReadOnlyMemory<byte> text)
        {
            (int Length, int Position) found = default;
            var names = new StoryReader(_placeholders);
            for (int position = 0; position < _depth && text.U8(0) == '{'; position++)
            {
                ReadOnlyMemory<byte> name = names.List(1);
                if (name.IsEmpty || !text.Span.StartsWith(name.Span)) continue;
                if ((_shown >> position & 1) == 0) return (name.Length, position);
                if (found.Length == 0) found = (name.Length, position);
            }
            return found;
        }

        // Takes the text up to the first of `stops` that is outside escapes, placeholders and perhaps quotes.
        private ReadOnlyMemory<byte> TakeUntil(ref ReadOnlyMemory<byte> text, string stops, bool mindsQuotes)
        {
            ReadOnlyMemory<byte> whole = text;
            for (bool isQuoted = false; !text.IsEmpty && (isQuoted || !IsAmong(text.U8(0), stops));)
            {
                isQuoted ^= mindsQuotes && text.U8(0) == '"';
                text = After(text, Math.Max(Placeholder(text).Length, text.U8(0) == '\\' ? 2 : 1));
            }
            return whole.Slice(0, whole.Length - text.Length);
        }

        // `percent` stands for each `%`.
        private void Plain(ReadOnlyMemory<byte> text, Operand? percent = null)
        {
            while (!text.IsEmpty && IsWell)
            {
                var (length, position) = Placeholder(text);
                if (length > 0)
                {
                    _shown |= 1u << position;
                    Show(_stack[position]);
                }
                else
                {
                    length = _hasEscapes && text.U8(0) == '\\' && text.Length > 1 ? 2 : 1;
                    if (percent.HasValue && text.U8(0) == '%') Show(percent.Value);
                    else Write(text.Span.Slice(length - 1, 1));
                }
                text = text.Slice(length);
            }
        }

        private void Markup(ReadOnlyMemory<byte> text)
        {
            for (int start = _used; ;)
            {
                Plain(TakeUntil(ref text, "[", false));
                if (text.IsEmpty || !IsWell) return;
                ReadOnlyMemory<byte> after = text.Slice(1), tag = Trim(TakeUntil(ref after, "[]", true));
                if (after.U8(0) == ']')
                {
                    text = CarryOut(tag, after.Slice(1), start);
                    continue;
                }
                // Brackets that are doubled or never closed are text.
                for (; text.U8(0) == '['; text = text.Slice(1)) Write(text.Span.Slice(0, 1));
            }
        }

        // Carries out a tag of the line that begins at `start`, and gives what is left of the text after it.
        private ReadOnlyMemory<byte> CarryOut(ReadOnlyMemory<byte> tag, ReadOnlyMemory<byte> text, int start)
        {
            ReadOnlyMemory<byte> properties = EndsWith(tag, '/') ? tag.Slice(0, tag.Length - 1) : tag, rest = properties;
            var name = new Utf8(TakeUntil(ref rest, " =", false));
            if (name == "select" || name == "plural" || name == "ordinal")
            {
                ChooseWording(name, properties);
                return text;
            }
            if (name == "nomarkup")
            {
                int length = 0;
                while (length < text.Length && new Utf8(text.Cut(length, NoMarkupEnd.Length)) != NoMarkupEnd) length++;
                Plain(text.Slice(0, length));
                return After(text.Slice(length), NoMarkupEnd.Length);
            }
            int at = _used;
            Plain(tag);
            if (IsWell) _game.Markup(at - start, Text(at, _used));
            _used = at;
            // As in Yarn, a tag that stands alone between two spaces takes one of them along.
            bool trims = Property(properties, "trimwhitespace") is Utf8 value ? value == "true" : tag.Length > 1 && EndsWith(tag, '/');
            return trims && (at == start || _buffer.Span[at - 1] == ' ') && text.U8(0) == ' ' ? text.Slice(1) : text;
        }

        // A property's value, without its quotes.
        private Utf8? Property(ReadOnlyMemory<byte> tag, StringKey wanted)
        {
            while (!tag.IsEmpty)
            {
                ReadOnlyMemory<byte> name = TakeUntil(ref tag, Spaces + "=", true);
                tag = TrimStart(tag);
                if (tag.U8(0) != '=') continue;
                tag = TrimStart(tag.Slice(1));
                ReadOnlyMemory<byte> value = TakeUntil(ref tag, Spaces, true);
                bool isQuoted = value.Length > 1 && value.U8(0) == '"' && EndsWith(value, '"');
                if (IsWord(name, wanted)) return new Utf8(isQuoted ? value.Slice(1, value.Length - 2) : value);
                tag = TrimStart(tag);
            }
            return null;
        }

        // With no case for the value and no `other`, the value itself is shown.
        private void ChooseWording(Utf8 name, ReadOnlyMemory<byte> tag)
        {
            int start = _used;
            Plain(Property(tag, "value").GetValueOrDefault().Memory);
            int end = _used;
            Utf8? wording = null;
            if (name == "select")
            {
                wording = Property(tag, new Utf8(Held(start, end)));
            }
            else if (StoryDecimal.Parse(Trim(Held(start, end)))?.PluralPosition is long position && position < _plurals.Length)
            {
                int category = name == "plural" ? _plurals.U8(position) & 15 : _plurals.U8(position) >> 4;
                if (category < Categories.Length) wording = Property(tag, Categories[category]);
            }
            if ((wording ?? Property(tag, "other")) is Utf8 chosen) Plain(chosen.Memory, new Operand(start, end));
            else Show(new Operand(start, end));
            Held(end, _used).Span.CopyTo(_buffer.Span.Slice(start));
            _used -= end - start;
        }
    }
}
