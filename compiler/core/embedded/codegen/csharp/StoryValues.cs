// Works out a story's expressions. Strings lie in the game's buffer.
namespace Datac.Detail
{
    using System;
    using System.Buffers;
    using System.Text;
    using Datac.Stories;

    internal partial struct StoryMachine
    {
        // What `Call` does where the game gives no answer. Any other gives a fraction.
        private const byte NoChance = 0, WholeChance = 2;

        private enum OperandKind { Nothing, Bool, Number, Text }

        private readonly struct Operand
        {
            public readonly OperandKind Kind;

            // That of a bool is 0 or 1.
            public readonly double Value;
            public readonly int Start, End;

            public Operand(bool value) : this() => (Kind, Value) = (OperandKind.Bool, value ? 1 : 0);
            public Operand(double value) : this() => (Kind, Value) = (OperandKind.Number, value);
            public Operand(int start, int end) : this() => (Kind, Start, End) = (OperandKind.Text, start, end);
        }

        // Frees the buffer, if no operand can be in it.
        private void Tidy() => _used = _depth == 0 ? 0 : _used;

        private Operand Pop() => _depth == 0 ? Fail(StoryError.BadCode) : _stack[--_depth];

        private bool PopBool()
        {
            Operand value = Pop();
            if (value.Kind != OperandKind.Bool) Fail(StoryError.WrongType);
            return value.Value != 0;
        }

        private Operand Number(double value) => double.IsNaN(value) || double.IsInfinity(value) ? Fail(StoryError.Arithmetic) : new Operand(value);
        private ReadOnlyMemory<byte> Held(int start, int end) => _buffer.Slice(start, end - start);
        private Utf8 Text(int start, int end) => StoryReader.Checked(Held(start, end));

        private Operand Write(ReadOnlySpan<byte> bytes) =>
            bytes.TryCopyTo(_buffer.Span.Slice(_used)) ? new Operand(_used, _used += bytes.Length) : Fail(StoryError.BufferTooSmall);

        private Operand WriteString(StringKey text)
        {
            Span<byte> room = _buffer.Span.Slice(_used);
            bool fits = text.Room <= room.Length || Encoding.UTF8.GetByteCount(text.ToString()) <= room.Length;
            return fits ? Write(text.Encode(room)) : Fail(StoryError.BufferTooSmall);
        }

        // Writes a value as a player sees it.
        private Operand Show(Operand value)
        {
            if (value.Kind == OperandKind.Bool) return WriteString(value.Value != 0 ? "True" : "False");
            if (value.Kind != OperandKind.Number) return Write(Held(value.Start, value.End).Span);
            if (Math.Abs(value.Value) >= ulong.MaxValue) return Fail(StoryError.Arithmetic);
            Span<byte> room = stackalloc byte[StoryDecimal.MostBytes];
            return Write(new StoryDecimal(value.Value).Text(room));
        }

        // As the game takes it. `wanted` says how to give a number.
        private Variable? ToGame(Operand value, StoryType wanted) => value.Kind switch
        {
            OperandKind.Bool => (Variable)(value.Value != 0),
            OperandKind.Number when wanted is StoryType.Int or StoryType.Fixed => (Variable)StoryNumbers.ToLong(value.Value),
            OperandKind.Number => (Variable)value.Value,
            OperandKind.Text => (Variable)Text(value.Start, value.End),
            _ => (Variable?)null,
        };

        private Operand FromGame(Variable value, StoryType wanted) => (value.Kind, wanted) switch
        {
            (VariableKind.Bool, StoryType.Bool or StoryType.Any) => new Operand(value.Bool),
            (VariableKind.String, StoryType.String or StoryType.Any) => WriteString(value.String),
            (VariableKind.Bool or VariableKind.String, _) or (_, StoryType.Bool or StoryType.String) => Fail(StoryError.WrongType),
            _ => Number(StoryNumbers.Narrowed(value.Float)),
        };

        // Runs an instruction that does not move about in the code.
        private void Evaluate(StoryOp code)
        {
            Operand? result = code switch
            {
                StoryOp.Nothing => default(Operand),
                StoryOp.False or StoryOp.True => new Operand(code == StoryOp.True),
                StoryOp.Number => Number(BitConverter.Int64BitsToDouble(unchecked((long)_code.U64()))),
                StoryOp.String => Write(_code.List(1).Span),
                StoryOp.Load or StoryOp.Store => Access(code),
                StoryOp.Call => Call(),
                >= StoryOp.Not and <= StoryOp.ToBool => Unary(code, Pop()),
                >= StoryOp.Add and <= StoryOp.RoundPlaces => Binary(code, Pop(), Pop()),
                StoryOp.Select => Select(Pop(), Pop()),
                _ => Fail(StoryError.BadCode),
            };
            if (!result.HasValue) Tidy();
            else if (_depth == MaxStack) Fail(StoryError.BadCode);
            else _stack[_depth++] = result.Value;
        }

        private Operand Select(Operand otherwise, Operand then) => PopBool() ? then : otherwise;

