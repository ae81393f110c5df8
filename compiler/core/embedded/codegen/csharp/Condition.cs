// Conditions: small expressions over the game's variables.
namespace Datac
{
    using System;
    using System.Buffers;
    using Datac.Detail;

    public enum VariableKind
    {
        Bool,
        Int,
        Float,
        String,
    }

    /// <summary>The value of one of the game's variables, or the key of an entry in one that is a map.</summary>
    public readonly struct Variable
    {
        private readonly long _bits;

        private Variable(VariableKind kind, long bits, StringKey text = default) => (Kind, _bits, String) = (kind, bits, text);

        public VariableKind Kind { get; }
        public bool Bool => _bits != 0;
        public long Int => _bits;
        public double Float => Kind == VariableKind.Float ? BitConverter.Int64BitsToDouble(_bits) : _bits;

        /// <summary>A string, an enum member's first name, or the string key of a row.</summary>
        public StringKey String { get; }

        public static implicit operator Variable(bool value) => new Variable(VariableKind.Bool, value ? 1 : 0);
        public static implicit operator Variable(long value) => new Variable(VariableKind.Int, value);
        public static implicit operator Variable(double value) => new Variable(VariableKind.Float, BitConverter.DoubleToInt64Bits(value));
        public static implicit operator Variable(Fixed value) => value.Bits;
        public static implicit operator Variable(TimeSpan value) => Times.Micros(value);
        public static implicit operator Variable(string value) => new Variable(VariableKind.String, 0, value);
        public static implicit operator Variable(Utf8 value) => new Variable(VariableKind.String, 0, value);
    }

    /// <summary>The game's state, as conditions see it.</summary>
    public interface IVariables
    {
        /// <summary>The variable with this name; for a map, its entry for the key. Null if there is none.</summary>
        Variable? Get(Utf8 name, Variable? key);
    }

    /// <summary>Whether a condition holds, or why it has no answer.</summary>
    public enum Verdict
    {
        Fails,
        Holds,
        /// <summary>The game has no value for a variable.</summary>
        UnknownVariable,
        /// <summary>The game gave a value of another type than the project declares.</summary>
        WrongType,
        /// <summary>A result overflowed, or something was divided by zero.</summary>
        Arithmetic,
        /// <summary>The code is damaged, or comes from a newer datac.</summary>
        BadCode,
    }

    public readonly struct Condition
    {
        private readonly ReadOnlyMemory<byte> _code;

        internal Condition(Utf8 source, ReadOnlyMemory<byte> code) => (Source, _code) = (source, code);

        /// <summary>The expression as the designer wrote it.</summary>
        public Utf8 Source { get; }

        /// <summary>Runs it. Every variable that it names is asked for.</summary>
        public Verdict Evaluate(IVariables variables)
        {
            Outcome[] stack = ArrayPool<Outcome>.Shared.Rent(Machine.StackSize);
            Verdict verdict = new Machine(_code, stack).Run(variables);
            ArrayPool<Outcome>.Shared.Return(stack, clearArray: true);
            return verdict;
        }

        public override string ToString() => Source.ToString();
    }
}

namespace Datac.Detail
{
    using System;

    internal enum Op : byte
    {
        False = 1, True, Int, Float, String, Variable, Entry,
        Not = 16, Negate, RoundToF32,
        Add = 32, Subtract, Multiply, Divide, Remainder, Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual, And, Or,
        Select = 64,
    }

    // An error is a value like any other, so that `false && x` is false whatever `x` is.
    internal readonly struct Outcome
    {
        public readonly Variable? Value;
        private readonly Verdict _error;

        public Outcome(Variable value) => (Value, _error) = (value, default);
        private Outcome(Verdict error) => (Value, _error) = (null, error);

        public static implicit operator Outcome(Verdict error) => new Outcome(error);

        public bool Is(VariableKind kind) => Value?.Kind == kind;
        public bool IsNumber => Is(VariableKind.Int) || Is(VariableKind.Float);

        public Verdict Verdict => Is(VariableKind.Bool)
            ? (Value.Value.Bool ? Verdict.Holds : Verdict.Fails)
            : (Value.HasValue ? Verdict.WrongType : _error);
    }

    // Runs postfix code with no jumps.
    internal struct Machine
    {
        public const int StackSize = 32;

        private readonly ReadOnlyMemory<byte> _code;
        private readonly Outcome[] _stack;
        private long _at;
        private int _depth;
        private bool _isBad;

        public Machine(ReadOnlyMemory<byte> code, Outcome[] stack) : this() => (_code, _stack) = (code, stack);

        public Verdict Run(IVariables variables)
        {
            while (_at < _code.Length && !_isBad)
            {
                Outcome result = Step(variables);
                if (_depth == StackSize) return Verdict.BadCode;
                _stack[_depth++] = result;
            }
            return _isBad || _depth != 1 ? Verdict.BadCode : _stack[0].Verdict;
        }

