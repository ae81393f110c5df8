// 32.32 fixed point. The wide steps use 64-bit halves, since .NET Standard has no 128-bit integers.
namespace Datac
{
    using System;

    /// <summary>
    /// Its arithmetic gives the same bits on every machine: the operators wrap, products round down and
    /// quotients round towards zero.
    /// </summary>
    public readonly struct Fixed : IEquatable<Fixed>, IComparable<Fixed>
    {
        private const ulong LowHalf = uint.MaxValue;

        private Fixed(long bits) => Bits = bits;

        /// <summary>The number times 2^32.</summary>
        public long Bits { get; }

        /// <summary>The greatest whole number that is not above it.</summary>
        public int Floor => (int)(Bits >> 32);

        public static Fixed FromBits(long bits) => new Fixed(bits);
        public static Fixed FromInt(int value) => new Fixed((long)value << 32);

        /// <summary>For display. A simulation should not depend on it.</summary>
        public double ToDouble() => Bits / 4294967296.0;

        /// <summary>The product, unless it overflows.</summary>
        public Fixed? CheckedMultiply(Fixed other) => Multiply(other, out Fixed result) ? result : (Fixed?)null;

        /// <summary>The quotient, unless it overflows or <paramref name="other"/> is zero.</summary>
        public Fixed? CheckedDivide(Fixed other) => Divide(other, out Fixed result) ? result : (Fixed?)null;

        public static Fixed operator +(Fixed left, Fixed right) => new Fixed(unchecked(left.Bits + right.Bits));
        public static Fixed operator -(Fixed left, Fixed right) => new Fixed(unchecked(left.Bits - right.Bits));
        public static Fixed operator -(Fixed value) => new Fixed(unchecked(-value.Bits));

        public static Fixed operator *(Fixed left, Fixed right)
        {
            left.Multiply(right, out Fixed result);
            return result;
        }

        /// <summary>Dividing by zero gives the greatest or the least number, by the dividend's sign.</summary>
        public static Fixed operator /(Fixed left, Fixed right)
        {
            left.Divide(right, out Fixed result);
            return result;
        }

        public static bool operator ==(Fixed left, Fixed right) => left.Bits == right.Bits;
        public static bool operator !=(Fixed left, Fixed right) => left.Bits != right.Bits;
        public static bool operator <(Fixed left, Fixed right) => left.Bits < right.Bits;
        public static bool operator <=(Fixed left, Fixed right) => left.Bits <= right.Bits;
        public static bool operator >(Fixed left, Fixed right) => left.Bits > right.Bits;
        public static bool operator >=(Fixed left, Fixed right) => left.Bits >= right.Bits;
        public int CompareTo(Fixed other) => Bits.CompareTo(other.Bits);
        public bool Equals(Fixed other) => Bits == other.Bits;
        public override bool Equals(object other) => other is Fixed number && Equals(number);
        public override int GetHashCode() => Bits.GetHashCode();
        public override string ToString() => ToDouble().ToString("0.#########", System.Globalization.CultureInfo.InvariantCulture);

        private ulong Magnitude => unchecked((ulong)(Bits < 0 ? -Bits : Bits));

        private bool Multiply(Fixed other, out Fixed wrapped)
        {
            unchecked
            {
                ulong a = (ulong)Bits, b = (ulong)other.Bits;
                ulong a1 = a >> 32, a0 = a & LowHalf, b1 = b >> 32, b0 = b & LowHalf;
                ulong cross = a1 * b0 + (a0 * b0 >> 32), middle = a0 * b1 + (cross & LowHalf);
                ulong high = a1 * b1 + (cross >> 32) + (middle >> 32) - (Bits < 0 ? b : 0) - (other.Bits < 0 ? a : 0);
                wrapped = new Fixed((long)(high << 32 | (middle & LowHalf)));
                return (long)high == (int)high;
            }
        }

        private bool Divide(Fixed other, out Fixed wrapped)
        {
            unchecked
            {
                ulong divisor = other.Magnitude;
                wrapped = new Fixed(Bits < 0 ? long.MinValue : long.MaxValue);
                if (divisor == 0) return false;
                ulong result = Magnitude / divisor, rest = Magnitude % divisor;
                bool wholePartFits = result <= LowHalf, negative = (Bits < 0) != (other.Bits < 0);
                for (int step = 0; step < 32; step++)
                {
                    (result, rest) = (result << 1, rest << 1);
                    if (rest >= divisor) (result, rest) = (result | 1, rest - divisor);
                }
                wrapped = new Fixed(negative ? -(long)result : (long)result);
                return wholePartFits && result <= (negative ? 1UL << 63 : long.MaxValue);
            }
        }
    }
}
