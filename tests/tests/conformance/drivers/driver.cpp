// The conformance driver for generated C++. `../mod.rs` describes its commands and its output.

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <vector>

// What a game on Windows or Unreal has defined by the time it includes the header.
#include "engine_macros.h"
// The header comes after them.
#include "data.hpp"

using namespace game;

static std::size_t allocations = 0;

void* operator new(std::size_t size) { return ++allocations, std::malloc(size); }
void operator delete(void* pointer) noexcept { std::free(pointer); }
void operator delete(void* pointer, std::size_t) noexcept { std::free(pointer); }

// Prints, or with a digest only hashes.
struct Out {
    std::optional<std::uint32_t> digest;
    int depth = 0;

    void text(std::string_view bytes) {
        for (const char byte : bytes) {
            if (digest) {
                digest = *digest * 31 + static_cast<unsigned char>(byte);
            } else {
                std::putchar(byte);
            }
        }
    }

    void word(std::string_view bytes) { text(" "), text(bytes); }

    template <class T>
    void formatted(const char* format, T value) {
        char buffer[32];
        std::snprintf(buffer, sizeof buffer, format, value);
        word(buffer);
    }

    template <class... Values>
    void line(std::string_view label, const Values&... values) {
        text(label), (put(values), ...), text("\n");
    }

    // Damaged offsets can form a loop, so the depth is capped.
    template <class... Values>
    void group(const Values&... values) {
        word("{");
        if (++depth < 5) (put(values), ...);
        --depth, word("}");
    }

    template <class... Values>
    void reference(const Values&... key) {
        word("@"), (put(key), ...), word("+");
    }

    void outcome(datac::Error error) {
        static const char* const names[] = {"ok",         "NotAPack",   "WrongSize",   "TooNew",
                                            "NotBase",    "Mismatched", "NotInSet",    "AlreadyMounted",
                                            "NotMounted", "NeedsChunk", "StillNeeded", "TooManyMounts",
                                            "Missing",    "Changed"};
        text(names[static_cast<int>(error.code)]);
        if (*error.name && error.code != datac::ErrorCode::NeedsChunk) word(error.name);
        text("\n");
    }

    // The first few values of a sequence.
    template <class Sequence, class Pick>
    struct Each {
        Sequence sequence;
        Pick pick;
    };

    template <class Sequence, class Pick>
    void put(const Each<Sequence, Pick>& each) {
        int left = 12;
        word("[");
        for (const auto value : each.sequence) {
            if (left-- == 0) break;
            put(each.pick(value));
        }
        word("]");
    }

    template <class T>
    std::enable_if_t<std::is_integral_v<T>> put(T value) {
        if constexpr (std::is_signed_v<T>) {
            formatted("%" PRId64, std::int64_t{value});
        } else {
            formatted("%" PRIu64, std::uint64_t{value});
        }
    }

    template <class T>
    std::enable_if_t<std::is_enum_v<T>> put(T member) {
        word("#"), text(name(member));
    }

    template <class T>
    void put(const std::optional<T>& value) {
        value ? put(*value) : word("-");
    }

    template <class K, class V>
    void put(const std::pair<K, V>& entry) {
        put(entry.first), put(entry.second);
    }

    template <class T>
    void put(const datac::List<T>& list) {
        const auto whole = [](auto value) { return value; };
        put(Each<datac::List<T>, decltype(whole)>{list, whole});
    }

    template <class T>
    void put(const datac::Soft<T>& soft) {
        if (soft.key().size() == 0) return word("-");
        word("@"), put(soft.key().as_string()), word(soft.get() ? "+" : "!");
    }

