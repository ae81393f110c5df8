
// How each type is read, and the containers that fields give.
namespace datac {
namespace detail {

// `size(place)` is the bytes that one value takes, and `read(place)` reads it. Generated code adds its own
// types; this is for numbers, enums, and the classes that hold one number.
template <class T>
struct Stored {
    static std::size_t size(const Place&) { return sizeof(T); }
    static T read(const Place& place) {
        if constexpr (std::is_same_v<T, bool>) {
            return place.read<std::uint8_t>() != 0;
        } else {
            return place.read<T>();
        }
    }
};

static_assert(sizeof(Fixed) == 8 && sizeof(Time) == 8 && sizeof(Duration) == 8 && sizeof(DateTime) == 8 &&
              sizeof(Date) == 4);

template <std::size_t Size>
struct Sized {
    static std::size_t size(const Place&) { return Size; }
};

template <>
struct Stored<std::string_view> : Sized<8> {
    static std::string_view read(const Place& place) { return place.data.pooled(place.at).view(); }
};

template <>
struct Stored<Tag> : Sized<8> {
    static Tag read(const Place& place) { return Tag(Stored<std::string_view>::read(place)); }
};

template <>
struct Stored<Text> : Sized<24> {
    static Text read(const Place& place) { return {place.data, place.at, place.mount->language}; }
};

template <>
struct Stored<Curve> : Sized<9> {
    static Curve read(const Place& place) {
        const std::uint64_t count = place.data.u32(place.at + 4);
        return {place.data.slice(place.follow().at, count * Curve::point_size),
                place.skip(8).read<std::uint8_t>()};
    }
};

template <>
struct Stored<Condition> : Sized<16> {
    static Condition read(const Place& place) {
        return {Stored<std::string_view>::read(place), place.data.pooled(place.at + 8)};
    }
};

template <class T>
struct Stored<std::optional<T>> {
    static std::size_t size(const Place& place) { return 1 + Stored<T>::size(place); }
    static auto read(const Place& place) {
        return Stored<bool>::read(place) ? std::optional(Stored<T>::read(place.skip(1))) : std::nullopt;
    }
};

template <class K, class V>
struct Stored<std::pair<K, V>> {
    static std::size_t size(const Place& place) { return Stored<K>::size(place) + Stored<V>::size(place); }
    static auto read(const Place& place) {
        return std::pair(Stored<K>::read(place), Stored<V>::read(place.skip(Stored<K>::size(place))));
    }
};

// What a generated row or struct holds.
class Placed {
public:
    explicit Placed(const Place& place) : place_(place) {}

protected:
    Place place_;
};

// What a generated union or choice of rows holds.
class Chosen : public Placed {
public:
    Chosen(std::int32_t number, const Place& place) : Placed(place), number_(number) {}

protected:
    template <class T>
    std::optional<T> case_(std::int32_t number) const {
        return number_ == number ? std::optional<T>(T(place_)) : std::nullopt;
    }

    std::int32_t number_;
};

struct Now {
    template <class T>
    using Type = T;
};

// A type that is made from its place, and that takes eight bytes.
template <class T>
struct StoredView : Sized<8> {
    static T read(const Place& place) { return T(place); }
};

template <class T, std::size_t SizeSlot>
struct StoredStruct : StoredView<T> {
    static std::size_t size(const Place& place) { return place.slot(SizeSlot); }
};

// A reference into the generated tables with these ordinals. `T` is their row, or a choice of rows.
template <class T, std::size_t... Ordinals>
struct StoredReference : Sized<(sizeof...(Ordinals) > 1 ? 5 : 4)> {
    static constexpr std::uint32_t by_key = 0x80000000, no_key = 0xffffffff;

    static std::uint8_t which(const Place& place) {
        return sizeof...(Ordinals) > 1 ? place.skip(4).read<std::uint8_t>() : std::uint8_t{0};
    }

