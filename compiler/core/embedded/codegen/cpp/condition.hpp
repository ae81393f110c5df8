
// Conditions: small expressions over the game's variables.
namespace datac {

/// The value of one of the game's variables, or the key of an entry in one that is a map.
class Variable {
public:
    enum class Kind { Logical, Integer, Real, String };

    /// A `bool`, a number, or the integer key of a row. A time or a duration counts as its microseconds.
    template <class T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
    Variable(T value) {
        if constexpr (std::is_floating_point_v<T>) {
            kind_ = Kind::Real;
            real_ = static_cast<double>(value);
        } else {
            kind_ = std::is_same_v<T, bool> ? Kind::Logical : Kind::Integer;
            integer_ = static_cast<std::int64_t>(value);
        }
    }
    /// A member of a generated enum.
    template <class T, std::enable_if_t<std::is_enum_v<T>, int> = 0>
    Variable(T member) : Variable(first_name(member)) {}
    /// A string, or the string key of a row. It must outlive the call to `evaluate`.
    Variable(std::string_view value) : kind_(Kind::String), string_(value) {}
    Variable(const char* value) : Variable(std::string_view(value)) {}
    Variable(Fixed value) : Variable(value.to_bits()) {}
    Variable(Time value) : Variable(value.as_micros()) {}
    Variable(Duration value) : Variable(value.as_micros()) {}

    Kind kind() const { return kind_; }
    bool as_bool() const { return integer_ != 0; }
    std::int64_t as_int() const { return integer_; }
    double as_double() const { return kind_ == Kind::Real ? real_ : static_cast<double>(integer_); }
    std::string_view as_string() const { return string_; }

private:
    Kind kind_;
    std::int64_t integer_ = 0;
    double real_ = 0;
    std::string_view string_;
};

/// Whether a condition holds, or why it has no answer.
enum class Verdict {
    Fails,
    Holds,
    /// The game has no value for a variable.
    UnknownVariable,
    /// The game gave a value of another type than the project declares.
    WrongType,
    /// A result overflowed, or something was divided by zero.
    Arithmetic,
    /// The code is damaged, or comes from a newer datac.
    BadCode,
};

namespace detail {

enum class Op : std::uint8_t {
    PushFalse = 1,
    PushTrue,
    PushInt,
    PushFloat,
    PushString,
    ReadVariable,
    ReadEntry,
    Not = 16,
    Negate,
    RoundToF32,
    Add = 32,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    And,
    Or,
    Select = 64,
};

// An error is a value like any other, so that `false && x` is false whatever `x` is.
struct Outcome {
    Outcome(Verdict why = Verdict::BadCode) : error(why) {}
    Outcome(Variable result) : value(result) {}

    bool is(Variable::Kind kind) const { return value && value->kind() == kind; }
    bool is_number() const { return is(Variable::Kind::Integer) || is(Variable::Kind::Real); }

    Verdict verdict() const {
        if (is(Variable::Kind::Logical)) return value->as_bool() ? Verdict::Holds : Verdict::Fails;
        return value ? Verdict::WrongType : error;
    }

