
// The mounted packs of one build, and the rows that each holds.
namespace datac {

/// How many chunks can be mounted at once.
inline constexpr std::size_t max_mounts = 64;

namespace detail {

class Database;

struct Mount {
    const Database* database = nullptr;
    const std::uint16_t* slots = nullptr;
    Pack data, language;
};

// Where a value lies. Two places are equal when they are the same value in the same pack.
struct Place {
    const Mount* mount;
    Bytes data;
    std::size_t at;

    template <class T>
    T read() const {
        return data.read<T>(at);
    }
    Place skip(std::size_t bytes) const { return {mount, data, at + bytes}; }
    // Follows the offset that lies here.
    Place follow() const { return {mount, data, data.u32(at)}; }
    std::uint16_t slot(std::size_t number) const { return mount->slots[number]; }
    Place field(std::size_t number) const { return skip(slot(number)); }

    // A field, or where the pack lacks it the value that `fallback` encodes.
    template <std::size_t Size>
    Place field(std::size_t number, const char (&fallback)[Size]) const {
        return slot(number) == absent ? blank({fallback, Size - 1}) : field(number);
    }

    // Where a damaged reference leads: everything read past `bytes` is zero or empty.
    Place blank(Bytes bytes = {}) const;
    Key key(Bytes columns) const { return {columns, data, at, false}; }
    bool operator==(const Place& other) const {
        return data.size + other.data.size == 0 || (data.start == other.data.start && at == other.at);
    }
};

// The rows that one pack holds for a table.
struct Part {
    const Mount* mount = nullptr;
    Archived entry;
    Bytes data, key_slots;
    std::uint64_t seed = 0;
    std::uint32_t stride = 1, size = 0, lookup = 0, row_mask = 0;

    Part() = default;

    DATAC_OUTLINE Part(const Mount& of, std::size_t table, std::uint32_t row_size)
        : mount(&of),
          entry(of.data.part(table)),
          data(entry.bytes(layout::part_data)),
          key_slots(entry.bytes(layout::part_key_slots)),
          seed(entry.u64(layout::part_key_seed)),
          stride(row_size == 0 ? 1 : row_size),
          size(entry.u32(layout::part_row_count)),
          lookup(entry.u32(layout::part_lookup)),
          row_mask(size) {
        for (int shift = 1; shift < 32; shift *= 2) row_mask |= row_mask >> shift;
        // A count that the data cannot hold is damage, and would make iteration run for ever.
        if (!data.holds(0, std::uint64_t{size} * stride)) size = 0;
    }

    Place row(std::uint64_t number) const { return {mount, data, static_cast<std::size_t>(number) * stride}; }

    // The number of the row with this key, or `size` if there is none.
    template <class Test>
    DATAC_INLINE std::uint32_t find(std::uint64_t hash, Bytes columns, Test is_wanted) const {
        constexpr std::uint32_t hashed = 1, dense = 2;
        if (lookup == dense && hash - seed < size && is_wanted(row(hash - seed).key(columns))) {
            return static_cast<std::uint32_t>(hash - seed);
        }
        if (lookup != hashed) return size;
        std::uint64_t mixed = hash ^ seed * 0x9e3779b97f4a7c15;
        mixed = (mixed ^ (mixed >> 33)) * 0xff51afd7ed558ccd;
        mixed = (mixed ^ (mixed >> 33)) * 0xc4ceb9fe1a85ec53;
        mixed ^= mixed >> 33;
        const std::size_t count = key_slots.size / 4;
        auto slot = static_cast<std::size_t>((mixed >> 32) * count >> 32);
        // A damaged index with no empty slot still ends.
        for (std::size_t left = count; left > 0; --left, slot = slot + 1 == count ? 0 : slot + 1) {
            const std::uint32_t found = key_slots.u32(slot * 4), number = (found & row_mask) - 1;
            if (found == 0) break;
            const bool tag_matches = ((found ^ static_cast<std::uint32_t>(mixed)) & ~row_mask) == 0;
            if (tag_matches && number < size && is_wanted(row(number).key(columns))) return number;
        }
        return size;
    }
};

// The number of the row that once had a key with this hash, or the part's size.
inline std::uint32_t renamed_row(const Part& part, std::uint64_t hash) {
    const Bytes aliases = part.entry.section(layout::part_sections, layout::section_aliases);
    const std::size_t count = aliases.size / layout::alias_size;
    const auto is_before = [&](std::size_t position) {
        return aliases.u64(position * layout::alias_size) < hash;
    };
    const std::size_t position = partition_point(count, is_before), at = position * layout::alias_size;
    return position < count && aliases.u64(at) == hash ? aliases.u32(at + 8) : part.size;
}

// A generated table, as the mounted build describes it.
struct BoundTable {
    const Database* database = nullptr;
    Archived entry;
    std::size_t number = 0;
    Bytes key_columns;
    // Worked out once, since most lookups end in `base`.
    Part base;
    // Where a row has its key, if that is one string.
    std::uint16_t string_key = absent;