        private Operand Unary(StoryOp code, Operand value)
        {
            ReadOnlyMemory<byte> word = Trim(Held(value.Start, value.End));
            return (code, value.Kind) switch
            {
                (StoryOp.ToText, _) => Show(value),
                (StoryOp.Not, OperandKind.Bool) => new Operand(value.Value == 0),
                (StoryOp.ToBool, OperandKind.Bool or OperandKind.Number) => new Operand(value.Value != 0),
                (StoryOp.ToBool, _) when IsWord(word, "true") => new Operand(true),
                (StoryOp.ToBool, _) when IsWord(word, "false") => new Operand(false),
                (StoryOp.ToNumber, OperandKind.Bool or OperandKind.Number) => new Operand(value.Value),
                (StoryOp.ToNumber, _) when StoryDecimal.Parse(word) is StoryDecimal number => Number(number.Value),
                (_, OperandKind.Number) when StoryNumbers.Arithmetic(code, value.Value, 0) is double result => Number(StoryNumbers.Narrowed(result)),
                _ => Fail(StoryError.WrongType),
            };
        }

        private Operand Binary(StoryOp code, Operand right, Operand left)
        {
            OperandKind kind = left.Kind;
            if (kind != right.Kind || kind == OperandKind.Nothing) return Fail(StoryError.WrongType);
            if (kind == OperandKind.Number && StoryNumbers.Arithmetic(code, left.Value, right.Value) is double result) return Number(StoryNumbers.Narrowed(result));
            int order = kind == OperandKind.Text ? Held(left.Start, left.End).Span.SequenceCompareTo(Held(right.Start, right.End).Span)
                : left.Value != right.Value ? left.Value.CompareTo(right.Value)
                : BitConverter.DoubleToInt64Bits(left.Value).CompareTo(BitConverter.DoubleToInt64Bits(right.Value));
            return code switch
            {
                StoryOp.And when kind == OperandKind.Bool => new Operand(left.Value != 0 && right.Value != 0),
                StoryOp.Or when kind == OperandKind.Bool => new Operand(left.Value != 0 || right.Value != 0),
                StoryOp.Add when kind == OperandKind.Text => Join(left, right),
                StoryOp.Equal => new Operand(order == 0),
                StoryOp.NotEqual => new Operand(order != 0),
                StoryOp.Less => new Operand(order < 0),
                StoryOp.LessOrEqual => new Operand(order <= 0),
                StoryOp.Greater => new Operand(order > 0),
                StoryOp.GreaterOrEqual => new Operand(order >= 0),
                _ => Fail(StoryError.WrongType),
            };
        }

        private Operand Join(Operand left, Operand right)
        {
            int start = _used;
            Show(left);
            Show(right);
            return new Operand(start, _used);
        }

        // A `Store` has no result.
        private Operand? Access(StoryOp code)
        {
            var (name, type, value, key) = (_code.String(), (StoryType)_code.U8(), Pop(), ToGame(Pop(), StoryType.Int));
            if (!IsWell) return null;
            if (code == StoryOp.Load)
            {
                if (_game.Get(name, key) is Variable given) return FromGame(given, type);
                return value.Kind == OperandKind.Nothing ? Fail(StoryError.UnknownVariable) : value;
            }
            if (!(ToGame(value, type) is Variable stored)) return Fail(StoryError.BadCode);
            _game.Set(name, key, stored);
            return null;
        }

        // Null if the result is not used.
        private Operand? Call()
        {
            var (name, type, chance, count) = (_code.String(), (StoryType)_code.U8(), _code.U8(), _code.U8());
            if (count > _depth) return Fail(StoryError.BadCode);
            _depth -= count;
            Variable[] arguments = ArrayPool<Variable>.Shared.Rent(MaxStack);
            bool areNumbers = true;
            for (int at = 0; at < count; at++)
            {
                if (ToGame(_stack[_depth + at], StoryType.Float) is Variable argument) arguments[at] = argument;
                else Fail(StoryError.BadCode);
                areNumbers &= _stack[_depth + at].Kind == OperandKind.Number;
            }
            Variable? given = IsWell ? _game.Call(name, new Span<Variable>(arguments, 0, count)) : null;
            ArrayPool<Variable>.Shared.Return(arguments, clearArray: true);
            if (type == StoryType.Unused || !IsWell) return null;
            if (given.HasValue) return FromGame(given.Value, type);
            if (chance == NoChance) return Fail(StoryError.UnknownFunction);

            double least = 0, most = 1;
            if (areNumbers && count == 1) (least, most) = (1, _stack[_depth].Value);
            if (areNumbers && count == 2)
            {
                (least, most) = (_stack[_depth].Value, _stack[_depth + 1].Value);
                if (least > most) (least, most) = (most, least);
            }
            ulong random = _play.Random();
            if (chance != WholeChance) return Number(StoryNumbers.Narrowed(least + (most - least) * ((long)(random >> 40) / 16777216.0)));
            (least, most) = (StoryNumbers.ToLong(least), StoryNumbers.ToLong(most));
            ulong sides = Math.Min(StoryNumbers.ToULong(most - least), ulong.MaxValue - 1) + 1;
            return Number(StoryNumbers.Narrowed(least + StoryNumbers.ToDouble(random % sides)));
        }
    }
}
