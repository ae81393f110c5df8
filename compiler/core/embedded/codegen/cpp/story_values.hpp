
// A story's numbers, strings and lines. Strings lie in the game's buffer.
namespace datac::detail::story {

using View = std::string_view;
using Kind = Variable::Kind;

inline View head(View text, std::size_t length) {
    return length < text.size() ? View(text.data(), length) : text;
}
inline View tail(View text, std::size_t from) { return text.remove_prefix(head(text, from).size()), text; }
inline bool starts(View text, View prefix) { return head(text, prefix.size()) == prefix; }
inline bool strip(View& text, View prefix) {
    return starts(text, prefix) && (text.remove_prefix(prefix.size()), true);
}
inline Bytes bytes_of(View text) { return {text.data(), text.size()}; }

inline constexpr View spaces = " \t\n\f\r";

inline View trimmed_start(View text) { return tail(text, text.find_first_not_of(spaces)); }
inline View trimmed(View text) { return trimmed_start(head(text, text.find_last_not_of(spaces) + 1)); }

// ASCII case does not matter.
inline bool is_word(View text, View word) { return text.size() == word.size() && Tag(text).is_under(word); }

// Reads on through some bytes. It keeps the first error, and what is read after one must not be acted on.
struct Reader {
    View rest;
    StoryError error = StoryError::NoError;

    bool ok() const { return error == StoryError::NoError; }
    bool require(bool holds, StoryError otherwise = StoryError::BadCode) {
        if (ok() && !holds) error = otherwise;
        return ok();
    }

    DATAC_OUTLINE Bytes take(std::uint64_t size) {
        if (!require(size <= rest.size())) return {};
        const Bytes taken = bytes_of(rest).slice(0, size);
        rest.remove_prefix(taken.size);
        return taken;
    }
    std::uint8_t byte() { return take(1).read<std::uint8_t>(0); }
    std::uint32_t u32() { return take(4).u32(0); }
    // A count, then that many items of this size.
    Bytes list(std::uint64_t size) { return take(u32() * size); }
    View str() { return list(1).view(); }
};

inline bool is_finite(double value) { return magnitude_bits(value) < infinity_bits; }
inline double magnitude(double value) { return reinterpret<double>(magnitude_bits(value)); }
// From 2^52 on, every double is whole.
inline bool may_have_fraction(double value) { return magnitude_bits(value) < 0x4330000000000000; }

// Both stop at their type's limits. The value must be a number.
inline std::int64_t to_signed(double value) {
    constexpr std::int64_t most = 0x7fffffffffffffff;
    return magnitude(value) < 0x1p63 ? static_cast<std::int64_t>(value) : value < 0 ? -most - 1 : most;
}
inline std::uint64_t to_unsigned(double value) {
    return value < 0 ? 0 : value < 0x1p64 ? static_cast<std::uint64_t>(value) : ~std::uint64_t{0};
}

inline double truncated(double value) {
    return may_have_fraction(value) ? static_cast<double>(to_signed(value)) : value;
}
inline double floored(double value) { return truncated(value) - (truncated(value) > value ? 1 : 0); }

// Halves go to the even number, as in Yarn.
inline double nearest(double value) {
    if (!may_have_fraction(value)) return value;
    const double below = floored(value), rest = rounded(value - below);
    return below + (rest > 0.5 || (rest == 0.5 && to_signed(below) % 2 != 0) ? 1 : 0);
}

// A fraction has a float's precision, as in Yarn, and a whole number stays exact. Zero has no sign.
inline double narrowed(double value) {
    value = rounded(value);
    if (may_have_fraction(value) && truncated(value) != value) {
        volatile float narrow = static_cast<float>(value);
        value = static_cast<double>(narrow);
    }
    return magnitude_bits(value) == 0 ? reinterpret<double>(std::uint64_t{0}) : value;
}

// As `std::fmod`, by long division, in which every step is exact.
inline double remainder_of(double left, double right) {
    double rest = magnitude(left), step = magnitude(right);
    int doublings = 0;
    for (; step > 0 && step <= rounded(rest - step); ++doublings) step *= 2;
    for (; doublings >= 0; --doublings, step /= 2) rest -= rest >= step ? step : 0;
    return left < 0 ? -rest : rest;
}

inline std::uint64_t power_of_ten(std::uint64_t exponent) {
    return exponent == 0 ? 1 : 10 * power_of_ten(exponent - 1);
}

// A number in decimal digits, with a point where it has a fraction.
struct Decimal {
    static constexpr std::size_t most_decimals = 18;

    bool is_negative = false;
    std::uint64_t digits = 0;
    std::size_t decimals = 0;

