// The mounted packs of one build, and the rows that each holds.
namespace Datac.Detail
{
    using System;
    using System.Collections.Generic;
    using System.Runtime.CompilerServices;
    using System.Runtime.InteropServices;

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
        public readonly ReadOnlyMemory<byte> Data, IndexedMaps;
        public readonly ArchivedList Indexes;
        public readonly int Count;
        private readonly ReadOnlyMemory<byte> _keySlots, _aliases;
        private readonly ulong _seed;
        private readonly uint _lookup, _rowMask;
        private readonly long _stride;
        private readonly ArraySegment<byte> _array;

        public Part(Mount mount, ReadOnlyMemory<byte> data)
        {
            (Mount, Slots, Data) = (mount, mount.Database.Slots, data);
            MemoryMarshal.TryGetArray(data, out _array);
        }

        // `Data.Span` would ask at each read what kind of memory it is.
        public ReadOnlySpan<byte> Span
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => _array.Array != null ? new ReadOnlySpan<byte>(_array.Array, _array.Offset, _array.Count) : Data.Span;
        }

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
            ReadOnlyMemory<byte> maps = entry.Section(Layout.PartSections, Layout.SectionMapIndexes);
            IndexedMaps = Data.Cut(maps.U32(0), (long)maps.U32(4) * Layout.IndexedMapSize);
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
            for (var probe = new Probe(this, hash); probe.Next(this, out long at);)
            {
                var found = new RowKey(columns, new Place(this, at));
                if (key.HasValue ? found.Is(key.Value) : KeyPart.Hash(found) == hash) return new Place(this, at);
            }
            return null;
        }

        // The same for a key that is one string, at this offset in a row. It gives where the row starts, or -1.
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public long Find(ulong hash, ReadOnlySpan<byte> key, int offset)
        {
            ReadOnlySpan<byte> data = Span;
            for (var probe = new Probe(this, hash); probe.Next(this, out long at);)
            {
                if (data.Pooled(at + offset).SequenceEqual(key)) return at;
            }
            return -1;
        }

        // The walk over the rows that may have a key.
        private ref struct Probe
        {
            private readonly ReadOnlySpan<byte> _slots;
            private readonly ulong _hash;
            private int _at, _left;

            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            public Probe(Part part, ulong hash)
            {
                unchecked
                {
                    ulong mixed = hash ^ (part._seed * 0x9e3779b97f4a7c15);
                    mixed = (mixed ^ (mixed >> 33)) * 0xff51afd7ed558ccd;
                    mixed = (mixed ^ (mixed >> 33)) * 0xc4ceb9fe1a85ec53;
                    mixed ^= mixed >> 33;
                    _slots = part._keySlots.Span;
                    _hash = part._lookup == Dense ? hash - part._seed : mixed;
                    _at = (int)((mixed >> 32) * (uint)(_slots.Length / 4) >> 32) * 4;
                    // A damaged index with no empty slot still ends.
                    _left = part._lookup == Hashed ? _slots.Length / 4 : part._lookup == Dense ? 1 : 0;
                }
            }

            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            public bool Next(Part part, out long row)
            {
                while (_left-- > 0)
                {
                    ulong number = _hash;
                    if (part._lookup == Hashed)
                    {
                        uint found = _slots.U32(_at);
                        if (found == 0) break;
                        _at = _at + 8 > _slots.Length ? 0 : _at + 4;
                        if (((found ^ unchecked((uint)_hash)) & ~part._rowMask) != 0) continue;
                        number = unchecked((found & part._rowMask) - 1);
                    }
                    if (number >= (ulong)part.Count) continue;
                    row = (long)number * part._stride;
                    return true;
                }
                row = 0;
                return false;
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

        // Where a row has its key, if that is one string. Otherwise -1.
        private readonly int _stringKey;

        internal BoundTable(Database database, Pack pack, int number, int ordinal)
        {
            (Database, Number, Ordinal) = (database, number, ordinal);
            Entry = pack.Root.List(Layout.RootTables, Layout.TableSize)[number];
            KeyColumns = Entry.List(Layout.TableKeyColumns, Layout.ColumnSize).Bytes;
            bool isString = KeyColumns.Length == Layout.ColumnSize && KeyColumns.U16(Layout.ColumnKind) == Layout.KindString;
            _stringKey = isString ? KeyColumns.U16(Layout.ColumnOffset) : -1;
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

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Place? Find(KeyPart key)
        {
            if (!key.IsString || _stringKey < 0) return Find<KeyPart>(key);
            Place row = FindString(key.String);
            return row.IsNowhere ? (Place?)null : row;
        }

        // The commonest kind of key is encoded once, and compared as bytes.
        private Place FindString(StringKey key)
        {
            const int Short = 48;
            Span<byte> room = stackalloc byte[Short];
            ReadOnlySpan<byte> bytes = key.EncodeShort(room);
            if (bytes.IsEmpty) return Find<KeyPart>(new KeyPart(key)) ?? default;
            ulong hash = StringKey.Murmur(bytes, 0);
            foreach (Mount mount in Database.Mounts)
            {
                Part part = mount.Parts[Ordinal];
                long at = part.Find(hash, bytes, _stringKey);
                if (at >= 0) return new Place(part, at);
            }
            return FindRenamed(hash) ?? default;
        }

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
            return FindRenamed(hash);
        }

        private Place? FindRenamed(ulong hash)
        {
            foreach (Mount mount in Database.Mounts)
            {
                if (mount.Parts[Ordinal].Renamed(hash) is Place row) return row;
            }
            return null;
        }
    }
}