    static const BoundTable* table(const Place& place) {
        constexpr std::size_t ordinals[] = {Ordinals..., 0};
        const std::size_t position = which(place);
        return position + 1 <= sizeof...(Ordinals) ? &place.mount->database->table(ordinals[position])
                                                   : nullptr;
    }

    static std::optional<Place> row(const Place& place) {
        const BoundTable* const target = table(place);
        const auto number = place.read<std::uint32_t>();
        if (!target) return std::nullopt;
        if (number >= by_key) return target->find_stored(key(place));
        const Part rows = target->part(*place.mount);
        return number < rows.size ? std::optional(rows.row(number)) : std::nullopt;
    }

    static Key key(const Place& place) {
        const BoundTable* const target = table(place);
        const auto number = place.read<std::uint32_t>();
        if (!target || number == no_key) return {};
        if (number >= by_key) return {target->key_columns, place.data, number - by_key, true};
        const Part rows = target->part(*place.mount);
        return number < rows.size ? rows.row(number).key(target->key_columns) : Key();
    }

    static T make(std::uint8_t position, const Place& found) {
        if constexpr (sizeof...(Ordinals) > 1) {
            return T(position, found);
        } else {
            return static_cast<void>(position), T(found);
        }
    }

    // datac proves that the row ships with the reference, so only damage leads nowhere.
    static T read(const Place& place) {
        const std::optional<Place> found = row(place);
        return found ? make(which(place), *found) : make(0, place.blank());
    }
};

// The index of the map whose entries start here, if it has one.
inline std::optional<Bytes> map_index(const Place& first) {
    // The parts' data lie in order, so the one that ends where this does is found by halving.
    const ArchivedList parts = first.mount->data.root().list(layout::root_parts, layout::part_size);
    const auto end_of = [](Bytes data) { return reinterpret_cast<std::uintptr_t>(data.start) + data.size; };
    const Archived part = parts[partition_point(parts.size, [&](std::size_t position) {
        return end_of(parts[position].bytes(layout::part_data)) < end_of(first.data);
    })];
    if (part.bytes(layout::part_data).start != first.data.start) return std::nullopt;
    constexpr std::uint64_t size = layout::indexed_map_size;
    const Bytes section = part.section(layout::part_sections, layout::section_map_indexes);
    const Bytes maps = first.data.slice(section.u32(0), section.u32(4) * size);
    const auto is_before = [&](std::size_t position) { return maps.u32(position * size) < first.at; };
    const std::size_t at = partition_point(maps.size / size, is_before) * size;
    if (at == maps.size || maps.u32(at) != first.at) return std::nullopt;
    return first.data.slice(maps.u32(at + 4), std::uint64_t{maps.u32(at + 8)} * 8);
}

// The position of the first of a map's entries that `is_wanted`, or `count`.
template <class Parts, class Test>
std::size_t find_entry(const Place& first, std::size_t count, const Parts& key, Test is_wanted) {
    const auto index = count > layout::largest_unindexed_map ? map_index(first) : std::nullopt;
    std::size_t position = 0;
    if (!index) {
        while (position < count && !is_wanted(position)) ++position;
        return position;
    }
    const std::uint64_t whole = key_hash(key);
    const auto hash = static_cast<std::uint32_t>(whole ^ whole >> 32);
    position =
        partition_point(index->size / 8, [&](std::size_t at) { return index->u32(at * 8 + 4) < hash; });
    for (; position < index->size / 8 && index->u32(position * 8 + 4) == hash; ++position) {
        const std::size_t entry = index->u32(position * 8);
        if (entry < count && is_wanted(entry)) return entry;
    }
    return count;
}

}  // namespace detail

/// Just `T`. Spelled so, it is not compiled until the accessor that names it is called.
template <class Lazy, class T>
using Later = typename Lazy::template Type<T>;

/// A `soft` reference: a key whose row may be in a chunk that is not mounted.
template <class T>
class Soft {
public:
    explicit Soft(const detail::Place& place) : place_(place) {}

