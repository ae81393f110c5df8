
// Times, tags, text and curves.
namespace datac {
namespace detail {

inline constexpr std::int64_t micros_per_minute = 60000000, micros_per_day = 1440 * micros_per_minute;

constexpr std::int64_t floor_mod(std::int64_t value, std::int64_t step) {
    return (value % step + step) % step;
}
constexpr std::int64_t floor_div(std::int64_t value, std::int64_t step) {
    return value / step - (value % step < 0 ? 1 : 0);
}

// Keeps the compiler from fusing or reordering a step, so that every platform gives the same bits.
inline double rounded(double value) {
    volatile double stored = value;
    return stored;
}

}  // namespace detail

/// A time of day, from 00:00 to just before 48:00, so that a night shift can end after it starts.
class Time : public detail::Ordered<Time> {
public:
    constexpr Time() = default;
    constexpr Time(int hour, int minute) : micros_((hour * 60 + minute) * detail::micros_per_minute) {}
    static constexpr Time from_micros(std::int64_t micros) { return Time(micros); }
    constexpr std::int64_t as_micros() const { return micros_; }
    constexpr std::int64_t as_minutes() const { return micros_ / detail::micros_per_minute; }
    /// What a clock shows: 25:30 gives 01:30.
    constexpr Time on_the_clock() const { return Time(detail::floor_mod(micros_, detail::micros_per_day)); }
    constexpr std::int64_t order() const { return micros_; }

private:
    explicit constexpr Time(std::int64_t micros) : micros_(micros) {}
    std::int64_t micros_ = 0;
};

/// A length of time. It may be negative.
class Duration : public detail::Ordered<Duration> {
public:
    constexpr Duration() = default;
    static constexpr Duration from_micros(std::int64_t micros) { return Duration(micros); }
    constexpr std::int64_t as_micros() const { return micros_; }
    constexpr std::int64_t as_millis() const { return micros_ / 1000; }
    constexpr double as_seconds() const { return static_cast<double>(micros_) / 1e6; }
    constexpr std::int64_t order() const { return micros_; }

private:
    explicit constexpr Duration(std::int64_t micros) : micros_(micros) {}
    std::int64_t micros_ = 0;
};

/// A day in the Gregorian calendar.
class Date : public detail::Ordered<Date> {
public:
    struct YearMonthDay {
        int year, month, day;
    };

    constexpr Date() = default;
    static constexpr Date from_unix_days(std::int32_t days) { return Date(days); }
    /// Days since 1970-01-01.
    constexpr std::int32_t unix_days() const { return days_; }
    constexpr std::int64_t order() const { return days_; }

    /// The month and the day count from 1.
    constexpr YearMonthDay year_month_day() const {
        // Years counted from March put the leap day last; 400 of them repeat exactly.
        const std::int64_t days = std::int64_t{days_} + 719468;
        const int in_era = static_cast<int>(detail::floor_mod(days, 146097));
        const int years = (in_era - in_era / 1460 + in_era / 36524 - in_era / 146096) / 365;
        const int in_year = in_era - (365 * years + years / 4 - years / 100);
        const int months = (5 * in_year + 2) / 153;
        const int year = static_cast<int>(detail::floor_div(days, 146097)) * 400 + years + months / 10;
        return {year, (months + 2) % 12 + 1, in_year - (153 * months + 2) / 5 + 1};
    }

private:
    explicit constexpr Date(std::int32_t days) : days_(days) {}
    std::int32_t days_ = 0;
};

/// An instant, in UTC.
class DateTime : public detail::Ordered<DateTime> {
public:
    constexpr DateTime() = default;
    static constexpr DateTime from_unix_micros(std::int64_t micros) { return DateTime(micros); }
    /// Microseconds since 1970-01-01T00:00:00Z, leap seconds aside.
    constexpr std::int64_t unix_micros() const { return micros_; }
    constexpr Date date() const {
        return Date::from_unix_days(
            static_cast<std::int32_t>(detail::floor_div(micros_, detail::micros_per_day)));
    }
    constexpr Time time() const { return Time::from_micros(micros_).on_the_clock(); }
    constexpr std::int64_t order() const { return micros_; }

private:
    explicit constexpr DateTime(std::int64_t micros) : micros_(micros) {}
    std::int64_t micros_ = 0;
};

/// A gameplay tag such as `Stealth.Detection.Sight`, in its registered spelling.
class Tag : public detail::Ordered<Tag> {
public:
    explicit constexpr Tag(std::string_view name) : name_(name) {}
    constexpr std::string_view view() const { return name_; }
    constexpr std::string_view order() const { return name_; }