    Part part(const Mount& mount) const {
        return &mount == base.mount ? base : Part(mount, number, base.stride);
    }
    Part part(std::size_t position) const;

    template <class Test>
    std::optional<Place> find_in_chunks(std::uint64_t hash, std::size_t first, Test is_wanted) const;

    std::optional<Place> find_renamed(std::uint64_t hash) const;

    // The row that a reference spells out the key of.
    DATAC_OUTLINE std::optional<Place> find_stored(const Key& key) const {
        return find_in_chunks(key_hash(key), 0, HasKey<Key>{key});
    }

    template <class Parts>
    DATAC_INLINE std::optional<Place> find(const Parts& key) const {
        const std::uint64_t hash = key_hash(key);
        if (key.size() != 1 || !key[0].is_string()) {
            const std::uint32_t row = base.find(hash, key_columns, HasKey<Parts>{key});
            return row < base.size ? base.row(row) : find_from(1, hash, key);
        }
        const std::string_view text = key[0].as_string();
        const bool is_plain = string_key != absent;
        const std::uint32_t row = is_plain ? base.find(hash, {}, HasString{string_key, text}) : base.size;
        return row < base.size ? base.row(row) : find_from(is_plain, hash, parts(text));
    }

    template <class Parts>
    DATAC_OUTLINE std::optional<Place> find_from(std::size_t chunk, std::uint64_t hash, Parts key) const {
        return find_in_chunks(hash, chunk, HasKey<Parts>{key});
    }

    std::optional<Place> row(std::size_t position) const;
    Handle handle(Place row) const {
        if (key_columns.size == 0) return {};
        return {entry.u64(layout::named_id), key_hash(row.key(key_columns))};
    }
};

// Rows point at their mount, so mounts stay where they are and `order_` lists them.
class Database {
public:
    Database(std::uint16_t* slots, BoundTable* tables, std::size_t table_count)
        : slots_(slots), tables_(tables), table_count_(table_count), nowhere_{this, slots, {}, {}} {}
    Database(const Database&) = delete;
    Database& operator=(const Database&) = delete;

    void close() {
        for (; count_ > 0; --count_) mounts_[order_[count_ - 1]] = nowhere_;
        for (std::size_t ordinal = 0; ordinal < table_count_; ++ordinal)
            tables_[ordinal] = {this, {}, 0, {}, {}};
    }

    Error open(const void* bytes, std::size_t size, const Expect* expected, std::size_t slot_count) {
        close();
        Pack base;
        if (const Error error = base.open(bytes, size)) return error;
        if (base.chunk() != "base" || !base.locale().empty()) return {ErrorCode::NotBase};
        insert(base, 0);
        Binder binder(base);
        BoundTable* table = tables_;
        for (std::size_t slot = 0; slot < slot_count; ++slot) {
            if (const Error error = binder.bind(expected[slot], slots_[slot])) return close(), error;
            if (expected[slot].what != What::Table) continue;
            const Archived entry = base.root().list(layout::root_tables, layout::table_size)[slots_[slot]];
            *table = {this, entry, slots_[slot],
                      entry.list(layout::table_key_columns, layout::column_size).bytes(),
                      Part(mounted(0), slots_[slot], entry.u32(layout::table_row_size))};
            const Bytes columns = table->key_columns;
            if (columns.size == layout::column_size &&
                columns.read<std::uint16_t>(layout::column_kind) == layout::kind_string) {
                table->string_key = columns.read<std::uint16_t>(layout::column_offset);
            }
            ++table;
        }
        return {};
    }

    Error mount(const void* bytes, std::size_t size) {
        Pack pack;
        if (const Error error = pack.open(bytes, size)) return error;
        if (count_ == 0) return {ErrorCode::NotBase};
        const Pack base = mounted(0).data;
        if (pack.project() != base.project()) return {ErrorCode::Mismatched};
        const std::size_t position = position_of(pack.chunk());
        if (!pack.locale().empty()) {
            if (position == count_) return {ErrorCode::NotMounted};
            mounts_[order_[position]].language = pack;
            return {};
        }
        if (pack.root().u64(layout::root_schema_id) != base.root().u64(layout::root_schema_id)) {
            return {ErrorCode::Mismatched};
        }
        if (position < count_) return {ErrorCode::AlreadyMounted};
        const auto is_lacking = [&](std::string_view chunk) {
            lacking_[chunk.copy(lacking_, sizeof lacking_ - 1)] = 0;
            return !is_mounted(chunk);
        };
        if (needs_any(pack, is_lacking)) return {ErrorCode::NeedsChunk, lacking_};
        if (count_ == max_mounts) return {ErrorCode::TooManyMounts};
        const auto rank = [](const Pack& of) { return of.root().u32(layout::root_chunk_order); };
        std::size_t place = 1;
        while (place < count_ && rank(mounted(place).data) <= rank(pack)) ++place;
        insert(pack, place);
        return {};
    }

