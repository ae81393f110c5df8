
// What a game sees of a story: its events, its hooks, and the place in a conversation.
namespace datac {

class Story;

namespace detail::story {
class Runner;
inline constexpr std::size_t max_stack = 32, max_detours = 32, max_options = 64;
}  // namespace detail::story

/// Why a conversation cannot go on.
enum class StoryError {
    NoError,
    /// No mounted pack has a node with this title.
    NoSuchNode,
    /// A hotfix has taken away the step that a `Play` was at, or its chunk is not mounted.
    PlaceGone,
    /// There is no such option to choose, or it is disabled.
    NoSuchOption,
    /// The game has no value for a variable with no `start`.
    UnknownVariable,
    /// The game gave no result for a function.
    UnknownFunction,
    /// The game gave a value of another type than the script uses, or a string is not a number.
    WrongType,
    /// Something was divided by zero, or overflowed.
    Arithmetic,
    /// The text does not fit in the buffer.
    BufferTooSmall,
    /// It ran four million instructions with nothing to show, or has 32 detours under way.
    Endless,
    /// The code is damaged, or comes from a newer datac.
    BadCode,
};

/// How one line or node of a group is picked from those that are available.
enum class Saliency : std::uint8_t {
    First,
    /// The first of those with the most conditions.
    Best,
    /// The best of those that have played least often.
    BestLeastRecentlySeen,
    /// The same, by chance among equals. It is Yarn's default.
    RandomBestLeastRecentlySeen,
};

/// A line or an option, in the mounted language, with its values filled in and its markup taken out.
struct StoryLine {
    /// Who says it, as the script names them. It may be empty.
    std::string_view speaker;
    std::string_view text;
    /// Its `#line:` id, or in `std/dialogue` its node's. It may be empty.
    std::string_view id;
    /// Its other hashtags, without `#` and parted by spaces.
    std::string_view tags;
};

/// What happens next in a conversation.
struct [[nodiscard]] StoryEvent {
    enum class Kind { Line, Options, Command, End, Failed };

    Kind kind = Kind::End;
    /// For `Line`. A `Command` is its `text`.
    StoryLine line;
    /// For `Options`. Disabled ones count too.
    std::size_t count = 0;
    /// For `Options`: the player may choose none of them.
    bool may_pass = false;
    /// For `Failed`.
    StoryError error = StoryError::NoError;
};

/// A line or a node of a group, whose conditions hold.
struct StoryCandidate {
    /// In its group, from 0.
    std::size_t position;
    /// No earlier one of its group is available.
    bool is_first;
    /// How many conditions it has, and how often it has played.
    std::uint32_t complexity, seen;
    /// A line's hashtags, or a node's headers as `name:value`, parted by spaces.
    std::string_view tags;
};

/// What a story needs of the game. It keeps its own counts there too, under names such as `story.visits`.
/// A string that the game is given is good only during the call. One that it returns must outlast the
/// return, and is copied at once.
class StoryGame {
public:
    virtual ~StoryGame() = default;

    /// A variable; for a map, its entry for `key`. With no answer, it has its `start`.
    virtual std::optional<Variable> get(std::string_view name, std::optional<Variable> key) = 0;
    /// A `fixed` comes as an integer, of its bits.
    virtual void set(std::string_view name, std::optional<Variable> key, Variable value) = 0;

    /// Runs one of the game's functions. No answer is an error if the script uses the result. It is asked
    /// about `dice` and the other random functions too, and there no answer leaves them to the story.
    virtual std::optional<Variable> call(std::string_view /*name*/, const Variable* /*arguments*/,
                                         std::size_t /*count*/) {
        return std::nullopt;
    }
    /// Ranks a member of a group, in place of the `Saliency`. The first with the highest rank plays.
    virtual std::optional<std::int64_t> rank(const StoryCandidate&) { return std::nullopt; }
    /// Asked after a line that has `interrupts`: which of them the player took, if any.
    virtual std::optional<std::size_t> interrupt() { return std::nullopt; }
    /// Told of each tag that is taken out of a line, such as `wave size=2`, with its place in bytes.
    virtual void markup(std::size_t /*position*/, std::string_view /*tag*/) {}
};

/// A conversation under way. It holds no pointer, so it outlives a reload, and it can go in a save file.
class Play {
public:
    static constexpr std::size_t saved_size = 20 + detail::story::max_detours * 12;

    /// One that is over.
    Play() = default;

    bool is_over() const { return depth_ == 0; }

    /// Whether this one of the options on offer can be chosen.
    bool is_enabled(std::size_t position) const {
        return is_choosing() && position < detail::story::max_options && (enabled_ >> position & 1) != 0;
    }

    /// Takes an option, or where the event allows it none. False if that cannot be chosen.
    [[nodiscard]] bool choose(std::optional<std::size_t> position) {
        if (position ? !is_enabled(*position) : phase_ != choosing_or_passing) return false;
        phase_ = position ? static_cast<std::uint8_t>(*position) : passed;
        return true;
    }

    /// The same in Rust, C++ and C#, on every platform.
    std::array<std::uint8_t, saved_size> to_bytes() const {
        std::array<std::uint8_t, saved_size> bytes{{1, depth_, phase_, static_cast<std::uint8_t>(saliency_)}};
        std::memcpy(&bytes[4], &enabled_, 8);
        std::memcpy(&bytes[12], &seed_, 8);
        for (std::size_t position = 0; position < depth_; ++position) {
            std::memcpy(&bytes[20 + position * 12], &frames_[position].node, 8);
            std::memcpy(&bytes[28 + position * 12], &frames_[position].place, 4);
        }
        return bytes;
    }

    /// Nothing for bytes that `to_bytes` did not write.
    static std::optional<Play> from_bytes(const void* bytes, std::size_t size) {
        const detail::Bytes saved{static_cast<const char*>(bytes), bytes ? size : 0};
        const auto byte = [&](std::size_t at) { return saved.read<std::uint8_t>(at); };
        if (size != saved_size || byte(0) != 1 || byte(1) > detail::story::max_detours || byte(3) > 3) {
            return std::nullopt;
        }
        Play play;
        play.depth_ = byte(1);
        play.phase_ = byte(2);
        play.saliency_ = static_cast<Saliency>(byte(3));
        play.enabled_ = saved.u64(4);
        play.seed_ = saved.u64(12);
        for (std::size_t position = 0; position < play.depth_; ++position) {
            play.frames_[position] = {saved.u64(20 + position * 12), saved.u32(28 + position * 12)};
        }
        return play;
    }

private:
    friend class Story;
    friend class detail::story::Runner;

    // Below these, the phase is the position of the option that has been chosen.
    static constexpr std::uint8_t passed = 252, choosing_or_passing = 253, choosing = 254, running = 255;

    // A node, and the step in it that has just run, or 0. Both go by hashes, so that they outlast a hotfix.
    struct Frame {
        std::uint64_t node;
        std::uint32_t place;
    };

    bool is_choosing() const { return !is_over() && (phase_ == choosing || phase_ == choosing_or_passing); }

    // SplitMix64.
    std::uint64_t draw() {
        std::uint64_t mixed = seed_ += 0x9e3779b97f4a7c15;
        mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
        mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
        return mixed ^ (mixed >> 31);
    }

    // The node that it began or last jumped to, then each detour.
    Frame frames_[detail::story::max_detours] = {};
    std::uint8_t depth_ = 0, phase_ = running;
    Saliency saliency_ = Saliency::RandomBestLeastRecentlySeen;
    // The first has a bit for each option on offer.
    std::uint64_t enabled_ = 0, seed_ = 0;
};

}  // namespace datac