    /// Whether it is `ancestor` or lies under it. As in Unreal, ASCII case does not matter.
    bool is_under(std::string_view ancestor) const {
        if (name_.size() < ancestor.size()) return false;
        const auto lower = [](char letter) { return letter >= 'A' && letter <= 'Z' ? letter + 32 : letter; };
        for (std::size_t at = 0; at < ancestor.size(); ++at) {
            if (lower(name_[at]) != lower(ancestor[at])) return false;
        }
        return name_.size() == ancestor.size() || name_[ancestor.size()] == '.';
    }

    /// The tag directly above it.
    std::optional<Tag> parent() const {
        const std::size_t dot = name_.rfind('.');
        return dot < name_.size() ? std::optional(Tag({name_.data(), dot})) : std::nullopt;
    }

private:
    std::string_view name_;
};

/// Text that players read, as UTF-8.
class Text {
public:
    Text(detail::Bytes data, std::size_t at, Pack language) : data_(data), at_(at), language_(language) {}

    /// The text in the language that is mounted on its chunk, or the source text where there is none.
    std::string_view view() const {
        constexpr std::size_t row_size = 16;
        const std::uint64_t wanted = id();
        const detail::Archived part = language_.part(0);
        const detail::Bytes rows = part.bytes(detail::layout::part_data);
        const std::size_t count = part.u32(detail::layout::part_row_count);
        std::size_t low = 0, high = count < rows.size / row_size ? count : rows.size / row_size;
        while (wanted != 0 && low < high) {
            const std::size_t middle = low + (high - low) / 2;
            const std::uint64_t found = rows.u64(middle * row_size);
            if (found == wanted) return rows.pooled(middle * row_size + 8).view();
            if (found < wanted) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return source();
    }

    std::string_view source() const { return data_.pooled(at_).view(); }
    /// A hash of the text's stable key, or 0 for text that is never translated.
    std::uint64_t id() const { return data_.u64(at_ + 8); }
    /// The key that the text had in Unreal, as `namespace,key` or `table,key`. It may be empty.
    std::string_view engine_key() const { return data_.pooled(at_ + 16).view(); }

private:
    detail::Bytes data_;
    std::size_t at_;
    Pack language_;
};

enum class Interpolation { Linear, Constant, Cubic };

/// Points in order of x. The order of operations is part of the pack format.
class Curve {
public:
    struct Point {
        double x, y;
    };
    static constexpr std::size_t point_size = 16;

    Curve(detail::Bytes points, std::uint8_t kind)
        : points_(points), interpolation_(static_cast<Interpolation>(kind <= 2 ? kind : 0)) {}

    Interpolation interpolation() const { return interpolation_; }
    std::size_t size() const { return points_.size / point_size; }
    Point operator[](std::size_t index) const {
        return {points_.read<double>(index * point_size), points_.read<double>(index * point_size + 8)};
    }
    detail::Iterator<Curve> begin() const { return {*this, 0}; }
    detail::Iterator<Curve> end() const { return {*this, size()}; }

    /// The curve's value at `x`. It is level before the first point and after the last.
    double at(double x) const {
        using detail::rounded;
        const std::size_t next =
            detail::partition_point(size(), [&](std::size_t n) { return (*this)[n].x <= x; });
        if (next == 0) return (*this)[0].y;
        const Point from = (*this)[next - 1], to = (*this)[next];
        if (next == size() || interpolation_ == Interpolation::Constant) return from.y;
        const double width = rounded(to.x - from.x), rise = rounded(to.y - from.y);
        const double t = rounded(rounded(x - from.x) / width);
        if (interpolation_ == Interpolation::Linear) return rounded(from.y + rounded(rise * t));
        const double start = rounded(tangent(next - 1) * width), stop = rounded(tangent(next) * width);
        const double square = rounded(rounded(rounded(3.0 * rise) - rounded(2.0 * start)) - stop);
        const double cube = rounded(rounded(start + stop) - rounded(2.0 * rise));
        const double inner = rounded(start + rounded(t * rounded(square + rounded(t * cube))));
        return rounded(from.y + rounded(t * inner));
    }

private:
    // The harmonic mean of the slopes on either side, which keeps each segment monotone.
    double tangent(std::size_t index) const {
        using detail::rounded;
        if (index == 0) return slope(0);
        const double before = slope(index - 1);
        if (index + 1 == size()) return before;
        const double after = slope(index);
        if (!(rounded(before * after) > 0.0)) return 0.0;
        return rounded(rounded(rounded(2.0 * before) * after) / rounded(before + after));
    }

    double slope(std::size_t index) const {
        const Point from = (*this)[index], to = (*this)[index + 1];
        return detail::rounded(detail::rounded(to.y - from.y) / detail::rounded(to.x - from.x));
    }

    detail::Bytes points_;
    Interpolation interpolation_;
};

}  // namespace datac
