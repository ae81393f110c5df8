
// 32.32 fixed point. The wide steps use 64-bit halves, since not every compiler has 128-bit integers.
namespace datac {

/// Its arithmetic gives the same bits on every machine: the operators wrap, products round down and
/// quotients round towards zero.
class Fixed : public detail::Ordered<Fixed> {
public:
    constexpr Fixed() = default;

    /// The number `bits` / 2^32.
    static constexpr Fixed from_bits(std::int64_t bits) { return Fixed(static_cast<std::uint64_t>(bits)); }
    static constexpr Fixed from_int(std::int32_t value) {
        return Fixed(static_cast<std::uint64_t>(value) << 32);
    }
    constexpr std::int64_t to_bits() const { return static_cast<std::int64_t>(bits_); }
    constexpr std::int64_t order() const { return to_bits(); }
    /// The greatest whole number that is not above it.
    constexpr std::int32_t floor() const { return static_cast<std::int32_t>(bits_ >> 32); }
    /// For display. A simulation should not depend on it.
    constexpr double to_double() const { return static_cast<double>(to_bits()) / 4294967296.0; }

    constexpr Fixed operator+(Fixed other) const { return Fixed(bits_ + other.bits_); }
    constexpr Fixed operator-(Fixed other) const { return Fixed(bits_ - other.bits_); }
    constexpr Fixed operator-() const { return Fixed(0 - bits_); }
    constexpr Fixed operator*(Fixed other) const { return Fixed(product(other).bits); }
    /// Dividing by zero gives the greatest or the least number, by the dividend's sign.
    constexpr Fixed operator/(Fixed other) const { return Fixed(quotient(other).bits); }

    /// The product, unless it overflows.
    std::optional<Fixed> checked_mul(Fixed other) const { return product(other).checked(); }
    /// The quotient, unless it overflows or `other` is zero.
    std::optional<Fixed> checked_div(Fixed other) const { return quotient(other).checked(); }

private:
    static constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63, low_half = 0xffffffff;

    struct Wrapped {
        std::uint64_t bits;
        bool fits;

        std::optional<Fixed> checked() const { return fits ? std::optional(Fixed(bits)) : std::nullopt; }
    };

    explicit constexpr Fixed(std::uint64_t bits) : bits_(bits) {}
    constexpr bool is_negative() const { return bits_ >= sign_bit; }
    constexpr std::uint64_t magnitude() const { return is_negative() ? 0 - bits_ : bits_; }

    constexpr Wrapped product(Fixed other) const {
        const std::uint64_t a1 = bits_ >> 32, a0 = bits_ & low_half;
        const std::uint64_t b1 = other.bits_ >> 32, b0 = other.bits_ & low_half;
        const std::uint64_t cross = a1 * b0 + (a0 * b0 >> 32), middle = a0 * b1 + (cross & low_half);
        const std::uint64_t high = a1 * b1 + (cross >> 32) + (middle >> 32) -
                                   (is_negative() ? other.bits_ : 0) - (other.is_negative() ? bits_ : 0);
        return {high << 32 | (middle & low_half), high + 0x80000000 <= low_half};
    }

    constexpr Wrapped quotient(Fixed other) const {
        const std::uint64_t divisor = other.magnitude();
        if (divisor == 0) return {is_negative() ? sign_bit : sign_bit - 1, false};
        std::uint64_t result = magnitude() / divisor, rest = magnitude() % divisor;
        const bool whole_part_fits = result <= low_half, negative = is_negative() != other.is_negative();
        for (int step = 0; step < 32; ++step) {
            result <<= 1;
            rest <<= 1;
            if (rest >= divisor) {
                rest -= divisor;
                result |= 1;
            }
        }
        return {negative ? 0 - result : result,
                whole_part_fits && result <= (negative ? sign_bit : sign_bit - 1)};
    }

    std::uint64_t bits_ = 0;
};

}  // namespace datac