    // Rust reads damaged UTF-8 as an empty string.
    static std::string_view valid(std::string_view bytes) {
        for (std::size_t at = 0; at < bytes.size();) {
            const auto first = static_cast<unsigned char>(bytes[at++]);
            if (first < 0x80) continue;
            const unsigned more = first >= 0xf0   ? 3
                                  : first >= 0xe0 ? 2
                                                  : 1,
                           least[] = {0, 0x80, 0x800, 0x10000};
            unsigned point = first & (0x3fu >> more);
            if (first < 0xc0 || first >= 0xf8 || bytes.size() - at < more) return {};
            for (unsigned step = 0; step < more; ++step, ++at) {
                if ((bytes[at] & 0xc0) != 0x80) return {};
                point = point << 6 | (static_cast<unsigned char>(bytes[at]) & 0x3fu);
            }
            if (point < least[more] || point > 0x10ffff || (point >> 11) == 0x1b) return {};
        }
        return bytes;
    }

    void put(std::string_view value) { word("\""), text(valid(value)), text("\""); }
    void put(double value) {
        const auto bits = datac::detail::reinterpret<std::uint64_t>(value);
        bits << 1 > 0xffe0000000000000 ? word("nan") : formatted("x%" PRIx64, bits);
    }
    // C# holds times in the platform's types, which clamp what only damage produces.
    void micros(std::int64_t value) {
        put(std::clamp<std::int64_t>(value, -60000000000000000, 60000000000000000));
    }
    void put(datac::Fixed value) { put(value.to_bits()); }
    void put(datac::Time value) { micros(value.as_micros()); }
    void put(datac::Duration value) { micros(value.as_micros()); }
    void put(datac::DateTime value) { micros(value.unix_micros()); }
    void put(datac::Date value) { put(std::clamp(value.unix_days(), -719162, 2932896)); }
    void put(datac::Text value) { group(value.view(), value.source()); }
    void put(datac::Tag value) {
        group(value.view(), datac::Tag(valid(value.view())).is_under("stealth.detection"));
    }
    void put(datac::Flags<Element> value) { put(value.bits()); }

    void put(datac::Curve curve) {
        put(static_cast<int>(curve.interpolation())), put(curve.size());
        for (std::size_t at = 0; at < curve.size() && at < 8; ++at) put(curve[at].x), put(curve[at].y);
        for (int step = -1; step < 12; ++step) put(curve.at(step * 0.28125));
    }

    void put(datac::Condition condition) {
        static const char* const names[] = {"Fails",     "Holds",      "UnknownVariable",
                                            "WrongType", "Arithmetic", "BadCode"};
        const auto state = [](std::string_view name,
                              std::optional<datac::Variable> key) -> std::optional<datac::Variable> {
            if (name == variables::gold) return 12;
            if (name == variables::luck) return 0.1f;
            if (name == variables::depth) return datac::Fixed::from_bits(std::int64_t{3} << 31);
            if (name == variables::met) return true;
            if (name == variables::best) return Rarity::Epic;
            if (name == variables::owned) return key && key->as_string() == "épée" ? 2 : 1;
            return std::nullopt;
        };
        put(condition.source()), word(names[static_cast<int>(condition.evaluate(state))]);
    }

    void put(Stats stats) { group(stats.hp(), stats.speed()); }
    void put(Heal heal) { group(heal.amount()); }
    void put(Option option) { group(option.option()); }
    void put(Data_ data) { group(data.data()); }
    void put(Tree tree) { group(tree.label(), tree.children(), tree.spare()); }
    void put(Node node);
    void put(Effect effect) {
        switch (effect.kind()) {
            case EffectKind::Heal: return group("heal", effect.as_heal()->amount());
            case EffectKind::Spawn: return group("spawn", effect.as_spawn()->item());
            case EffectKind::Nothing: return group("nothing");
            case EffectKind::Unrecognized: return word("unrecognized");
        }
    }
    void put(ItemsRow row) { reference(row.id()); }
    void put(SpellsRow row) { reference(row.id()); }
    void put(LevelsRow row) { reference(row.number()); }
    void put(PricesRow row) {
        reference(row.item().id(), row.level().number(), static_cast<int>(row.rarity()));
    }
    void put(ItemsOrSpells row) { row.as_items() ? put(row.as_items()) : put(row.as_spells()); }
};

#define FIELD(name) [](auto of) { return of.name(); }

