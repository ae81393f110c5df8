
// Plays the conversations of a `std/story` or `std/dialogue` table.
namespace datac {
namespace detail::story {

enum class Code : std::uint8_t {
    PushNothing = 1,
    PushFalse,
    PushTrue,
    PushNumber,
    PushString,
    Load,
    Store,
    Call,
    Not = 16,
    Negate,
    Floor,
    Truncate,
    Round,
    ToString,
    ToNumber,
    ToBool,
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
    Least,
    Most,
    RoundPlaces,
    Select,
    Goto = 64,
    Unless,
    Say,
    Offer,
    Options,
    Candidate,
    Pick,
    Jump,
    Detour,
    Return,
    Stop,
    Interrupt,
};

// What `Load` or `Call` expects, or what `Store` gives the game.
enum class Type : std::uint8_t { Logical, Real, Integer, FixedBits, String, Any, Unused };

inline constexpr std::uint32_t section_code = 4, section_plurals = 5, nowhere = 0xffffffff;

struct Node {
    std::uint64_t hash = 0;
    // The second is the variable that counts visits, by title. It is empty if they are not counted.
    View title, visits, code;
    // Each place's hash and offset in order of hash, and the plurals of the source language.
    Bytes places, plurals;
    Pack language;
};

// The entry that starts with this hash, or no bytes.
template <class Hash>
Bytes entry_of(Bytes entries, std::size_t size, Hash hash) {
    const auto is_before = [&](std::size_t position) { return entries.read<Hash>(position * size) < hash; };
    const Bytes entry = entries.slice(partition_point(entries.size / size, is_before) * size, size);
    return entry.read<Hash>(0) == hash ? entry : Bytes{};
}

DATAC_OUTLINE inline std::optional<Node> find_node(const BoundTable& table, std::uint64_t hash) {
    for (std::size_t mount = 0; mount < table.database->mount_count(); ++mount) {
        const Part part = table.part(mount);
        const Bytes section = part.entry.section(layout::part_sections, section_code);
        const Bytes entry = entry_of(Reader{section.view()}.list(16), 16, hash);
        Reader bytes{section.slice(entry.u32(8), entry.u32(12)).view()};
        const View title = bytes.str(), visits = bytes.str();
        const Bytes places = bytes.list(8);
        if (!bytes.ok()) continue;
        const Bytes plurals = part.entry.section(layout::part_sections, section_plurals);
        return Node{hash, title, visits, bytes.rest, places, plurals, part.mount->language};
    }
    return std::nullopt;
}

inline std::uint64_t title_hash(View title) { return murmur(bytes_of(title), 0); }

// Works out expressions.
class Evaluator : public Stack {
protected:
    Evaluator(StoryGame& game, char* start, std::size_t size) : Stack(start, size), game_(game) {}

    Variable number(double value) {
        return require(is_finite(value), StoryError::Arithmetic) ? Variable(value) : nothing();
    }
    Variable wrong_type() { return require(false, StoryError::WrongType), nothing(); }

    // As the game takes it.
    static std::optional<Variable> outgoing(const Variable& value, Type type) {
        if (is_nothing(value)) return std::nullopt;
        const bool is_whole =
            value.kind() == Kind::Real && (type == Type::Integer || type == Type::FixedBits);
        return is_whole ? Variable(to_signed(value.as_double())) : value;
    }

    // What the game has given.
    Variable incoming(const Variable& value, Type type) {
        if (value.kind() == Kind::Logical)
            return type == Type::Logical || type == Type::Any ? value : wrong_type();
        if (value.kind() == Kind::String) {
            return type == Type::String || type == Type::Any ? Variable(put(value.as_string()))
                                                             : wrong_type();
        }
        return type == Type::Logical || type == Type::String ? wrong_type()
                                                             : number(narrowed(value.as_double()));
    }

