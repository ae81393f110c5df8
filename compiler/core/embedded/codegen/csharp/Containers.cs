// Lists, maps and soft references. Their enumerators are structs, so `foreach` makes no garbage.
namespace Datac
{
    using System;
    using System.Collections;
    using System.Collections.Generic;
    using Datac.Detail;

    public readonly struct PackList<T> : IReadOnlyList<T>
    {
        private readonly Elements _elements;
        private readonly Func<Place, T> _read;

        internal PackList(Elements elements, Func<Place, T> read) => (_elements, _read) = (elements, read);

        public int Count => _elements.Count;
        public T this[int index] => _read(_elements[index]);

        public ListEnumerator<PackList<T>, T> GetEnumerator() => new ListEnumerator<PackList<T>, T>(this);
        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }

    /// <summary>A map's entries, in source order. A large map has an index for searches.</summary>
    public readonly struct PackMap<TKey, TValue> : IReadOnlyList<KeyValuePair<TKey, TValue>>
    {
        private readonly Elements _entries;
        private readonly long _keySize;
        private readonly Func<Place, TKey> _readKey;
        private readonly Func<Place, TValue> _readValue;
        private readonly Func<Place, KeyPart> _part;
        private readonly Func<Place, Link> _link;

        internal PackMap(
            Elements entries, long keySize, Func<Place, TKey> readKey, Func<Place, TValue> readValue,
            Func<Place, KeyPart> part, Func<Place, Link> link) =>
            (_entries, _keySize, _readKey, _readValue, _part, _link) = (entries, keySize, readKey, readValue, part, link);

        public int Count => _entries.Count;

        public KeyValuePair<TKey, TValue> this[int index] =>
            new KeyValuePair<TKey, TValue>(_readKey(_entries[index]), _readValue(_entries[index].Skip(_keySize)));

        /// <summary>Finds the value for a string, an integer, an enum's member cast to <c>int</c>, or a row's key.</summary>
        public bool TryFind(KeyPart key, out TValue value) => TryFind<KeyPart>(key, out value);

        /// <summary>Finds the value for a row's key, which may have several parts.</summary>
        public bool TryFind<TParts>(TParts key, out TValue value) where TParts : struct, IKey
        {
            // With an index, only the entries whose keys have the same hash are tried.
            ReadOnlyMemory<byte>? indexed = Count > Layout.LargestUnindexedMap ? _entries[0].MapIndex() : null;
            ReadOnlyMemory<byte> index = indexed ?? default;
            ulong whole = indexed.HasValue ? KeyPart.Hash(key) : 0, hash = unchecked((uint)(whole ^ (whole >> 32)));
            long end = indexed.HasValue ? index.CountBelow(8, 4, hash + 1) : Count;
            for (long position = index.CountBelow(8, 4, hash); position < end; position++)
            {
                long number = indexed.HasValue ? index.U32(position * 8) : position;
                if (number >= Count) break;
                Place entry = _entries[(int)number];
                if (_link != null ? _link(entry).Key.Is(key) : key.Count == 1 && _part(entry).Is(key[0]))
                {
                    value = _readValue(entry.Skip(_keySize));
                    return true;
                }
            }
            value = default;
            return false;
        }

        public ListEnumerator<PackMap<TKey, TValue>, KeyValuePair<TKey, TValue>> GetEnumerator() =>
            new ListEnumerator<PackMap<TKey, TValue>, KeyValuePair<TKey, TValue>>(this);

        IEnumerator<KeyValuePair<TKey, TValue>> IEnumerable<KeyValuePair<TKey, TValue>>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
    }

    public struct ListEnumerator<TList, T> : IEnumerator<T> where TList : struct, IReadOnlyList<T>
    {
        private TList _list;
        private int _index;

        internal ListEnumerator(TList list) => (_list, _index) = (list, -1);

        public T Current => _list[_index];
        object IEnumerator.Current => Current;
        public bool MoveNext() => ++_index < _list.Count;
        public void Reset() => _index = -1;
        public void Dispose() { }
    }

    /// <summary>A `soft` reference: a key whose row may be in a chunk that is not mounted.</summary>
    public readonly struct Soft<T> where T : struct
    {
        private readonly Link _link;
        private readonly Func<int, Place, T> _read;

        internal Soft(Link link, Func<int, Place, T> read) => (_link, _read) = (link, read);

        /// <summary>The key, whether or not its row is mounted.</summary>
        public RowKey Key => _link.Key;

        /// <summary>The row, if it is mounted.</summary>
        public T? Get() => _link.Found is Place row ? _read(_link.Which, row) : (T?)null;

        public override string ToString() => Key.ToString();
    }

    /// <summary>What a `soft` reference points at when none of its tables ships to this target. It is never found.</summary>
    public readonly struct Unshipped { }
}