template <class Sequence, class Pick>
Out::Each<Sequence, Pick> each(Sequence sequence, Pick pick) {
    return {sequence, pick};
}

template <class Sequence>
auto each(Sequence sequence) {
    return each(sequence, [](auto value) { return value; });
}

template <class T, class Pick>
auto then(const std::optional<T>& value, Pick pick) {
    return value ? std::optional(pick(*value)) : std::nullopt;
}

void Out::put(Node node) { group(node.id(), then(node.next(), FIELD(id)), each(node.exits(), FIELD(id))); }

static void rows(const Data& data, Out& out) {
    for (const auto r : data.scalars()) {
        out.line("scalars", r.id(), r.flag(), r.tiny(), r.short_one(), r.medium(), r.large(), r.byte(),
                 r.word(), r.dword(), r.single(), r.precise(), r.exact(), r.at(), r.lasts(), r.day(),
                 r.instant(), r.maybe());
    }
    for (const auto r : data.items()) {
        out.line("items", r.id(), r.name(), r.rarity(), r.level(), r.weight(), r.base(), r.sequel(),
                 r.stats(), r.bonus(), r.elements(), r.effects(), r.hidden());
    }
    for (const auto r : data.spells()) out.line("spells", r.id(), r.cost());
    for (const auto r : data.levels()) out.line("levels", r.number(), r.xp());
    for (const auto r : data.prices()) out.line("prices", r.item(), r.level(), r.rarity(), r.price());
    for (const auto r : data.shapes()) {
        out.line("shapes", r.grid(), r.gaps(), r.by_name(), r.by_number(), r.by_rarity(), r.by_item(),
                 r.by_tag(), r.tree(), r.rewards(), r.rumour(), r.price(), r.effect(), r.sense(), r.icon(),
                 r.reads(), r.extra());
    }
    for (const auto r : data.curves()) out.line("curves", r.linear(), r.steps(), r.smooth());
    for (const auto r : data.gates()) out.line("gates", r.when());
    for (const auto r : data.dialogues()) out.line("dialogues", r.id(), r.start().id(), r.nodes());
    out.line("settings", data.settings().title(), data.settings().lives());
    if (const auto r = data.dlc_settings()) out.line("dlc_settings", r->title(), r->lives());
    for (const auto r : data.open_()) {
        out.line("open", r.class_(), r.type(), r.self(), r.max_(), r.max_range(), r.check_(), r.handle_(),
                 r.to_string(), r.open_row(), r.hit_points_2(), r.hit_points(), r.n3d(), r.u653b_u6483());
    }
    const auto r = data.tuning();
    out.line("tuning", r.kept(), r.flag(), r.count(), r.ratio(), r.step(), r.wait(), r.label(), r.blurb(),
             r.tier(), r.immune(), r.note(), r.sense(), r.unset(), r.none());
}