    void access(Code code) {
        const View name = str();
        const auto type = static_cast<Type>(byte());
        const Variable value = pop();
        const std::optional<Variable> key = outgoing(pop(), Type::Integer);
        if (!require(code == Code::Load || !is_nothing(value))) return;
        if (code == Code::Store) return game_.set(name, key, *outgoing(value, type)), tidy();
        const std::optional<Variable> given = game_.get(name, key);
        require(given || !is_nothing(value), StoryError::UnknownVariable);
        push(given ? incoming(*given, type) : value);
    }

    Variable apply(Code code, const Variable& value) {
        const double x = value.as_double();
        if (code == Code::ToString) return show(value);
        if (value.kind() == Kind::Logical) {
            if (code == Code::Not || code == Code::ToBool) return value.as_bool() == (code == Code::ToBool);
            if (code == Code::ToNumber) return x;
        } else if (value.kind() == Kind::Real && code != Code::Not) {
            if (code == Code::ToBool) return magnitude_bits(x) != 0;
            if (code == Code::ToNumber) return value;
            if (code == Code::Negate || code == Code::Floor)
                return narrowed(code == Code::Negate ? -x : floored(x));
            return narrowed(code == Code::Truncate ? truncated(x) : nearest(x));
        } else if (value.kind() == Kind::String) {
            const View text = trimmed(value.as_string());
            if (code == Code::ToBool && (is_word(text, "true") || is_word(text, "false")))
                return is_word(text, "true");
            const std::optional<Decimal> parsed = Decimal::parse(text);
            if (code == Code::ToNumber && parsed) return parsed->value();
        }
        return wrong_type();
    }

    Variable apply(Code code, const Variable& left, const Variable& right) {
        if (left.kind() != right.kind() || is_nothing(left)) return wrong_type();
        const double x = left.as_double(), y = right.as_double();
        if (code >= Code::Equal && code <= Code::GreaterOrEqual) {
            // Of two equal numbers, only a negative zero has other bits.
            const int order = left.kind() == Kind::String ? left.as_string().compare(right.as_string())
                              : x == y ? three_way(reinterpret<std::int64_t>(x), reinterpret<std::int64_t>(y))
                                       : three_way(x, y);
            if (code == Code::Equal || code == Code::NotEqual) return (order == 0) == (code == Code::Equal);
            if (code == Code::Less || code == Code::GreaterOrEqual)
                return (order < 0) == (code == Code::Less);
            return (order > 0) == (code == Code::Greater);
        }
        if (code == Code::And || code == Code::Or) {
            if (left.kind() != Kind::Logical) return wrong_type();
            return left.as_bool() == (code == Code::Or) ? left : right;
        }
        if (code == Code::Add && left.kind() == Kind::String) {
            const std::size_t start = used;
            return show(left), show(right), since(start);
        }
        if (left.kind() != Kind::Real) return wrong_type();
        if (code == Code::Add || code == Code::Subtract)
            return number(narrowed(code == Code::Add ? x + y : x - y));
        if (code == Code::Multiply) return number(narrowed(x * y));
        if (code == Code::Least || code == Code::Most)
            return narrowed((x < y) == (code == Code::Least) ? x : y);
        if (code == Code::RoundPlaces) {
            const double scale = static_cast<double>(power_of_ten(y < 15 ? to_unsigned(y) : 15));
            return number(narrowed(nearest(rounded(x * scale)) / scale));
        }
        if (!require(magnitude_bits(y) != 0, StoryError::Arithmetic)) return nothing();
        return number(narrowed(code == Code::Divide ? x / y : remainder_of(x, y)));
    }

    StoryGame& game_;
};

// Runs a story's steps.
class Runner : Evaluator {
public:
    Runner(const BoundTable& table, Play& play, StoryGame& game, char* start, std::size_t size)
        : Evaluator(game, start, size), table_(table), play_(play) {}