    // The fewest digits that give the same float. Past 2^64 it stays at that.
    static Decimal of(double number) {
        Decimal found{number < 0, to_unsigned(magnitude(number)), 0};
        if (truncated(number) == number) return found;
        for (;; ++found.decimals) {
            found.digits = to_unsigned(rounded(rounded(magnitude(number) * found.scale()) + 0.5));
            if (found.decimals == most_decimals || found.value() == number) return found;
        }
    }

    static std::optional<Decimal> parse(View text) {
        text = trimmed(text);
        Decimal found{strip(text, "-"), 0, 0};
        bool has_point = false;
        for (const char letter : text) {
            const auto digit = static_cast<std::uint64_t>(letter - '0');
            if (letter == '.' && !has_point) {
                has_point = true;
            } else if (digit <= 9 && found.digits <= ~digit / 10) {
                found.digits = found.digits * 10 + digit;
                if (has_point) ++found.decimals;
            } else {
                return std::nullopt;
            }
        }
        if (text.empty() || text == "." || found.decimals > most_decimals) return std::nullopt;
        return found;
    }

    double scale() const { return rounded(static_cast<double>(power_of_ten(decimals))); }
    double value() const {
        const double size = rounded(static_cast<double>(digits)) / scale();
        return narrowed(is_negative ? -size : size);
    }

    View spell(char (&room)[24]) const {
        std::size_t start = sizeof room, count = 0;
        for (std::uint64_t rest = digits; rest != 0 || count <= decimals; rest /= 10) {
            room[--start] = static_cast<char>('0' + rest % 10);
            if (++count == decimals) room[--start] = '.';
        }
        if (is_negative) room[--start] = '-';
        return {room + start, sizeof room - start};
    }

    // Its place in a table of plurals.
    std::size_t plural_position() const {
        const std::uint64_t whole = digits / power_of_ten(decimals),
                            fraction = digits % power_of_ten(decimals);
        if (decimals == 0) {
            return static_cast<std::size_t>(whole < 1000           ? whole
                                            : whole % 1000000 == 0 ? 2000
                                                                   : 1000 + whole % 1000);
        }
        const std::uint64_t first = decimals == 1 ? 2001 : decimals == 2 ? 2011 : 2111;
        return static_cast<std::size_t>(first + (whole < 2 ? whole : 2) * 210 + fraction % 100);
    }
};

// Every number on the stack is real, so an integer stands for no value.
inline Variable nothing() { return Variable(0); }
inline bool is_nothing(const Variable& value) { return value.kind() == Kind::Integer; }

template <std::size_t... Positions>
std::array<Variable, sizeof...(Positions)> nothings(std::index_sequence<Positions...>) {
    return {{(static_cast<void>(Positions), nothing())...}};
}

// The code that is being run, its operands, and the buffer that holds their strings.
struct Stack : Reader {
    Stack(char* start, std::size_t size) : buffer(start), capacity(start ? size : 0) {}

    // Frees the buffer, if no operand can be in it.
    void tidy() { used = depth == 0 ? 0 : used; }
    void push(const Variable& value) {
        if (require(depth < max_stack)) operands[depth++] = value;
    }
    Variable pop() { return require(depth > 0) ? operands[--depth] : nothing(); }
    bool pop_bool() {
        const Variable value = pop();
        return require(value.kind() == Kind::Logical, StoryError::WrongType) && value.as_bool();
    }

    View since(std::size_t start) const { return {buffer + start, used - start}; }

    DATAC_OUTLINE View put(View text) {
        const std::size_t start = used;
        if (require(text.size() <= capacity - used, StoryError::BufferTooSmall) && !text.empty()) {
            std::memmove(buffer + used, text.data(), text.size());
            used += text.size();
        }
        return since(start);
    }

    // Writes a value as a player sees it.
    View show(const Variable& value) {
        char room[24];
        if (value.kind() == Kind::Real) {
            require(magnitude(value.as_double()) < 0x1p64, StoryError::Arithmetic);
            return put(Decimal::of(value.as_double()).spell(room));
        }
        return put(value.kind() != Kind::Logical ? value.as_string() : value.as_bool() ? "True" : "False");
    }

    std::array<Variable, max_stack> operands = nothings(std::make_index_sequence<max_stack>());
    char* buffer;
    std::size_t capacity, used = 0, depth = 0;
};

// Writes a line as the player sees it. A value is only ever text: nothing in it is taken for markup.
class Writer {
public:
    // `out` holds a value for each placeholder, in order.
    Writer(Stack& out, View placeholders, Bytes plurals, bool has_escapes)
        : out_(out), placeholders_(placeholders), plurals_(plurals), has_escapes_(has_escapes) {}