    Error unmount(std::string_view chunk) {
        const std::size_t position = position_of(chunk);
        if (position == count_) return {ErrorCode::NotMounted};
        for (std::size_t other = 0; other < count_; ++other) {
            const auto is_chunk = [&](std::string_view needed) { return needed == chunk; };
            if (position == 0 || needs_any(mounted(other).data, is_chunk)) return {ErrorCode::StillNeeded};
        }
        mounts_[order_[position]] = nowhere_;
        std::memmove(order_ + position, order_ + position + 1, --count_ - position);
        return {};
    }

    void unmount_languages() {
        for (Mount& each : mounts_) each.language = {};
    }

    bool is_mounted(std::string_view chunk) const { return position_of(chunk) < count_; }
    std::size_t mount_count() const { return count_; }
    const Mount& mounted(std::size_t position) const {
        return position < count_ ? mounts_[order_[position]] : nowhere_;
    }
    const BoundTable& table(std::size_t ordinal) const { return tables_[ordinal]; }
    Place blank(Bytes bytes = {}) const { return {&nowhere_, bytes, 0}; }

private:
    template <class Test>
    static bool needs_any(const Pack& pack, Test test) {
        const ArchivedList needs = pack.root().list(layout::root_needs, layout::list_size);
        for (std::size_t position = 0; position < needs.size; ++position) {
            if (test(needs[position].bytes(0).view())) return true;
        }
        return false;
    }

    std::size_t position_of(std::string_view chunk) const {
        std::size_t position = 0;
        while (position < count_ && mounted(position).data.chunk() != chunk) ++position;
        return position;
    }

    void insert(const Pack& pack, std::size_t position) {
        std::uint8_t vacant = 0;
        while (mounts_[vacant].data.root().archive.size != 0) ++vacant;
        mounts_[vacant] = {this, slots_, pack, {}};
        std::memmove(order_ + position + 1, order_ + position, count_++ - position);
        order_[position] = vacant;
    }

    std::uint16_t* slots_;
    BoundTable* tables_;
    std::size_t table_count_, count_ = 0;
    Mount nowhere_, mounts_[max_mounts];
    // In the order that the project declares its chunks, whatever order they were mounted in.
    std::uint8_t order_[max_mounts] = {};
    // The name of a chunk that is needed, with the final NUL that a pack does not give it.
    char lacking_[128] = {};
};

inline Place Place::blank(Bytes bytes) const { return mount->database->blank(bytes); }

DATAC_OUTLINE inline Part BoundTable::part(std::size_t position) const {
    return part(database->mounted(position));
}

template <class Test>
std::optional<Place> BoundTable::find_in_chunks(std::uint64_t hash, std::size_t first, Test is_wanted) const {
    for (std::size_t position = first; position < database->mount_count(); ++position) {
        const Part rows = part(position);
        const std::uint32_t found = rows.find(hash, key_columns, is_wanted);
        if (found < rows.size) return rows.row(found);
    }
    return find_renamed(hash);
}

DATAC_OUTLINE inline std::optional<Place> BoundTable::find_renamed(std::uint64_t hash) const {
    for (std::size_t position = 0; position < database->mount_count(); ++position) {
        const Part rows = part(position);
        const std::uint32_t found = renamed_row(rows, hash);
        if (found < rows.size) return rows.row(found);
    }
    return std::nullopt;
}

inline std::optional<Place> BoundTable::row(std::size_t position) const {
    for (std::size_t mount = 0; mount < database->mount_count(); ++mount) {
        const Part rows = part(mount);
        if (position < rows.size) return rows.row(position);
        position -= rows.size;
    }
    return std::nullopt;
}

}  // namespace detail

/// What every generated `Data` has. Rows point into it, so it can be neither copied nor moved.
template <std::size_t Slots, std::size_t Tables>
class DataOf {
public:
    /// Mounts a chunk's data pack after those that it needs, or a language pack on its chunk. The bytes must
    /// stay as they are until the chunk is unmounted.
    Error mount(const void* pack, std::size_t size) { return mounted_.mount(pack, size); }
    /// Unmounts a chunk and its language pack. Rows of other chunks stay good.
    Error unmount(std::string_view chunk) { return mounted_.unmount(chunk); }
    /// Unmounts every language pack, so that text reads in the source language.
    void unmount_languages() { mounted_.unmount_languages(); }
    bool is_mounted(std::string_view chunk) const { return mounted_.is_mounted(chunk); }

    // Where an empty row lies.
    static detail::Place nowhere_() {
        static const DataOf closed;
        return closed.mounted_.blank();
    }

protected:
    DataOf() { mounted_.close(); }

    std::uint16_t slots_[Slots + 1] = {};
    detail::BoundTable tables_[Tables + 1];
    detail::Database mounted_{slots_, tables_, Tables};
};

}  // namespace datac