    StoryEvent next() {
        if (play_.is_over()) return {};
        resume();
        if (play_.phase_ != Play::running) {
            const Options options = read_options();
            go(play_.is_choosing()            ? options.conditions
               : play_.phase_ == Play::passed ? options.pass
                                              : offset_of(options.each, 8, play_.phase_, 4));
        }
        for (std::uint32_t left = 4000000; require(left > 0, StoryError::Endless); --left) {
            const auto code = static_cast<Code>(byte());
            if (code == Code::Say) {
                const std::uint32_t place = u32();
                const StoryEvent said = say();
                pause(place, Play::running);
                return said;
            }
            if (code != Code::Options) {
                step(code);
            } else if (const Options options = read_options(); ok()) {
                const bool may_pass = options.pass != nowhere;
                play_.enabled_ = std::exchange(enabled_, 0u);
                offered_ = 0;
                if (play_.enabled_ != 0 || !may_pass) {
                    pause(options.place, may_pass ? Play::choosing_or_passing : Play::choosing);
                    return {StoryEvent::Kind::Options, {}, options.each.size / 8, may_pass};
                }
                go(options.pass);
            }
            if (ok() && play_.is_over()) return {};
        }
        return failure();
    }

    StoryEvent option(std::size_t position) {
        if (require(play_.is_choosing(), StoryError::NoSuchOption)) resume();
        go(offset_of(read_options().each, 8, position, 0));
        while (ok()) {
            const auto code = static_cast<Code>(byte());
            if (code == Code::Say) return u32(), say();
            evaluate(code);
        }
        return failure();
    }

private:
    struct Options {
        std::uint32_t place, conditions, pass;
        // For each, the offsets of its text and of what choosing it does.
        Bytes each;
    };

    // The member of a group that will play, unless a better one follows. There is none while `equals` is 0.
    struct Best {
        std::int64_t rank = 0;
        std::uint64_t equals = 0;
        std::uint32_t offset = 0;
        View counter, key;
    };

    StoryEvent failure() const { return {StoryEvent::Kind::Failed, {}, 0, false, error}; }

    Options read_options() {
        const std::uint32_t place = u32(), conditions = u32(), pass = u32();
        return {place, conditions, pass, list(8)};
    }

    std::uint32_t offset_of(Bytes each, std::size_t size, std::size_t position, std::size_t at) {
        return require(position < each.size / size, StoryError::NoSuchOption) ? each.u32(position * size + at)
                                                                              : 0;
    }

    void go(std::uint32_t offset) {
        if (require(offset <= node_.code.size())) rest = tail(node_.code, offset);
    }

    void resume() {
        const Play::Frame frame = play_.frames_[play_.depth_ - 1];
        const std::optional<Node> found = find_node(table_, frame.node);
        node_ = found.value_or(Node{});
        const Bytes place = frame.place == 0 ? Bytes{} : entry_of(node_.places, 8, frame.place);
        require(found && (frame.place == 0 || place.size != 0), StoryError::PlaceGone);
        go(place.u32(4));
    }

    void pause(std::uint32_t place, std::uint8_t phase) {
        if (!ok()) return;
        play_.frames_[play_.depth_ - 1].place = place;
        play_.phase_ = phase;
    }

    void step(Code code) {
        if (code == Code::Goto) {
            go(u32());
        } else if (code == Code::Unless) {
            const std::uint32_t otherwise = u32();
            if (require(otherwise <= node_.code.size()) && !pop_bool()) go(otherwise);
        } else if (code == Code::Offer && offered_ < max_options) {
            enabled_ |= std::uint64_t{pop_bool()} << offered_++;
        } else if (code == Code::Candidate) {
            candidate();
        } else if (code == Code::Pick) {
            offered_ = 0;
            if (std::exchange(best_.equals, 0u) != 0) count(best_.counter, best_.key), go(best_.offset);
        } else if (code == Code::Interrupt) {
            const Bytes offsets = list(4);
            if (!ok()) return;
            if (const std::optional<std::size_t> taken = game_.interrupt())
                go(offset_of(offsets, 4, *taken, 0));
        } else if (code == Code::Jump || code == Code::Detour) {
            enter(code);
        } else if (code == Code::Stop || code == Code::Return) {
            leave(code == Code::Stop ? 0 : play_.depth_ - 1);
            if (!play_.is_over()) resume();
        } else {
            return evaluate(code);
        }
        tidy();
    }

