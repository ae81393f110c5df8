
// Keys: what a caller looks a row up by, what a row stores, and their hashes.
namespace datac {
namespace detail {

// MurmurHash64A.
DATAC_INLINE std::uint64_t murmur(Bytes bytes, std::uint64_t seed) {
    constexpr std::uint64_t m = 0xc6a4a7935bd1e995;
    const std::size_t tail = bytes.size % 8;
    std::uint64_t hash = seed ^ (bytes.size * m), word = 0;
    for (std::size_t at = 0; at < bytes.size - tail; at += 8) {
        std::memcpy(&word, bytes.start + at, 8);
        word *= m;
        hash = (hash ^ (word ^ (word >> 47)) * m) * m;
    }
    if (tail != 0) {
        if (bytes.size > 8) {
            word = bytes.u64(bytes.size - 8) >> (64 - 8 * tail);
        } else {
            for (std::size_t at = tail; at-- > 0;) word = word << 8 | bytes.read<std::uint8_t>(at);
        }
        hash = (hash ^ word) * m;
    }
    hash = (hash ^ (hash >> 47)) * m;
    return hash ^ (hash >> 47);
}

struct HasString;

}  // namespace detail

/// One part of a key, or an indexed value. Strings are compared exactly; packs hold keys as UTF-8 in
/// Unicode normal form C.
class KeyPart {
public:
    KeyPart() = default;

    template <class T, std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>, int> = 0>
    KeyPart(T value) {
        if constexpr (std::is_floating_point_v<T>) {
            kind_ = Kind::Real;
            bits_ = detail::reinterpret<std::uint64_t>(static_cast<double>(value));
        } else {
            bits_ = static_cast<std::uint64_t>(static_cast<std::int64_t>(value));
            if (!std::is_unsigned_v<T> && bits_ >> 63 != 0) kind_ = Kind::Negative;
        }
    }
    template <class T, std::enable_if_t<std::is_convertible_v<const T&, std::string_view>, long> = 0>
    KeyPart(const T& value) : kind_(Kind::String), string_(value) {}
    KeyPart(Tag value) : KeyPart(value.view()) {}
    KeyPart(Fixed value) : KeyPart(value.to_bits()) {}
    KeyPart(Time value) : KeyPart(value.as_micros()) {}
    KeyPart(Duration value) : KeyPart(value.as_micros()) {}
    KeyPart(Date value) : KeyPart(value.unix_days()) {}
    KeyPart(DateTime value) : KeyPart(value.unix_micros()) {}

    bool is_string() const { return kind_ == Kind::String; }
    std::string_view as_string() const { return string_; }
    /// An integer, or the number that an enum's member is stored as. Cast it for a `u64`.
    std::int64_t as_int() const { return static_cast<std::int64_t>(bits_); }

    bool operator==(const KeyPart& other) const {
        return kind_ == other.kind_ && (is_string() ? string_ == other.string_ : compare(other) == 0);
    }
    bool operator!=(const KeyPart& other) const { return !(*this == other); }

    int compare(const KeyPart& other) const {
        if (!is_string() && !other.is_string() && (kind_ == Kind::Real || other.kind_ == Kind::Real)) {
            return detail::three_way(as_double(), other.as_double());
        }
        if (kind_ != other.kind_) return detail::three_way(kind_, other.kind_);
        return is_string() ? string_.compare(other.string_) : detail::three_way(bits_, other.bits_);
    }

    DATAC_INLINE std::uint64_t hash(std::uint64_t seed, bool is_alone) const {
        if (is_string()) return detail::murmur({string_.data(), string_.size()}, seed);
        // A lone integer is its own hash, so that a handle can find a row in a table with no index.
        if (is_alone && kind_ != Kind::Real) return bits_;
        return detail::murmur({reinterpret_cast<const char*>(&bits_), sizeof bits_}, seed);
    }

private:
    enum class Kind { Negative, Natural, Real, String };

    double as_double() const {
        return kind_ == Kind::Real ? detail::reinterpret<double>(bits_) : static_cast<double>(as_int());
    }

    Kind kind_ = Kind::Natural;
    std::uint64_t bits_ = 0;
    std::string_view string_;
};

/// A key as a pack holds it, in a row or spelled out by a reference.
class Key {
public:
    static constexpr std::size_t most_parts = 8;

    Key() = default;
    Key(detail::Bytes columns, detail::Bytes data, std::size_t at, bool is_spelled_out)
        : columns_(columns), data_(data), at_(at), is_spelled_out_(is_spelled_out) {}