        private Outcome Step(IVariables variables)
        {
            var op = (Op)Take(1).U8(0);
            if (op == Op.False || op == Op.True) return new Outcome(op == Op.True);
            if (op == Op.Int) return new Outcome(Take(8).I64(0));
            if (op == Op.Float) return new Outcome(Take(8).F64(0));
            if (op >= Op.String && op <= Op.Entry)
            {
                var text = new Utf8(Take(Take(2).U16(0)));
                if (op == Op.String) return new Outcome(text);
                Outcome key = op == Op.Entry ? Pop() : default;
                if (_isBad || (op == Op.Entry && !key.Value.HasValue)) return key;
                return variables.Get(text, key.Value) is Variable value ? new Outcome(value) : Verdict.UnknownVariable;
            }
            Outcome last = Pop();
            if (op >= Op.Not && op <= Op.RoundToF32) return Unary(op, last);
            Outcome before = Pop();
            if (op == Op.And || op == Op.Or) return Logical(op, before.Verdict, last.Verdict);
            if (op >= Op.Add && op < Op.And) return Binary(op, before, last);
            _isBad |= op != Op.Select;
            Verdict test = Pop().Verdict;
            return test == Verdict.Holds ? before : test == Verdict.Fails ? last : test;
        }

        private ReadOnlyMemory<byte> Take(int size)
        {
            _isBad |= !_code.Holds(_at, size);
            _at += size;
            return _code.Cut(_at - size, size);
        }

        private Outcome Pop()
        {
            _isBad |= _depth == 0;
            return _isBad ? Verdict.BadCode : _stack[--_depth];
        }

        private static Outcome Finite(double value) => double.IsFinite(value) ? new Outcome(value) : Verdict.Arithmetic;

        private static Outcome Unary(Op op, Outcome operand)
        {
            if (!(operand.Value is Variable value)) return operand;
            return (op, value.Kind) switch
            {
                (Op.Not, VariableKind.Bool) => new Outcome(!value.Bool),
                (Op.Negate, VariableKind.Int) => Integers(Op.Subtract, 0, value.Int),
                (Op.Negate, VariableKind.Float) => new Outcome(-value.Float),
                (Op.RoundToF32, VariableKind.Float) => Finite((float)value.Float),
                _ => Verdict.WrongType,
            };
        }

        private static Outcome Logical(Op op, Verdict left, Verdict right)
        {
            Verdict decisive = op == Op.Or ? Verdict.Holds : Verdict.Fails;
            if (left == decisive || right == decisive) return new Outcome(op == Op.Or);
            if (left > Verdict.Holds || right > Verdict.Holds) return left > Verdict.Holds ? left : right;
            return new Outcome(op != Op.Or);
        }

        // Overflow is tested for, since an exception would be garbage.
        private static Outcome Integers(Op op, long left, long right)
        {
            bool canDivide = right != 0 && !(left == long.MinValue && right == -1);
            long result = unchecked(op == Op.Add ? left + right : op == Op.Subtract ? left - right : left * right);
            bool fits = op switch
            {
                Op.Add => (result < left) == (right < 0),
                Op.Subtract => (result > left) == (right < 0),
                Op.Multiply => right == 0 || (canDivide && result / right == left),
                _ => canDivide,
            };
            if (!fits) return Verdict.Arithmetic;
            return new Outcome(op == Op.Divide ? left / right : op == Op.Remainder ? left % right : result);
        }

        private static Outcome Binary(Op op, Outcome left, Outcome right)
        {
            if (!(left.Value is Variable a)) return left;
            if (!(right.Value is Variable b)) return right;
            bool alike = a.Kind == b.Kind, isArithmetic = op < Op.Equal;
            if (alike && isArithmetic && a.Kind == VariableKind.Int) return Integers(op, a.Int, b.Int);
            int order;
            if (alike && !isArithmetic && a.Kind != VariableKind.Float)
            {
                order = a.Kind == VariableKind.String ? a.String.CompareTo(b.String) : a.Int.CompareTo(b.Int);
            }
            else
            {
                if (!left.IsNumber || !right.IsNumber || op == Op.Remainder) return Verdict.WrongType;
                double x = a.Float, y = b.Float;
                if (double.IsNaN(x) || double.IsNaN(y)) return Verdict.Arithmetic;
                if (isArithmetic) return Finite(op == Op.Add ? x + y : op == Op.Subtract ? x - y : op == Op.Multiply ? x * y : x / y);
                order = x.CompareTo(y);
            }
            return new Outcome(op switch
            {
                Op.Equal => order == 0,
                Op.NotEqual => order != 0,
                Op.Less => order < 0,
                Op.LessOrEqual => order <= 0,
                Op.Greater => order > 0,
                _ => order >= 0,
            });
        }
    }
}
