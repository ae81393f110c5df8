// Times and curves.
namespace Datac
{
    using System;
    using Datac.Detail;

    /// <summary>
    /// A pack's times as the platform's types. A `time` and a `duration` are a <c>TimeSpan</c>; a `date` and a
    /// `datetime` are a <c>DateTime</c> in UTC. What those cannot hold is clamped.
    /// </summary>
    internal static class Times
    {
        private const long TicksPerMicro = 10;
        public const long MicrosPerDay = TimeSpan.TicksPerDay / TicksPerMicro;

        public static TimeSpan Span(long micros) =>
            new TimeSpan(Math.Clamp(micros, long.MinValue / TicksPerMicro, long.MaxValue / TicksPerMicro) * TicksPerMicro);

        public static long Micros(TimeSpan span) => span.Ticks / TicksPerMicro;

        public static DateTime Instant(long micros) =>
            DateTime.UnixEpoch + Span(Math.Clamp(micros, Micros(DateTime.MinValue), Micros(DateTime.MaxValue)));

        public static long Micros(DateTime instant) => Micros(instant - DateTime.UnixEpoch);

        public static DateTime Day(int days) => Instant(Math.Clamp(days, -4_000_000, 4_000_000) * MicrosPerDay).Date;
    }

    public enum Interpolation
    {
        Linear,
        Constant,
        Cubic,
    }

    /// <summary>Points in order of x. The order of operations is part of the pack format.</summary>
    public readonly struct Curve
    {
        internal const long PointSize = 16;
        private readonly ReadOnlyMemory<byte> _points;

        internal Curve(ReadOnlyMemory<byte> points, byte kind) =>
            (_points, Interpolation) = (points, (Interpolation)(kind <= 2 ? kind : 0));

        public Interpolation Interpolation { get; }
        public int Count => (int)(_points.Length / PointSize);
        public (double X, double Y) this[int index] => (_points.F64(index * PointSize), _points.F64(index * PointSize + 8));

        /// <summary>The curve's value at <paramref name="x"/>. It is level before the first point and after the last.</summary>
        public double At(double x)
        {
            int next = 0, high = Count;
            while (next < high)
            {
                int middle = next + (high - next) / 2;
                (next, high) = this[middle].X <= x ? (middle + 1, high) : (next, middle);
            }
            if (next == 0) return this[0].Y;
            var (from, to) = (this[next - 1], this[next]);
            if (next == Count || Interpolation == Interpolation.Constant) return from.Y;
            double width = to.X - from.X, rise = to.Y - from.Y, t = (x - from.X) / width;
            if (Interpolation == Interpolation.Linear) return from.Y + Product(rise, t);
            double start = Product(Tangent(next - 1), width), end = Product(Tangent(next), width);
            double square = Product(3, rise) - Product(2, start) - end, cube = start + end - Product(2, rise);
            return from.Y + Product(t, start + Product(t, square + Product(t, cube)));
        }

        // A call of its own, so that an ahead-of-time compiler does not fuse it with the sum that follows.
        [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
        private static double Product(double left, double right) => left * right;

        // The harmonic mean of the slopes on either side, which keeps each segment monotone.
        private double Tangent(int index)
        {
            if (index == 0) return Slope(0);
            double before = Slope(index - 1);
            if (index + 1 == Count) return before;
            double after = Slope(index);
            return before * after > 0 ? 2 * before * after / (before + after) : 0;
        }

        private double Slope(int index) => (this[index + 1].Y - this[index].Y) / (this[index + 1].X - this[index].X);
    }
}