static void queries(const Data& data, Out& out) {
    using datac::Include;
    const auto items = data.items();
    const auto scalars = data.scalars();
    out.line("size", items.size(), items.row(0), items.row(3), items.row(99));
    for (const char* key :
         {"sword", "épée", "a_key_of_more_than_sixteen_bytes", "laser", "x", "railgun", "Sword", ""}) {
        out.line("get", key, then(items.get(key), FIELD(level)));
    }
    for (const std::int16_t key : std::array<std::int16_t, 4>{-2, -1, 1, 2}) {
        out.line("dense", key, then(data.levels().get(key), FIELD(xp)));
    }
    out.line("wide", then(scalars.get(UINT64_MAX), FIELD(tiny)), then(scalars.get(1), FIELD(tiny)));
    const auto price = data.prices().get("épée", 1, Rarity::Epic);
    out.line("composite", then(price, FIELD(price)),
             then(data.prices().get("épée", 0, Rarity::Epic), FIELD(price)));

    out.line("rare", each(items.by_rarity(Rarity::Rare)));
    out.line("level 5", each(items.by_level(5)));
    out.line("level 5..=7", each(items.by_level_range(5, 7)));
    out.line("level 5..7", each(items.by_level_range(5, 7, Include::Low)));
    out.line("level above 5", each(items.by_level_range(5, std::nullopt, Include::Neither)));
    out.line("weight ..=2.5", each(items.by_weight_range(std::nullopt, 2.5f)));
    out.line("id l..t", each(items.by_id_range("l", "t", Include::Low)));
    out.line("based on sword", each(items.by_base("sword")));
    out.line("id from 7", each(scalars.by_id_range(7, std::nullopt), FIELD(tiny)));
    out.line("large ..0", each(scalars.by_large_range(std::nullopt, 0, Include::Low), FIELD(tiny)));
    out.line("leap day", each(scalars.by_day(datac::Date::from_unix_days(19782)), FIELD(tiny)));
    out.line("priced", each(data.shapes().by_price("sword", 1, Rarity::Epic), FIELD(reads)));
    const auto open = data.open_();
    out.line("awkward", each(open.by_type(Grade::U706b), FIELD(class_)),
             each(open.by_max_range(3), FIELD(class_)),
             each(open.by_max_range_2(std::nullopt, 1, Include::Low), FIELD(class_)));

    for (std::size_t position = 0; position < 8 && position < items.size(); ++position) {
        const auto row = *items.row(position);
        out.line("handle", row.handle().key, items.resolve(row.handle()),
                 data.spells().resolve(row.handle()));
        out.line("same", row.base() == items.row(0), row.elements().contains(Element::Void));
    }
    const auto level = data.levels().row(0);
    out.line("handles", price ? data.prices().resolve(price->handle()) : price,
             level ? data.levels().resolve(level->handle()) : level);
    for (std::size_t position = 0; position < 8 && position < data.shapes().size(); ++position) {
        const auto row = *data.shapes().row(position);
        out.line("find", row.by_name().find("two"), row.by_name().find("three"), row.by_number().find(-1),
                 row.by_rarity().find(Rarity::Epic), row.by_item().find("sword"),
                 row.by_tag().find("Stealth.Detector"));
        const auto is_spell = [](auto choice) { return choice.kind() == decltype(choice.kind())::Spells; };
        out.line("which", each(row.rewards(), is_spell),
                 then(row.rumour() ? row.rumour()->get() : std::nullopt, is_spell));
    }
    for (std::size_t position = 0; position < 8 && position < data.dialogues().size(); ++position) {
        const Node start = data.dialogues().row(position)->start();
        out.line("walk", start.next(), start.exits().get(0) == start);
    }
}

static void constants(const Data& data, Out& out) {
    static_assert(members<Grade>[0] == Grade::APlus && members<Grade>[6] == Grade::None_ &&
                  members<Grade>[7] == Grade::Unrecognized_ && members<Grade>[10] == Grade::PI_);
    static_assert(is_recognized(Element::Void) && !is_recognized(static_cast<Element>(5)));
    // Tables, matches and lists work with the standard algorithms.
    const auto rare = data.items().by_rarity(Rarity::Rare);
    const auto is_rare = [](ItemsRow row) { return row.rarity() == Rarity::Rare; };
    const auto cells = data.shapes().row(0)->grid()[0];
    if (std::count_if(data.items().begin(), data.items().end(), is_rare) !=
            std::distance(rare.begin(), rare.end()) ||
        !is_rare(*rare.first()) || std::vector<int>(cells.begin(), cells.end()) != std::vector{1, 2}) {
        std::abort();
    }
    out.line("grades", each(members<Grade>));
    out.line("exact -1..=0",
             each(data.scalars().by_exact_range(datac::Fixed::from_int(-1), datac::Fixed()), FIELD(tiny)));
    out.line("first names", first_name(Rarity::Epic), first_name(Rarity::Rare), variables::gold);
    out.line("parent", data.shapes().row(0)->sense().parent(), data.shapes().row(1)->sense().parent());
    for (const auto row : data.scalars()) {
        const auto [year, month, day] = row.day().year_month_day();
        out.line("calendar", year, month, day, row.instant().date(), row.instant().time());
    }
}