    /// How many parts it has.
    std::size_t size() const {
        const std::size_t count = columns_.size / detail::layout::column_size;
        return count < most_parts ? count : most_parts;
    }

    DATAC_OUTLINE KeyPart operator[](std::size_t position) const { return part(position); }

    /// Its first part, if that is a string.
    std::string_view as_string() const { return (*this)[0].as_string(); }
    /// Its first part, if that is an integer.
    std::int64_t as_int() const { return (*this)[0].as_int(); }
    detail::Iterator<Key> begin() const { return {*this, 0}; }
    detail::Iterator<Key> end() const { return {*this, size()}; }

    template <class Parts>
    DATAC_INLINE bool is(const Parts& parts) const {
        if (size() != parts.size()) return false;
        for (std::size_t position = 0; position < parts.size(); ++position) {
            if (parts[position] != part(position)) return false;
        }
        return true;
    }

    template <class Parts>
    int compare(const Parts& parts) const {
        for (std::size_t position = 0; position < size() && position < parts.size(); ++position) {
            if (const int order = (*this)[position].compare(parts[position])) return order;
        }
        return 0;
    }

private:
    friend struct detail::HasString;

    DATAC_INLINE KeyPart part(std::size_t position) const {
        // The numbers are the pack format's kinds: string, tag, asset and variable.
        constexpr std::uint64_t strings = 1ull << 13 | 1ull << 30 | 1ull << 31 | 1ull << 34;
        const std::size_t column = position * detail::layout::column_size;
        const auto kind = columns_.read<std::uint16_t>(column + detail::layout::column_kind);
        // A spelled-out integer is widened to 64 bits, so its low bytes read as the narrow type does.
        const std::size_t offset = is_spelled_out_
                                       ? position * 8
                                       : columns_.read<std::uint16_t>(column + detail::layout::column_offset);
        if (kind < 64 && (strings >> kind & 1) != 0) return data_.pooled(at_ + offset).view();
        return number(data_, at_ + offset, kind);
    }

    DATAC_OUTLINE static KeyPart number(detail::Bytes data, std::size_t at, std::uint16_t kind) {
        switch (kind) {
            case 1:
            case 6: return data.read<std::uint8_t>(at);
            case 2: return data.read<std::int8_t>(at);
            case 3: return data.read<std::int16_t>(at);
            case 4:
            case 17:
            case 19: return data.read<std::int32_t>(at);
            case 7: return data.read<std::uint16_t>(at);
            case 8: return data.u32(at);
            case 9: return data.u64(at);
            case 10: return data.read<float>(at);
            case 11: return data.read<double>(at);
            default: return data.read<std::int64_t>(at);
        }
    }

    detail::Bytes columns_, data_;
    std::size_t at_ = 0;
    bool is_spelled_out_ = false;
};

/// Names a row by its table and key, without pointing into a pack. It stays good over reloads, hotfixes and
/// game updates. Its 16 bytes are the same in every language, so it can go in a save file.
struct Handle {
    std::uint64_t table = 0, key = 0;

    bool operator==(const Handle& other) const { return table == other.table && key == other.key; }
    bool operator!=(const Handle& other) const { return !(*this == other); }
};

namespace detail {

template <class... Values>
DATAC_INLINE std::array<KeyPart, sizeof...(Values)> parts(const Values&... values) {
    return {{KeyPart(values)...}};
}

template <class Parts>
struct HasKey {
    const Parts& parts;

    DATAC_INLINE bool operator()(const Key& found) const { return found.is(parts); }
};

// Two stored keys are seldom compared, and it takes much code.
template <>
struct HasKey<Key> {
    const Key& parts;

    DATAC_OUTLINE bool operator()(const Key& found) const { return found.is(parts); }
};

// The same for the commonest kind of key: one string, at this offset in a row.
struct HasString {
    std::size_t offset;
    std::string_view text;

    DATAC_INLINE bool operator()(const Key& found) const {
        const Bytes stored = found.data_.pooled(found.at_ + offset), given{text.data(), text.size()};
        if (stored.size != given.size || given.size < 8 || given.size > 16) return stored.view() == text;
        // Most keys are two words that overlap, which spares a call.
        return ((stored.u64(0) ^ given.u64(0)) | (stored.u64(given.size - 8) ^ given.u64(given.size - 8))) ==
               0;
    }
};

template <class Parts>
DATAC_INLINE std::uint64_t key_hash(const Parts& key) {
    std::uint64_t hash = 0;
    for (std::size_t position = 0; position < key.size(); ++position) {
        hash = key[position].hash(hash, key.size() == 1);
    }
    return hash;
}

}  // namespace detail
}  // namespace datac
