// A story's numbers. Conversions are spelled out, as runtimes differ over those that overflow or round.
namespace Datac.Detail
{
    using System;

    internal static class StoryNumbers
    {
        private const double TwoTo63 = 9223372036854775808.0;

        public static long ToLong(double value) =>
            value >= TwoTo63 ? long.MaxValue : value > -TwoTo63 ? (long)value : value < 0 ? long.MinValue : 0;

        public static ulong ToULong(double value) =>
            value >= 2 * TwoTo63 ? ulong.MaxValue : value >= TwoTo63 ? (ulong)(long)(value - TwoTo63) | 1UL << 63 : (ulong)Math.Max(ToLong(value), 0);

        public static double ToDouble(ulong value) => value <= long.MaxValue ? (long)value : (long)(value >> 1 | value & 1) * 2.0;

        public static ulong TenTo(int power) => power == 0 ? 1 : 10 * TenTo(power - 1);

        public static bool IsWhole(double value) => Math.Floor(value) == value;

        // A fraction has a `float`'s precision, as in Yarn, and a whole number stays exact. Zero has no sign.
        public static double Narrowed(double value)
        {
            if (!IsWhole(value)) value = (float)value;
            return value == 0 ? 0 : value;
        }

        // An instruction from numbers to a number, before it is narrowed. One that takes one number ignores `right`.
        public static double? Arithmetic(StoryOp code, double left, double right) => code switch
        {
            StoryOp.Negate => -left,
            StoryOp.Floor => Math.Floor(left),
            StoryOp.Truncate => Math.Truncate(left),
            StoryOp.Round => Rounded(left, 0),
            StoryOp.Add => left + right,
            StoryOp.Subtract => left - right,
            StoryOp.Multiply => left * right,
            StoryOp.Divide => left / right,
            StoryOp.Remainder => left % right,
            StoryOp.Min => Math.Min(left, right),
            StoryOp.Max => Math.Max(left, right),
            StoryOp.RoundPlaces => Rounded(left, (int)Math.Min(ToULong(right), 15)),
            _ => (double?)null,
        };

        // Halves go to the even number, as in Yarn.
        private static double Rounded(double value, int places)
        {
            double scale = ToDouble(TenTo(places)), scaled = value * scale, below = Math.Floor(scaled), rest = scaled - below;
            return (rest > 0.5 || (rest == 0.5 && below % 2 != 0) ? below + 1 : below) / scale;
        }
    }

    // A number in decimal digits, with a point where it has a fraction.
    internal struct StoryDecimal
    {
        public const int MostBytes = 24;
        private const int MostDecimals = 18;

        private bool _isNegative;
        private ulong _digits;
        private int _decimals;

        // The fewest digits that give the same `float`. Past 2^64 it stays at that.
        public StoryDecimal(double value)
        {
            bool isWhole = StoryNumbers.IsWhole(value);
            for ((_isNegative, _decimals) = (value < 0, 0); ; _decimals++)
            {
                _digits = StoryNumbers.ToULong(Math.Abs(value) * StoryNumbers.ToDouble(StoryNumbers.TenTo(_decimals)) + (isWhole ? 0 : 0.5));
                if (isWhole || _decimals == MostDecimals || Value == value) return;
            }
        }

        public double Value =>
            StoryNumbers.Narrowed(StoryNumbers.ToDouble(_digits) / StoryNumbers.ToDouble(StoryNumbers.TenTo(_decimals)) * (_isNegative ? -1 : 1));

        // Its place in a table of plurals.
        public long PluralPosition
        {
            get
            {
                ulong scale = StoryNumbers.TenTo(_decimals), whole = _digits / scale;
                if (_decimals == 0) return (long)(whole < 1000 ? whole : whole % 1000000 == 0 ? 2000 : 1000 + whole % 1000);
                return 2001 + (_decimals == 1 ? 0 : _decimals == 2 ? 10 : 110) + (long)(Math.Min(whole, 2) * 210 + _digits % scale % 100);
            }
        }

        public static StoryDecimal? Parse(ReadOnlyMemory<byte> text)
        {
            var number = new StoryDecimal { _isNegative = text.U8(0) == '-' };
            bool hasPoint = false, hasDigit = false;
            for (int at = number._isNegative ? 1 : 0; at < text.Length; at++)
            {
                if (text.U8(at) == '.' && !hasPoint)
                {
                    hasPoint = true;
                    continue;
                }
                ulong digit = unchecked((ulong)(text.U8(at) - '0'));
                if (digit > 9 || number._digits > (ulong.MaxValue - digit) / 10) return null;
                (number._digits, hasDigit) = (number._digits * 10 + digit, true);
                if (hasPoint) number._decimals++;
            }
            return hasDigit && number._decimals <= MostDecimals ? number : (StoryDecimal?)null;
        }

        // Writes it at the end of `room`, and gives that part.
        public Span<byte> Text(Span<byte> room)
        {
            int start = room.Length;
            ulong digits = _digits;
            for (int position = 0; digits != 0 || position <= _decimals; position++, digits /= 10)
            {
                room[--start] = (byte)('0' + digits % 10);
                if (position + 1 == _decimals) room[--start] = (byte)'.';
            }
            if (_isNegative) room[--start] = (byte)'-';
            return room.Slice(start);
        }
    }
}
