
// Matches what generated code expects against a pack's schema, once, so that reads are plain offsets.
namespace datac::detail {

// The slot of something that the pack lacks.
inline constexpr std::uint16_t absent = 0xffff;

enum class What { Table, SingleRow, KeyField, Index, Struct, Field, OptionalField, Choice, Member };

// Each fills one slot. A member applies to the table, struct or enum before it.
struct Expect {
    What what;
    const char* name;
    std::uint64_t id, wanted;
};

// Finds entries by id. It looks first just after its last find, as both sides mostly share an order.
struct Finder {
    ArchivedList entries;
    std::size_t next = 0;

    DATAC_OUTLINE std::optional<Archived> find(std::uint64_t id) {
        for (std::size_t step = 0; step < entries.size; ++step) {
            const std::size_t position =
                next + step < entries.size ? next + step : next + step - entries.size;
            if (entries[position].u64(layout::named_id) != id) continue;
            next = position + 1;
            return entries[position];
        }
        return std::nullopt;
    }
};

class Binder {
public:
    explicit Binder(Pack base)
        : base_(base),
          tables_{base.root().list(layout::root_tables, layout::table_size)},
          structs_{base.root().list(layout::root_structs, layout::struct_size)},
          choices_{base.root().list(layout::root_choices, layout::choice_size)} {}

    Error bind(const Expect& expect, std::uint16_t& slot) {
        const std::optional<Found> found = find(expect);
        slot = found ? static_cast<std::uint16_t>(found->slot) : absent;
        if (found && (found->actual != expect.wanted || found->slot >= absent)) {
            return {ErrorCode::Changed, expect.name};
        }
        const bool is_required = expect.what == What::Table || expect.what == What::Index ||
                                 (expect.what == What::Field && owner_);
        return !found && is_required ? Error{ErrorCode::Missing, expect.name} : Error{};
    }

private:
    struct Found {
        std::size_t slot;
        std::uint64_t actual;
    };

    std::optional<Found> find(const Expect& expect) {
        switch (expect.what) {
            case What::Table:
                owner_ = tables_.find(expect.id);
                if (!owner_) break;
                members_ = {structs_.entries[owner_->u32(layout::table_row_struct)].list(
                    layout::struct_fields, layout::field_size)};
                return Found{tables_.next - 1, owned(layout::table_key_fields, 4).size};
            case What::SingleRow: return Found{0, base_.part(tables_.next - 1).u32(layout::part_row_count)};
            case What::KeyField:
                return Found{
                    0, position_of_field(owned(layout::table_key_fields, 4), expect.id).value_or(absent)};
            case What::Index:
                if (const auto number =
                        position_of_field(owned(layout::table_indexes, layout::index_size), expect.id)) {
                    return Found{*number, 0};
                }
                break;
            case What::Struct:
                owner_ = structs_.find(expect.id);
                members_ = {owned(layout::struct_fields, layout::field_size)};
                if (owner_) return Found{owner_->u32(layout::struct_value_size), 0};
                break;
            case What::Choice:
                owner_ = choices_.find(expect.id);
                members_ = {owned(layout::choice_members, layout::member_size)};
                break;
            case What::Field:
            case What::OptionalField:
                if (const auto field = members_.find(expect.id)) {
                    return Found{field->u32(layout::field_offset), field->u64(layout::field_type_id)};
                }
                break;
            case What::Member:
                if (const auto member = members_.find(expect.id)) {
                    const std::size_t variant = member->u32(layout::member_struct);
                    if (variant >= structs_.entries.size) return Found{0, member->u32(layout::member_value)};
                    return Found{0, structs_.entries[variant].u64(layout::named_id)};
                }
                break;
        }
        return std::nullopt;
    }

    ArchivedList owned(std::size_t field, std::size_t stride) const {
        return owner_ ? owner_->list(field, stride) : ArchivedList{};
    }

    // Each entry starts with the number of one of the row's fields.
    DATAC_OUTLINE std::optional<std::size_t> position_of_field(const ArchivedList& entries,
                                                               std::uint64_t id) const {
        for (std::size_t position = 0; position < entries.size; ++position) {
            const std::size_t field = entries[position].u32(layout::index_field);
            if (members_.entries[field].u64(layout::named_id) == id) return position;
        }
        return std::nullopt;
    }

    Pack base_;
    Finder tables_, structs_, choices_, members_;
    std::optional<Archived> owner_;
};

}  // namespace datac::detail