static void arithmetic(Out& out) {
    constexpr std::int64_t one = 1;
    std::vector<std::int64_t> numbers = {0,         1,         -1,        one << 32,    -(one << 32),
                                         INT64_MAX, INT64_MIN, one << 31, -(one << 47), one << 48};
    std::uint64_t state = 1;
    for (int shift = 0; shift < 60; ++shift) {
        state = state * 6364136223846793005 + 1;
        numbers.push_back(static_cast<std::int64_t>(state) >> shift);
    }
    for (const std::int64_t left : numbers) {
        for (const std::int64_t right : numbers) {
            const auto a = datac::Fixed::from_bits(left), b = datac::Fixed::from_bits(right);
            out.line("fixed", a + b, a - b, a * b, a / b, a.checked_mul(b), a.checked_div(b), -a, a.floor(),
                     a < b);
        }
    }
}

// A file's bytes at an odd address, ending where their allocation does.
struct File {
    std::vector<char> padded = {0};

    const char* data() const { return padded.data() + 1; }
    std::size_t size() const { return padded.size() - 1; }

    explicit File(const char* path) {
        std::FILE* const file = std::fopen(path, "rb");
        for (int byte; (byte = std::fgetc(file)) != EOF;) padded.push_back(static_cast<char>(byte));
        std::fclose(file);
        cut(size());
    }

    void cut(std::size_t length) { padded = std::vector<char>(padded.data(), padded.data() + 1 + length); }
};

static std::uint32_t digest(const std::vector<File>& packs) {
    Out out{0};
    Data data;
    if (const auto error = data.open(packs[0].data(), packs[0].size())) {
        // A failed open leaves every table empty.
        if (!data.items().empty() || data.items().get("sword") || data.settings().lives() != 0) std::abort();
        return out.outcome(error), *out.digest;
    }
    for (std::size_t pack = 1; pack < packs.size(); ++pack)
        out.outcome(data.mount(packs[pack].data(), packs[pack].size()));
    rows(data, out), queries(data, out);
    return *out.digest;
}

static void damage(std::vector<File> packs, std::size_t step, Out& out) {
    for (std::size_t pack = 0; pack < packs.size(); ++pack) {
        for (std::size_t at = 0; at < packs[pack].size(); at += step) {
            const char mask = "\x01\x08\x80\xff\x20"[at % 5];
            packs[pack].padded[at + 1] ^= mask;
            out.line("altered", pack, at, digest(packs));
            packs[pack].padded[at + 1] ^= mask;
        }
    }
    for (std::size_t length = 200; length-- > 0;)
        packs[0].cut(length), out.line("cut", length, digest(packs));
}

int main(int count, char** arguments) {
    Out out;
    Data data;
    std::vector<File> files;
    for (char **next = arguments + 1, **end = arguments + count; next != end;) {
        const std::string_view command = *next++;
        if (command == "open" || command == "mount") {
            const File& file = files.emplace_back(*next++);
            out.outcome(command == "open" ? data.open(file.data(), file.size())
                                          : data.mount(file.data(), file.size()));
        } else if (command == "unmount") {
            out.outcome(data.unmount(*next++));
        } else if (command == "source") {
            data.unmount_languages();
        } else if (command == "check") {
            const File list(next[0]), pack(next[1]);
            datac::PackSet set;
            const datac::Error error = set.open(list.data(), list.size());
            out.outcome(error ? error : set.check_pack(pack.data(), pack.size()));
            next += 2;
        } else if (command == "rows") {
            rows(data, out);
        } else if (command == "queries") {
            queries(data, out);
        } else if (command == "constants") {
            constants(data, out);
        } else if (command == "arithmetic") {
            arithmetic(out);
        } else if (command == "damage") {
            return damage(std::vector<File>(next + 1, end), std::strtoul(*next, nullptr, 10), out), 0;
        } else if (command == "allocations") {
            const std::vector<File> packs(next, end);
            const std::size_t before = allocations;
            const std::uint32_t hash = digest(packs);
            return out.line("allocations", allocations - before, hash), 0;
        } else {
            return 2;
        }
    }
}
