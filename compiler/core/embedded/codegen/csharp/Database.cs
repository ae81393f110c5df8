// The mounted packs of one build, and the rows that each holds.
namespace Datac.Detail
{
    using System;
    using System.Collections.Generic;

    internal sealed class Mount
    {
        public readonly Database Database;
        public readonly Pack Data;
        public readonly Part[] Parts;
        public Pack Language;

        public Mount(Database database, Pack data)
        {
            (Database, Data) = (database, data);
            Parts = Array.ConvertAll(database.Tables, table => new Part(this, data.Part(table.Number), table.RowSize));
        }

        public uint Rank => Data.Root.U32(Layout.RootChunkOrder);
    }

    // The rows that one pack holds for a table.
    internal sealed class Part
    {
        private const uint Hashed = 1, Dense = 2;

        public readonly Mount Mount;
        public readonly ushort[] Slots;
        public readonly ReadOnlyMemory<byte> Data;
        public readonly ArchivedList Indexes;
        public readonly int Count;
        private readonly ReadOnlyMemory<byte> _keySlots, _aliases;
        private readonly ulong _seed;
        private readonly uint _lookup, _rowMask;
        private readonly long _stride;

        public Part(Mount mount, ReadOnlyMemory<byte> data) => (Mount, Slots, Data) = (mount, mount.Database.Slots, data);

        public Part(Mount mount, Archived entry, uint rowSize) : this(mount, entry.Bytes(Layout.PartData))
        {
            uint count = _rowMask = entry.U32(Layout.PartRowCount);
            for (int shift = 1; shift < 32; shift *= 2) _rowMask |= _rowMask >> shift;
            _stride = Math.Max(rowSize, 1);
            // A count that the data cannot hold is damage, and would make iteration run for ever.
            Count = count <= Data.Length / _stride ? (int)count : 0;
            Indexes = entry.List(Layout.PartIndexes, Layout.ListSize);
            _keySlots = entry.Bytes(Layout.PartKeySlots);
            _aliases = entry.Section(Layout.PartSections, Layout.SectionAliases);
            _seed = entry.U64(Layout.PartKeySeed);
            _lookup = entry.U32(Layout.PartLookup);
        }

        public Place? Row(ulong number) => number < (ulong)Count ? new Place(this, (long)number * _stride) : (Place?)null;

        // The row that once had a key with this hash.
        public Place? Renamed(ulong hash)
        {
            long count = _aliases.Length / Layout.AliasSize, low = 0, high = count;
            while (low < high)
            {
                long middle = low + (high - low) / 2;
                (low, high) = _aliases.U64(middle * Layout.AliasSize) < hash ? (middle + 1, high) : (low, middle);
            }
            return low < count && _aliases.U64(low * Layout.AliasSize) == hash ? Row(_aliases.U32(low * Layout.AliasSize + 8)) : null;
        }

        // With no key, it finds the row whose key has this hash.
        public Place? Find<TKey>(ulong hash, TKey? key, ReadOnlyMemory<byte> columns) where TKey : struct, IKey
        {
            Place? Wanted(ulong number)
            {
                if (!(Row(number) is Place row)) return null;
                var found = new RowKey(columns, row);
                return (key.HasValue ? found.Is(key.Value) : KeyPart.Hash(found) == hash) ? row : (Place?)null;
            }

            unchecked
            {
                if (_lookup != Hashed) return _lookup == Dense ? Wanted(hash - _seed) : null;
                ulong mixed = hash ^ (_seed * 0x9e3779b97f4a7c15);
                mixed = (mixed ^ (mixed >> 33)) * 0xff51afd7ed558ccd;
                mixed = (mixed ^ (mixed >> 33)) * 0xc4ceb9fe1a85ec53;
                mixed ^= mixed >> 33;
                long count = _keySlots.Length / 4, slot = (long)((mixed >> 32) * (ulong)count >> 32);
                // A damaged index with no empty slot still ends.
                for (long left = count; left > 0; left--, slot = slot + 1 == count ? 0 : slot + 1)
                {
                    uint found = _keySlots.U32(slot * 4);
                    if (found == 0) break;
                    if (((found ^ (uint)mixed) & ~_rowMask) == 0 && Wanted((found & _rowMask) - 1) is Place row) return row;
                }
                return null;
            }
        }
    }

    public sealed class Database
    {
        internal const int MaxMounts = 64;

        internal readonly ushort[] Slots;
        internal readonly Part Blank;
        private readonly Part[] _fallbacks;

        // In the order that the project declares its chunks. It is replaced, never changed, so a walk keeps its own.
        internal Mount[] Mounts;

        public Database(ReadOnlyMemory<byte> bytes, Expect[] expected)
        {
            var pack = new Pack(bytes);
            if (pack.Chunk != "base" || !pack.Locale.IsEmpty) throw new PackException(PackError.NotBase);
            Slots = Array.ConvertAll(expected, new Binder(pack).Bind);
            var tables = new List<BoundTable>();
            for (int slot = 0; slot < Slots.Length; slot++)
            {
                if (expected[slot].What == What.Table) tables.Add(new BoundTable(this, pack, Slots[slot], tables.Count));
            }
            Tables = tables.ToArray();
            Mounts = new[] { new Mount(this, pack) };
            Blank = new Part(new Mount(this, default), default(ReadOnlyMemory<byte>));
            _fallbacks = new Part[Slots.Length];
        }