    std::optional<Variable> value;
    Verdict error = Verdict::BadCode;
};

// By its bits, since fast-math options assume that every number is finite.
inline std::uint64_t magnitude_bits(double value) { return reinterpret<std::uint64_t>(value) << 1 >> 1; }
inline constexpr std::uint64_t infinity_bits = 0x7ff0000000000000;

inline Outcome finite_real(double value) {
    return magnitude_bits(rounded(value)) < infinity_bits ? Outcome(Variable(value)) : Verdict::Arithmetic;
}

inline Outcome integer_arithmetic(Op op, std::int64_t left, std::int64_t right) {
    constexpr std::int64_t most = 0x7fffffffffffffff, least = -most - 1;
    if (op == Op::Add) {
        if (right < 0 ? left >= least - right : left <= most - right) return Variable(left + right);
    } else if (op == Op::Subtract) {
        if (right < 0 ? left <= most + right : left >= least + right) return Variable(left - right);
    } else if (op == Op::Multiply && right == 0) {
        return Variable(0);
    } else if (right != 0 && !(left == least && right == -1)) {
        if (op != Op::Multiply) return Variable(op == Op::Divide ? left / right : left % right);
        const auto product =
            static_cast<std::int64_t>(static_cast<std::uint64_t>(left) * static_cast<std::uint64_t>(right));
        if (product / right == left) return Variable(product);
    }
    return Verdict::Arithmetic;
}

inline Outcome unary(Op op, const Outcome& operand) {
    if (!operand.value) return operand;
    const Variable value = *operand.value;
    if (op == Op::Not && operand.is(Variable::Kind::Logical)) return Variable(!value.as_bool());
    if (op == Op::Negate && operand.is(Variable::Kind::Integer)) {
        return integer_arithmetic(Op::Subtract, 0, value.as_int());
    }
    if (op == Op::Not || !operand.is(Variable::Kind::Real)) return Verdict::WrongType;
    if (op == Op::Negate) return Variable(-value.as_double());
    // From halfway between the greatest float and 2^128, a number rounds to infinity.
    if (magnitude_bits(value.as_double()) >= 0x47effffff0000000) return Verdict::Arithmetic;
    volatile float narrow = static_cast<float>(value.as_double());
    return Variable(static_cast<double>(narrow));
}

inline Outcome logical(Op op, Verdict left, Verdict right) {
    const Verdict decisive = op == Op::Or ? Verdict::Holds : Verdict::Fails;
    if (left == decisive || right == decisive) return Variable(op == Op::Or);
    if (left > Verdict::Holds || right > Verdict::Holds) return left > Verdict::Holds ? left : right;
    return Variable(op != Op::Or);
}

inline Outcome binary(Op op, const Outcome& left, const Outcome& right) {
    if (op >= Op::And) return logical(op, left.verdict(), right.verdict());
    if (!left.value || !right.value) return left.value ? right : left;
    const Variable a = *left.value, b = *right.value;
    const bool alike = a.kind() == b.kind(), is_arithmetic = op < Op::Equal;
    int order = 0;
    if (alike && is_arithmetic && left.is(Variable::Kind::Integer)) {
        return integer_arithmetic(op, a.as_int(), b.as_int());
    } else if (alike && !is_arithmetic && !left.is(Variable::Kind::Real)) {
        order = left.is(Variable::Kind::String) ? a.as_string().compare(b.as_string())
                                                : three_way(a.as_int(), b.as_int());
    } else if (!left.is_number() || !right.is_number() || op == Op::Remainder) {
        return Verdict::WrongType;
    } else {
        const double x = a.as_double(), y = b.as_double();
        if (magnitude_bits(x) > infinity_bits || magnitude_bits(y) > infinity_bits)
            return Verdict::Arithmetic;
        if (op == Op::Add || op == Op::Subtract) return finite_real(op == Op::Add ? x + y : x - y);
        if (is_arithmetic) return finite_real(op == Op::Multiply ? x * y : x / y);
        order = three_way(x, y);
    }
    if (op == Op::Equal || op == Op::NotEqual) return Variable((order == 0) == (op == Op::Equal));
    if (op == Op::Less || op == Op::GreaterOrEqual) return Variable((order < 0) == (op == Op::Less));
    return Variable((order > 0) == (op == Op::Greater));
}

// Runs postfix code with no jumps.
class Machine {
public:
    explicit Machine(Bytes code) : code_(code) {}

    template <class Variables>
    Verdict run(Variables& variables) {
        while (at_ < code_.size && !is_bad_) {
            const Outcome result = step(variables);
            if (depth_ == stack_size) return Verdict::BadCode;
            stack_[depth_++] = result;
        }
        return is_bad_ || depth_ != 1 ? Verdict::BadCode : stack_[0].verdict();
    }

private:
    static constexpr std::size_t stack_size = 32;

    template <class Variables>
    Outcome step(Variables& variables) {
        const Op op = static_cast<Op>(take(1).read<std::uint8_t>(0));
        if (op == Op::PushFalse || op == Op::PushTrue) return Variable(op == Op::PushTrue);
        if (op == Op::PushInt) return Variable(take(8).read<std::int64_t>(0));
        if (op == Op::PushFloat) return Variable(take(8).read<double>(0));
        if (op >= Op::PushString && op <= Op::ReadEntry) {
            const std::string_view text = take(take(2).read<std::uint16_t>(0)).view();
            if (op == Op::PushString) return Variable(text);
            const Outcome key = op == Op::ReadEntry ? pop() : Outcome();
            if (is_bad_ || (op == Op::ReadEntry && !key.value)) return key;
            const std::optional<Variable> value = variables(text, key.value);
            return value ? Outcome(*value) : Verdict::UnknownVariable;
        }
        const Outcome last = pop();
        if (op >= Op::Not && op <= Op::RoundToF32) return unary(op, last);
        const Outcome before = pop();
        if (op >= Op::Add && op <= Op::Or) return binary(op, before, last);
        is_bad_ = is_bad_ || op != Op::Select;
        const Verdict test = pop().verdict();
        return test == Verdict::Holds ? before : test == Verdict::Fails ? last : Outcome(test);
    }

    Bytes take(std::size_t size) {
        is_bad_ = is_bad_ || !code_.holds(at_, size);
        at_ += size;
        return code_.slice(at_ - size, size);
    }

    Outcome pop() {
        is_bad_ = is_bad_ || depth_ == 0;
        return is_bad_ ? Outcome() : stack_[--depth_];
    }

    Bytes code_;
    std::size_t at_ = 0, depth_ = 0;
    bool is_bad_ = false;
    Outcome stack_[stack_size];
};

}  // namespace detail

class Condition {
public:
    Condition(std::string_view source, detail::Bytes code) : source_(source), code_(code) {}

    /// The expression as the designer wrote it.
    std::string_view source() const { return source_; }

    /// Runs it. `variables(std::string_view name, std::optional<Variable> key)` gives a
    /// `std::optional<Variable>`; the key is that of an entry in a map.
    template <class Variables>
    [[nodiscard]] Verdict evaluate(Variables&& variables) const {
        return detail::Machine(code_).run(variables);
    }

private:
    std::string_view source_;
    detail::Bytes code_;
};

}  // namespace datac
