
// Typed ids, and how the usual containers and serializers take them.
namespace datac {

/// Names a row of one table, as a `Handle` does. A default one names none. Its 16 bytes can be saved as they
/// are, and its text, such as `weapons:e088a67957af375d`, is the same in every language.
template <class Row>
class Id {
    using Table = detail::Stored<Row>;
    static constexpr std::size_t digits = 16, name_size = sizeof Table::table_name - 1;

public:
    /// An id's text. It ends in NUL.
    struct Chars {
        char c_str[name_size + digits + 2] = {};
        constexpr std::string_view view() const { return c_str; }
    };

    constexpr Id() = default;
    explicit Id(const Row& row) : Id(row.handle()) {}
    /// A handle of another table names no row.
    explicit constexpr Id(Handle handle) : handle_(handle.table == Table::table_id ? handle : Handle{}) {}
    static constexpr Id from_hash(std::uint64_t key) { return Id(Handle{Table::table_id, key}); }

    constexpr Handle handle() const { return handle_; }
    constexpr bool is_empty() const { return handle_.table == 0; }

    /// That of a default id is empty.
    constexpr Chars text() const {
        Chars chars;
        if (is_empty()) return chars;
        for (std::size_t at = 0; at < name_size; ++at) chars.c_str[at] = Table::table_name[at];
        chars.c_str[name_size] = ':';
        for (std::size_t at = 0; at < digits; ++at) {
            chars.c_str[name_size + digits - at] = "0123456789abcdef"[handle_.key >> 4 * at & 15];
        }
        return chars;
    }

    /// Nothing, unless this table's `text` could have given it.
    static constexpr std::optional<Id> parse(std::string_view text) {
        std::uint64_t key = 0;
        for (std::size_t at = name_size + 1; at < text.size(); ++at) {
            key = key << 4 | (std::string_view("0123456789abcdef").find(text[at]) & 15);
        }
        const Id id = text.empty() ? Id() : from_hash(key);
        return id.text().view() == text ? std::optional<Id>(id) : std::nullopt;
    }

    friend constexpr bool operator==(Id left, Id right) { return !(left < right) && !(right < left); }
    friend constexpr bool operator!=(Id left, Id right) { return !(left == right); }
    friend constexpr bool operator<(Id left, Id right) {
        const Handle a = left.handle_, b = right.handle_;
        return a.table != b.table ? a.table < b.table : a.key < b.key;
    }

    /// For Unreal's `TMap` and `TSet`.
    friend constexpr std::uint32_t GetTypeHash(Id id) {
        return static_cast<std::uint32_t>(id.handle_.key ^ id.handle_.key >> 32);
    }

    template <class Traits>
    friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& stream, Id id) {
        return stream << id.text().c_str;
    }

    /// For cereal and Boost.
    template <class Archive>
    void serialize(Archive& archive, unsigned /*version*/) {
        archive& handle_.table;
        archive& handle_.key;
    }

    /// For nlohmann/json, which gets the text. Other text fails there as a value of the wrong type does.
    template <class Json>
    friend void to_json(Json& json, const Id& id) {
        json = id.text().c_str;
    }
    template <class Json>
    friend void from_json(const Json& json, Id& id) {
        const std::optional<Id> parsed = parse(json.template get_ref<const typename Json::string_t&>());
        id = parsed ? *parsed : from_hash(json.template get<std::uint64_t>());
    }

private:
    Handle handle_;
};

}  // namespace datac

template <class Row>
struct std::hash<datac::Id<Row>> {
    std::size_t operator()(datac::Id<Row> id) const noexcept { return GetTypeHash(id); }
};