        public BoundTable[] Tables { get; }

        public void Mount(ReadOnlyMemory<byte> bytes)
        {
            Pack pack = new Pack(bytes), first = Mounts[0].Data;
            if (pack.Project != first.Project) throw new PackException(PackError.Mismatched);
            if (!pack.Locale.IsEmpty)
            {
                (Find(pack.Chunk) ?? throw new PackException(PackError.NotMounted)).Language = pack;
                return;
            }
            if (pack.Root.U64(Layout.RootSchemaId) != first.Root.U64(Layout.RootSchemaId)) throw new PackException(PackError.Mismatched);
            if (IsMounted(pack.Chunk)) throw new PackException(PackError.AlreadyMounted);
            var mount = new Mount(this, pack);
            foreach (Utf8 needed in mount.Data.Needs())
            {
                if (!IsMounted(needed)) throw new PackException(PackError.NeedsChunk, needed.ToString());
            }
            if (Mounts.Length == MaxMounts) throw new PackException(PackError.TooManyMounts);
            int position = 1;
            while (position < Mounts.Length && Mounts[position].Rank <= mount.Rank) position++;
            var mounts = new List<Mount>(Mounts);
            mounts.Insert(position, mount);
            Mounts = mounts.ToArray();
        }

        public void Unmount(string chunk)
        {
            Mount leaving = Find(chunk) ?? throw new PackException(PackError.NotMounted);
            if (leaving == Mounts[0]) throw new PackException(PackError.StillNeeded);
            foreach (Mount mount in Mounts)
            {
                foreach (Utf8 needed in mount.Data.Needs())
                {
                    if (needed == chunk) throw new PackException(PackError.StillNeeded);
                }
            }
            Mounts = Array.FindAll(Mounts, mount => mount != leaving);
        }

        public void UnmountLanguages()
        {
            foreach (Mount mount in Mounts) mount.Language = default;
        }

        public bool IsMounted(StringKey chunk) => Find(chunk) != null;

        // Each character of `encoded` is a byte.
        internal Part Fallback(int slot, string encoded)
        {
            if (_fallbacks[slot] != null) return _fallbacks[slot];
            byte[] bytes = Array.ConvertAll(encoded.ToCharArray(), character => (byte)character);
            return _fallbacks[slot] = new Part(Blank.Mount, bytes);
        }

        private Mount Find(StringKey chunk)
        {
            foreach (Mount mount in Mounts)
            {
                if (mount.Data.Chunk == chunk) return mount;
            }
            return null;
        }
    }

    // A generated table, as the mounted build describes it.
    public sealed class BoundTable
    {
        internal readonly Database Database;
        internal readonly Archived Entry;
        internal readonly int Number, Ordinal;
        internal readonly ReadOnlyMemory<byte> KeyColumns;

        internal BoundTable(Database database, Pack pack, int number, int ordinal)
        {
            (Database, Number, Ordinal) = (database, number, ordinal);
            Entry = pack.Root.List(Layout.RootTables, Layout.TableSize)[number];
            KeyColumns = Entry.List(Layout.TableKeyColumns, Layout.ColumnSize).Bytes;
        }

        internal uint RowSize => Entry.U32(Layout.TableRowSize);
        internal ulong Id => Entry.U64(Layout.NamedId);

        public int Count
        {
            get
            {
                long count = 0;
                foreach (Mount mount in Database.Mounts) count += mount.Parts[Ordinal].Count;
                return (int)Math.Min(count, int.MaxValue);
            }
        }

        public Place Single => Row(0) ?? new Place(Database.Blank, 0);

        public Place? Row(int position)
        {
            foreach (Mount mount in Database.Mounts)
            {
                Part part = mount.Parts[Ordinal];
                if (position < part.Count) return position < 0 ? null : part.Row((ulong)position);
                position -= part.Count;
            }
            return null;
        }

        public Place? Find<TKey>(TKey key) where TKey : struct, IKey => Find<TKey>(KeyPart.Hash(key), key);

        public Place? Resolve(Handle handle) => handle.Table == Id ? Find<KeyPart>(handle.Key, null) : null;

        public RowEnumerator<T> Rows<T>(Func<Place, T> read) => new RowEnumerator<T>(this, read);

        public Found<T> Equal<T, TKey>(int slot, TKey value, Func<Place, T> read) where TKey : struct, IKey =>
            Found<T>.Between<TKey>(this, slot, value, value, Include.Both, read);

        public Found<T> Range<T>(int slot, KeyPart? low, KeyPart? high, Include include, Func<Place, T> read) =>
            Found<T>.Between(this, slot, low, high, include, read);

        private Place? Find<TKey>(ulong hash, TKey? key) where TKey : struct, IKey
        {
            foreach (Mount mount in Database.Mounts)
            {
                if (mount.Parts[Ordinal].Find(hash, key, KeyColumns) is Place row) return row;
            }
            foreach (Mount mount in Database.Mounts)
            {
                if (mount.Parts[Ordinal].Renamed(hash) is Place row) return row;
            }
            return null;
        }
    }
}