    // Runs an instruction that does not move about in the code.
    void evaluate(Code code) {
        if (code == Code::PushNothing) return push(nothing());
        if (code == Code::PushFalse || code == Code::PushTrue) return push(code == Code::PushTrue);
        if (code == Code::PushNumber) return push(number(take(8).read<double>(0)));
        if (code == Code::PushString) return push(put(str()));
        if (code == Code::Load || code == Code::Store) return access(code);
        if (code == Code::Call) return call();
        const Variable last = pop();
        if (code >= Code::Not && code <= Code::ToBool) return push(apply(code, last));
        const Variable before = pop();
        if (code >= Code::Add && code <= Code::RoundPlaces) return push(apply(code, before, last));
        if (require(code == Code::Select)) push(pop_bool() ? before : last);
    }

    void call() {
        constexpr std::uint8_t no_chance = 0, whole = 2;
        const View name = str();
        const auto type = static_cast<Type>(byte());
        const std::uint8_t chance = byte(), size = byte();
        for (std::size_t left = size; left > 0; --left) require(!is_nothing(pop()));
        if (!ok()) return;
        const Variable* const arguments = operands.data() + depth;
        const std::optional<Variable> result = game_.call(name, arguments, size);
        if (type == Type::Unused) return tidy();
        if (result) return push(incoming(*result, type));
        if (!require(chance != no_chance, StoryError::UnknownFunction)) return;
        double least = 0, most = 1;
        if ((size == 1 || size == 2) && arguments[0].kind() == Kind::Real &&
            arguments[size - 1].kind() == Kind::Real) {
            least = size == 1 ? 1 : arguments[0].as_double();
            most = arguments[size - 1].as_double();
            if (size == 2 && most < least) std::swap(least, most);
        }
        const std::uint64_t drawn = play_.draw();
        if (chance != whole) {
            const double fraction = static_cast<double>(drawn >> 40) / 0x1p24;
            return push(number(narrowed(least + rounded(rounded(most - least) * rounded(fraction)))));
        }
        least = rounded(static_cast<double>(to_signed(least)));
        const std::uint64_t span =
            to_unsigned(rounded(rounded(static_cast<double>(to_signed(most))) - least));
        push(number(narrowed(least + rounded(static_cast<double>(drawn % (~span == 0 ? span : span + 1))))));
    }

    // Runs the rest of a `Say`, after its place.
    StoryEvent say() {
        constexpr std::uint8_t marked_up = 0, command = 2;
        const std::uint8_t kind = byte();
        // A stored text with this id and an empty source, which is what it reads as with no translation.
        const std::uint64_t stored[] = {0, take(8).u64(0)};
        const Text lookup({reinterpret_cast<const char*>(stored), sizeof stored}, 0, node_.language);
        const View id = str(), tags = str(), speaker = str(), source = str(), placeholders = str();
        const View translation = lookup.view();
        const bool is_translated = translation.data() != lookup.source().data();
        const View text = is_translated ? translation : source;
        Writer writer(*this, placeholders,
                      is_translated ? node_.language.part(0).section(layout::part_sections, section_plurals)
                                    : node_.plurals,
                      kind == marked_up);
        const std::size_t start = used;
        writer.plain(speaker);
        const View who = since(start);
        if (require(kind <= command)) kind == marked_up ? writer.marked_up(text, game_) : writer.plain(text);
        if (!ok()) return failure();
        return {kind == command ? StoryEvent::Kind::Command : StoryEvent::Kind::Line,
                {who, since(start + who.size()), id, tags}};
    }

    void enter(Code code) {
        const Variable title = pop();
        require(title.kind() == Kind::String, StoryError::WrongType);
        const std::optional<Node> found = find_node(table_, title_hash(title.as_string()));
        if (!require(found.has_value(), StoryError::NoSuchNode)) return;
        if (code == Code::Jump) {
            leave(0);
        } else if (require(play_.depth_ < max_detours, StoryError::Endless)) {
            pause(u32(), Play::running);
        }
        if (!ok()) return;
        node_ = *found;
        play_.frames_[play_.depth_++] = {node_.hash, 0};
        play_.phase_ = Play::running;
        go(0);
    }