    /// The row, if it is mounted.
    std::optional<T> get() const {
        using Reference = detail::Stored<T>;
        const std::optional<detail::Place> row = Reference::row(place_);
        return row ? std::optional(Reference::make(Reference::which(place_), *row)) : std::nullopt;
    }

    /// The key, whether or not its row is mounted.
    Key key() const { return detail::Stored<T>::key(place_); }

private:
    detail::Place place_;
};

/// What a `soft` reference points at when none of its tables ships to this target. It is never found.
struct Unshipped {
    explicit Unshipped(const detail::Place&) {}
};

/// Reads as `T`, which lies elsewhere in the row: the element that a `local` names, or an optional struct.
template <class T>
struct Indirect {};

template <class T>
class List {
public:
    explicit List(const detail::Place& place)
        : first_(place.follow()),
          size_(place.data.u32(place.at + 4)),
          stride_(detail::Stored<T>::size(place)) {
        if (stride_ == 0) stride_ = 1;
        if (!first_.data.holds(first_.at, std::uint64_t{size_} * stride_)) size_ = 0;
    }

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    /// Past the end it gives a value that is zero or empty.
    auto operator[](std::size_t index) const { return detail::Stored<T>::read(place(index)); }
    auto get(std::size_t index) const { return index < size_ ? std::optional((*this)[index]) : std::nullopt; }
    detail::Iterator<List> begin() const { return {*this, 0}; }
    detail::Iterator<List> end() const { return {*this, size_}; }

protected:
    detail::Place place(std::size_t index) const {
        return index < size_ ? first_.skip(index * stride_) : first_.blank();
    }

private:
    detail::Place first_;
    std::size_t size_, stride_;
};

/// A map's entries, as pairs in source order.
template <class K, class V>
class Map : public List<std::pair<K, V>> {
public:
    using List<std::pair<K, V>>::List;

    /// The value for this key, which for a reference is the key of its row. A large map has an index.
    template <class... Values>
    auto find(const Values&... key) const {
        const auto parts = detail::parts(key...);
        const auto is_wanted = [&](std::size_t index) { return has_key(this->place(index), parts); };
        const std::size_t index = detail::find_entry(this->place(0), this->size(), parts, is_wanted);
        return index < this->size() ? std::optional((*this)[index].second) : std::nullopt;
    }

private:
    template <class Parts>
    static bool has_key(const detail::Place& entry, const Parts& parts) {
        if constexpr (std::is_convertible_v<K, KeyPart>) {
            return parts.size() == 1 && parts[0] == KeyPart(detail::Stored<K>::read(entry));
        } else {
            return detail::Stored<K>::key(entry).is(parts);
        }
    }
};

/// A set of the members of `E`. Bit `n` stands for the member numbered `n`.
template <class E>
class Flags {
public:
    constexpr Flags() = default;
    static constexpr Flags from_bits(std::uint64_t bits) { return Flags(bits); }
    constexpr std::uint64_t bits() const { return bits_; }
    constexpr bool empty() const { return bits_ == 0; }
    constexpr bool contains(E member) const {
        const auto bit = static_cast<std::uint32_t>(member);
        return bit < 64 && (bits_ >> bit & 1) != 0;
    }

private:
    explicit constexpr Flags(std::uint64_t bits) : bits_(bits) {}
    std::uint64_t bits_ = 0;
};

namespace detail {

template <>
struct Stored<Unshipped> : StoredReference<Unshipped> {};

template <class T>
struct Stored<Soft<T>> : Stored<T> {
    static Soft<T> read(const Place& place) { return Soft<T>(place); }
};

template <class T>
struct Stored<Indirect<T>> : Sized<4> {
    static T read(const Place& place) { return Stored<T>::read(place.follow()); }
};

template <class T>
struct Stored<List<T>> : StoredView<List<T>> {};

template <class K, class V>
struct Stored<Map<K, V>> : StoredView<Map<K, V>> {};

}  // namespace detail
}  // namespace datac