    // `percent` stands for each `%`.
    void plain(View text, View percent = "%") {
        while (!text.empty() && out_.ok()) {
            if (const Placeholder found = placeholder(text); found.length != 0) {
                shown_ |= std::uint32_t{1} << found.position;
                out_.show(out_.operands[found.position]);
                text.remove_prefix(found.length);
            } else if (strip(text, "%")) {
                out_.put(percent);
            } else {
                if (has_escapes_ && text.size() > 1) strip(text, "\\");
                out_.put(head(text, 1));
                text.remove_prefix(1);
            }
        }
    }

    void marked_up(View text, StoryGame& game) {
        const std::size_t start = out_.used;
        while (out_.ok()) {
            plain(split(text, false, "["));
            if (text.empty()) return;
            View after = tail(text, 1);
            const View tag = trimmed(split(after, true, "[]"));
            // Brackets that are doubled or never closed are text.
            if (!strip(after, "]")) {
                text.remove_prefix(out_.put(head(text, text.find_first_not_of('['))).size());
                continue;
            }
            text = after;
            const bool is_closed = !tag.empty() && tag.back() == '/';
            const View properties = is_closed ? head(tag, tag.size() - 1) : tag;
            after = properties;
            const View name = split(after, false, " =");
            if (name == "select" || name == "plural" || name == "ordinal") {
                choose_wording(name, properties);
            } else if (name == "nomarkup") {
                constexpr View end = "[/nomarkup]";
                const View inside = head(text, text.find(end));
                plain(inside);
                text = tail(text, inside.size() + end.size());
            } else {
                const std::size_t at = out_.used;
                plain(tag);
                if (out_.ok()) game.markup(at - start, out_.since(at));
                out_.used = at;
                // As in Yarn, a tag that stands alone between two spaces takes one of them along.
                const std::optional<View> asked = property(properties, "trimwhitespace");
                const bool trims = asked ? *asked == "true" : is_closed && tag.size() > 1;
                if (trims && (at == start || out_.buffer[at - 1] == ' ')) strip(text, " ");
            }
        }
    }

private:
    struct Placeholder {
        std::size_t length, position;
    };

    // The one that the text starts with, or a length of 0. Of two that are written alike, as two throws of a
    // die are, it is the first that has not been shown.
    Placeholder placeholder(View text) const {
        Placeholder first{0, 0};
        Reader names{placeholders_};
        for (std::size_t position = 0; starts(text, "{") && position < out_.depth; ++position) {
            const View name = names.str();
            if (name.empty() || !starts(text, name)) continue;
            if ((shown_ >> position & 1) == 0) return {name.size(), position};
            if (first.length == 0) first = {name.size(), position};
        }
        return first;
    }

    // Takes what lies before the first of `stops` outside escapes, placeholders and perhaps quotes.
    View split(View& text, bool minds_quotes, View stops) const {
        std::size_t at = 0;
        for (bool is_quoted = false; at < text.size() && (is_quoted || stops.find(text[at]) == View::npos);) {
            if (minds_quotes && text[at] == '"') is_quoted = !is_quoted;
            const std::size_t length = placeholder(tail(text, at)).length;
            at += length != 0 ? length : text[at] == '\\' ? 2 : 1;
        }
        return head(std::exchange(text, tail(text, at)), at);
    }

    // A property's value, without its quotes.
    std::optional<View> property(View tag, View wanted) const {
        while (!tag.empty()) {
            const View name = split(tag, true, " \t\n\f\r=");
            tag = trimmed_start(tag);
            if (!strip(tag, "=")) continue;
            tag = trimmed_start(tag);
            const View value = split(tag, true, spaces);
            const bool is_quoted = value.size() > 1 && value.front() == '"' && value.back() == '"';
            if (is_word(name, wanted)) return is_quoted ? View(value.data() + 1, value.size() - 2) : value;
            tag = trimmed_start(tag);
        }
        return std::nullopt;
    }

    // With no case for the value and no `other`, the value itself is shown.
    void choose_wording(View name, View tag) {
        const std::size_t start = out_.used;
        plain(property(tag, "value").value_or(""));
        const View value = out_.since(start);
        std::optional<View> wording;
        if (name == "select") {
            wording = property(tag, value);
        } else if (const std::optional<Decimal> number = Decimal::parse(value)) {
            constexpr View categories[] = {"other", "zero", "one", "two", "few", "many"};
            const std::size_t both = plurals_.read<std::uint8_t>(number->plural_position());
            const std::size_t category = name == "plural" ? both & 15 : both >> 4;
            if (category < 6) wording = property(tag, categories[category]);
        }
        plain(wording ? *wording : property(tag, "other").value_or("%"), value);
        const View worded = out_.since(start + value.size());
        out_.used = start;
        out_.put(worded);
    }

    Stack& out_;
    // Each as the text writes it, such as `{$name}`.
    View placeholders_;
    Bytes plurals_;
    bool has_escapes_;
    // A bit for each placeholder that has been filled in.
    std::uint32_t shown_ = 0;
};

}  // namespace datac::detail::story