    // Leaves nodes until this many are left. A visit counts once it is over.
    void leave(int kept) {
        while (play_.depth_ > kept) {
            const std::optional<Node> left = find_node(table_, play_.frames_[--play_.depth_].node);
            if (left && !left->visits.empty()) count(left->visits, left->title);
        }
    }

    std::uint32_t counted(View counter, View key) {
        const std::optional<Variable> value = game_.get(counter, Variable(key));
        if (!value || value->kind() == Kind::Logical || magnitude_bits(value->as_double()) > infinity_bits)
            return 0;
        const std::uint64_t times = to_unsigned(value->as_double());
        return static_cast<std::uint32_t>(times < 0x7fffffff ? times : 0x7fffffff);
    }

    void count(View counter, View key) {
        game_.set(counter, Variable(key), std::int64_t{counted(counter, key)} + 1);
    }

    void candidate() {
        const View counter = str(), key = str(), tags = str();
        const std::uint32_t complexity = u32(), offset = u32();
        const std::size_t position = offered_++;
        if (!pop_bool()) return;
        const std::uint32_t seen = counted(counter, key);
        const bool is_first = best_.equals == 0;
        const Saliency saliency = play_.saliency_;
        const std::optional<std::int64_t> own = game_.rank({position, is_first, complexity, seen, tags});
        const std::int64_t penalty = saliency == Saliency::Best ? 0 : std::int64_t{seen} << 32;
        const std::int64_t rank = own.value_or(saliency == Saliency::First ? 0 : complexity - penalty);
        if (is_first || rank > best_.rank) {
            best_ = {rank, 1, offset, counter, key};
        } else if (rank == best_.rank && !own && saliency == Saliency::RandomBestLeastRecentlySeen) {
            // Each of the equals so far is as likely to be the one that is kept.
            if (play_.draw() % ++best_.equals == 0) best_ = {rank, best_.equals, offset, counter, key};
        }
    }

    const BoundTable& table_;
    Play& play_;
    Node node_;
    // How many options, or members of a group, have had their conditions worked out.
    std::size_t offered_ = 0;
    std::uint64_t enabled_ = 0;
    Best best_;
};

}  // namespace detail::story

/// A table's conversations, in the packs that are mounted. The game owns all the state: its variables,
/// behind a `StoryGame`, and the place in the conversation, a `Play`.
class Story {
public:
    /// A table that is not a story has no nodes.
    template <class Row>
    explicit Story(const TableOf<Row>& table) : table_(table.table_) {}

    /// Begins a conversation, if a node has this title. The same `seed` gives the same dice.
    std::optional<Play> start(std::string_view title, Saliency saliency, std::uint64_t seed) const {
        Play play;
        play.frames_[0].node = detail::story::title_hash(title);
        play.depth_ = 1;
        play.saliency_ = saliency;
        play.seed_ = seed;
        return detail::story::find_node(*table_, play.frames_[0].node) ? std::optional(play) : std::nullopt;
    }

    /// Runs up to the next event, whose text is put in `buffer`. Until a choice is made, it gives the options
    /// again. After a failure the conversation cannot go on, though some variables may have been set.
    StoryEvent next(Play& play, StoryGame& game, char* buffer, std::size_t size) const {
        return detail::story::Runner(*table_, play, game, buffer, size).next();
    }

    /// One of the options that are on offer, as a line. `Play::is_enabled` says whether it can be chosen.
    StoryEvent option(Play& play, std::size_t position, StoryGame& game, char* buffer,
                      std::size_t size) const {
        return detail::story::Runner(*table_, play, game, buffer, size).option(position);
    }

private:
    const detail::BoundTable* table_;
};

}  // namespace datac
