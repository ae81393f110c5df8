// Walks over a table's rows, and over those that a secondary index finds.
namespace Datac
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using System.Runtime.InteropServices;
    using Datac.Detail;

    /// <summary>Which ends of a range are part of it.</summary>
    [Flags]
    public enum Include
    {
        Neither = 0,
        Low = 1,
        High = 2,
        Both = Low | High,
    }

    public struct RowEnumerator<T> : IEnumerator<T>
    {
        private readonly Mount[] _mounts;
        private readonly int _table;
        private readonly Func<Place, T> _read;
        private int _mount;
        private uint _next;

        internal RowEnumerator(BoundTable table, Func<Place, T> read) : this() =>
            (_mounts, _table, _read) = (table.Database.Mounts, table.Ordinal, read);

        public T Current { get; private set; }
        object IEnumerator.Current => Current;

        public bool MoveNext()
        {
            for (; _mount < _mounts.Length; _mount++, _next = 0)
            {
                if (!(_mounts[_mount].Parts[_table].Row(_next++) is Place row)) continue;
                Current = _read(row);
                return true;
            }
            return false;
        }

        public void Reset() => (_mount, _next) = (0, 0);
        public void Dispose() { }
    }

    // For each mount, the next position in its sorted rows and the end. It is inline, so a search makes no garbage.
    [StructLayout(LayoutKind.Sequential, Size = Database.MaxMounts * 2 * sizeof(int))]
    internal struct Pending
    {
        public int First;
    }

    /// <summary>The rows that an index found: each chunk's rows sorted by value, merged as they are read.</summary>
    public struct Found<T> : IEnumerable<T>, IEnumerator<T>
    {
        private Mount[] _mounts;
        private int _table, _index;
        private ReadOnlyMemory<byte> _columns;
        private Func<Place, T> _read;
        private Pending _pending;

        public T Current { get; private set; }
        object IEnumerator.Current => Current;

        private Span<int> Positions => MemoryMarshal.CreateSpan(ref _pending.First, Database.MaxMounts * 2);

        internal static Found<T> Between<TKey>(BoundTable table, int slot, TKey? low, TKey? high, Include include, Func<Place, T> read)
            where TKey : struct, IKey
        {
            var found = new Found<T> { _mounts = table.Database.Mounts, _table = table.Ordinal, _index = table.Database.Slots[slot], _read = read };
            Archived index = table.Entry.List(Layout.TableIndexes, Layout.IndexSize)[found._index];
            found._columns = index.List(Layout.IndexColumns, Layout.ColumnSize).Bytes;
            for (int mount = 0; mount < found._mounts.Length; mount++)
            {
                found.Positions[mount * 2] = low.HasValue ? found.CountBefore(mount, low.Value, (include & Include.Low) == 0) : 0;
                found.Positions[mount * 2 + 1] =
                    high.HasValue ? found.CountBefore(mount, high.Value, (include & Include.High) != 0) : found.Sorted(mount).Length / 4;
            }
            return found;
        }

        public bool MoveNext()
        {
            (Place Row, int Mount)? least = null;
            for (int mount = 0; mount < _mounts.Length; mount++)
            {
                int next = Positions[mount * 2];
                if (next < Positions[mount * 2 + 1] && RowAt(mount, next) is Place row
                    && (!least.HasValue || new RowKey(_columns, row).CompareTo(new RowKey(_columns, least.Value.Row)) < 0))
                {
                    least = (row, mount);
                }
            }
            if (!least.HasValue) return false;
            Positions[least.Value.Mount * 2]++;
            Current = _read(least.Value.Row);
            return true;
        }

        public Found<T> GetEnumerator() => this;
        IEnumerator<T> IEnumerable<T>.GetEnumerator() => this;
        IEnumerator IEnumerable.GetEnumerator() => this;
        void IEnumerator.Reset() => throw new NotSupportedException();
        public void Dispose() { }

        private ReadOnlyMemory<byte> Sorted(int mount) => _mounts[mount].Parts[_table].Indexes[_index].Bytes(0);
        private Place? RowAt(int mount, int position) => _mounts[mount].Parts[_table].Row(Sorted(mount).U32(position * 4L));

        private int CountBefore<TKey>(int mount, TKey value, bool orEqual) where TKey : struct, IKey
        {
            int low = 0, high = Sorted(mount).Length / 4;
            while (low < high)
            {
                int middle = low + (high - low) / 2;
                bool isBefore = RowAt(mount, middle) is Place row && new RowKey(_columns, row).CompareTo(value) < (orEqual ? 1 : 0);
                (low, high) = isBefore ? (middle + 1, high) : (low, middle);
            }
            return low;
        }
    }
}
