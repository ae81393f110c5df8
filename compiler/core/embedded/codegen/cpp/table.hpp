
// Tables of generated rows: iteration, handles and secondary indexes.
namespace datac {

/// Which ends of a range are part of it.
enum class Include { Both, Low, High, Neither };

namespace detail {

template <class Row>
DATAC_INLINE std::optional<Row> typed(const std::optional<Place>& place) {
    return place ? std::optional<Row>(Row(*place)) : std::nullopt;
}

// Gives the rows that `Source::next()` finds. One with no source is the end.
template <class Row, class Source>
class RowIterator : public InputIterator<RowIterator<Row, Source>, Row> {
public:
    RowIterator() = default;
    explicit RowIterator(const Source& source) : source_(source) { advance(); }
    Row operator*() const { return Row(*row_); }
    void advance() { row_ = source_->next(); }
    bool operator==(const RowIterator& other) const { return row_ == other.row_; }

private:
    std::optional<Source> source_;
    std::optional<Place> row_;
};

class AllRows {
public:
    explicit AllRows(const BoundTable& table) : table_(&table) {}

    std::optional<Place> next() {
        while (next_ == part_.size) {
            if (next_mount_ >= table_->database->mount_count()) return std::nullopt;
            part_ = table_->part(next_mount_++);
            next_ = 0;
        }
        return part_.row(next_++);
    }

private:
    const BoundTable* table_;
    Part part_;
    std::size_t next_mount_ = 0, next_ = 0;
};

// Each chunk's row numbers sorted by value, merged as they are read.
class Matches {
public:
    template <class Parts>
    Matches(const BoundTable& table, std::size_t slot, const Parts* low, const Parts* high, Include include)
        : table_(&table), number_(table.database->blank().slot(slot)) {
        const Archived index = table.entry.list(layout::table_indexes, layout::index_size)[number_];
        columns_ = index.list(layout::index_columns, layout::column_size).bytes();
        for (std::size_t mount = 0; mount < table.database->mount_count(); ++mount) {
            const Sorted rows = sorted(mount);
            const auto count_before = [&](const Parts& value, bool or_equal) {
                return partition_point(rows.size(), [&](std::size_t position) {
                    const std::optional<Place> row = rows[position];
                    return row && row->key(columns_).compare(value) < (or_equal ? 1 : 0);
                });
            };
            const bool has_low = include == Include::Both || include == Include::Low;
            const bool has_high = include == Include::Both || include == Include::High;
            next_[mount] = static_cast<std::uint32_t>(low ? count_before(*low, !has_low) : 0);
            end_[mount] = static_cast<std::uint32_t>(high ? count_before(*high, has_high) : rows.size());
        }
    }

    std::optional<Place> next() {
        std::optional<Place> least;
        std::size_t from = 0;
        for (std::size_t mount = 0; mount < table_->database->mount_count(); ++mount) {
            if (next_[mount] >= end_[mount]) continue;
            const std::optional<Place> row = sorted(mount)[next_[mount]];
            if (row && (!least || row->key(columns_).compare(least->key(columns_)) < 0)) {
                least = row;
                from = mount;
            }
        }
        if (least) ++next_[from];
        return least;
    }

private:
    struct Sorted {
        Part part;
        Bytes numbers;

        std::size_t size() const { return numbers.size / 4; }
        std::optional<Place> operator[](std::size_t position) const {
            const std::uint32_t number = numbers.u32(position * 4);
            return number < part.size ? std::optional(part.row(number)) : std::nullopt;
        }
    };

    Sorted sorted(std::size_t mount) const {
        const Part part = table_->part(mount);
        return {part, part.entry.list(layout::part_indexes, layout::list_size)[number_].bytes(0)};
    }

    const BoundTable* table_;
    std::size_t number_;
    Bytes columns_;
    std::uint32_t next_[max_mounts] = {}, end_[max_mounts] = {};
};

}  // namespace detail

/// The rows that an index found.
template <class Row>
class Found {
public:
    explicit Found(const detail::Matches& matches) : matches_(matches) {}
    auto begin() const { return detail::RowIterator<Row, detail::Matches>(matches_); }
    auto end() const { return detail::RowIterator<Row, detail::Matches>(); }
    std::optional<Row> first() const { return detail::typed<Row>(detail::Matches(matches_).next()); }

private:
    detail::Matches matches_;
};

/// What every generated table has. It shows the rows of all mounted chunks.
template <class Row>
class TableOf {
public:
    explicit TableOf(const detail::BoundTable& table) : table_(&table) {}

    std::size_t size() const {
        std::size_t count = 0;
        for (std::size_t mount = 0; mount < table_->database->mount_count(); ++mount)
            count += table_->part(mount).size;
        return count;
    }
    bool empty() const { return size() == 0; }

    /// Every row in source order: those of `base`, then each chunk's as the project declares them.
    auto begin() const { return detail::RowIterator<Row, detail::AllRows>(detail::AllRows(*table_)); }
    auto end() const { return detail::RowIterator<Row, detail::AllRows>(); }

    /// The row at this position. Positions change from build to build.
    std::optional<Row> row(std::size_t position) const { return detail::typed<Row>(table_->row(position)); }

    /// The row that a handle was taken from, in this build or in an earlier one.
    std::optional<Row> resolve(Handle handle) const {
        if (handle.table != table_->entry.u64(detail::layout::named_id)) return std::nullopt;
        const auto is_wanted = [&](const Key& key) { return detail::key_hash(key) == handle.key; };
        return detail::typed<Row>(table_->find_in_chunks(handle.key, 0, is_wanted));
    }

protected:
    template <class... Values>
    DATAC_INLINE std::optional<Row> find_(const Values&... key) const {
        return detail::typed<Row>(table_->find(detail::parts(key...)));
    }

    template <class... Values>
    Found<Row> equal_(std::size_t slot, const Values&... value) const {
        const auto parts = detail::parts(value...);
        return Found<Row>({*table_, slot, &parts, &parts, Include::Both});
    }

    template <class T>
    Found<Row> range_(std::size_t slot, std::optional<T> low, std::optional<T> high, Include include) const {
        const auto from = detail::parts(low ? KeyPart(*low) : KeyPart());
        const auto to = detail::parts(high ? KeyPart(*high) : KeyPart());
        return Found<Row>({*table_, slot, low ? &from : nullptr, high ? &to : nullptr, include});
    }

private:
    friend class Story;
    const detail::BoundTable* table_;
};

}  // namespace datac
