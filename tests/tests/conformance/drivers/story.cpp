// Takes a folder and perhaps a language, and plays a story by the orders on its input, as
// `tests/stories/driver.rs` does. `TABLE` names the table.
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <list>
#include <map>
#include <string>

#include "data.hpp"

#ifndef TABLE
#define TABLE story
#endif

using datac::StoryError;
using datac::Variable;
using Event = datac::StoryEvent::Kind;
using Kind = Variable::Kind;

static void say(StoryError error) {
    const char* const names[] = {"NoError",         "NoSuchNode",      "PlaceGone", "NoSuchOption",
                                 "UnknownVariable", "UnknownFunction", "WrongType", "Arithmetic",
                                 "BufferTooSmall",  "Endless",         "BadCode"};
    std::cout << "error " << names[static_cast<int>(error)] << '\n';
}

static void say(const char* what, const datac::StoryLine& line) {
    std::cout << what << ' ' << line.speaker << '|' << line.text << '|' << line.id << '|' << line.tags
              << '\n';
}

static std::string full_name(std::string_view name, std::optional<Variable> key) {
    if (key && key->kind() == Kind::String) return std::string(name) + "." + std::string(key->as_string());
    if (key && key->kind() == Kind::Integer) return std::string(name) + "." + std::to_string(key->as_int());
    return std::string(name);
}

struct Host final : datac::StoryGame {
    std::map<std::string, Variable> values;
    std::map<std::string, std::string> strings;
    std::size_t preferred = 0, interrupting = 0;

    void keep(const std::string& name, Variable value) {
        if (value.kind() == Kind::String) value = std::string_view(strings[name] = value.as_string());
        values.insert_or_assign(name, value);
    }

    std::optional<Variable> get(std::string_view name, std::optional<Variable> key) override {
        const auto found = values.find(full_name(name, key));
        return found == values.end() ? std::nullopt : std::optional(found->second);
    }

    void set(std::string_view name, std::optional<Variable> key, Variable value) override {
        std::cout << "set " << full_name(name, key);
        switch (value.kind()) {
            case Kind::Logical: std::cout << " bool " << (value.as_bool() ? "true" : "false"); break;
            case Kind::Integer: std::cout << " int " << value.as_int(); break;
            case Kind::Real:
                std::cout << " number " << datac::detail::reinterpret<std::uint64_t>(value.as_double());
                break;
            case Kind::String: std::cout << " string " << value.as_string(); break;
        }
        std::cout << '\n';
        keep(full_name(name, key), value);
    }

    // The functions that Yarn's own tests expect of a game.
    std::optional<Variable> call(std::string_view name, const Variable* arguments,
                                 std::size_t count) override {
        const auto are = [&](std::size_t wanted, Kind kind) {
            std::size_t alike = 0;
            while (alike < count && arguments[alike].kind() == kind) ++alike;
            return count == wanted && alike == count;
        };
        if (name == "assert" && !(are(1, Kind::Logical) && arguments[0].as_bool())) std::cout << "failed\n";
        if (name == "add_three_operands" && are(3, Kind::Real)) {
            return arguments[0].as_double() + arguments[1].as_double() + arguments[2].as_double();
        }
        if (name == "dummy_number") return 1;
        if (name == "dummy_bool") return true;
        if (name == "dummy_string") return "string";
        if (name == "get_quest_status") return "InProgress";
        return std::nullopt;
    }

    std::optional<std::int64_t> rank(const datac::StoryCandidate& one) override {
        if (preferred == 0) return std::nullopt;
        std::cout << "rank " << one.position << ' ' << one.is_first << ' ' << one.complexity << ' '
                  << one.seen << ' ' << one.tags << '\n';
        return one.position + 1 == preferred ? 1 : 0;
    }

    std::optional<std::size_t> interrupt() override {
        if (interrupting == 0) return std::nullopt;
        return std::exchange(interrupting, 0u) - 1;
    }

    void markup(std::size_t position, std::string_view tag) override {
        std::cout << "markup " << position << ' ' << tag << '\n';
    }
};

static void next(datac::Story story, datac::Play& play, Host& host) {
    char buffer[4096];
    const auto saved = play.to_bytes();
    play = datac::Play::from_bytes(saved.data(), saved.size()).value();
    const datac::StoryEvent event = story.next(play, host, buffer, sizeof buffer);
    switch (event.kind) {
        case Event::Line: return say("line", event.line);
        case Event::Command: std::cout << "command " << event.line.text << '\n'; return;
        case Event::End: std::cout << "end\n"; return;
        case Event::Failed: return say(event.error);
        case Event::Options: break;
    }
    for (std::size_t position = 0; position < event.count; ++position) {
        const datac::StoryEvent option = story.option(play, position, host, buffer, sizeof buffer);
        if (option.kind == Event::Failed) return say(option.error);
        say(play.is_enabled(position) ? "option 1" : "option 0", option.line);
    }
    if (event.may_pass) std::cout << "pass\n";
}

// Takes the first word off the text.
static std::string word(std::string& text) {
    const std::string first = text.substr(0, text.find(' '));
    text.erase(0, first.size() + 1);
    return first;
}

int main(int count, char** arguments) {
    if (count < 2) return 2;
    std::list<std::string> files;
    const auto read = [&](const char* name) {
        std::ifstream file(std::string(arguments[1]) + "/" + name, std::ios::binary);
        if (!file) return datac::FileBytes{};
        files.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
        return datac::FileBytes{files.back().data(), files.back().size()};
    };
    datac::DataBuild<game::Data> build;
    if (const datac::Error error = build.open(read, count > 2 ? arguments[2] : "")) {
        std::cerr << error.name << ": " << error.message() << '\n';
        return 2;
    }
    const datac::Story story(build.data().TABLE());
    Host host;
    std::optional<datac::Play> play;
    datac::Saliency saliency = datac::Saliency::BestLeastRecentlySeen;
    std::uint64_t seed = 0;
    for (std::string rest; std::getline(std::cin, rest);) {
        const std::string verb = word(rest);
        const std::uint64_t wide = std::strtoull(rest.c_str(), nullptr, 10);
        const auto number = static_cast<std::size_t>(wide);
        if (verb == "saliency") {
            saliency = static_cast<datac::Saliency>(number);
        } else if (verb == "seed") {
            seed = wide;
        } else if (verb == "rank") {
            host.preferred = number;
        } else if (verb == "interrupt") {
            host.interrupting = number;
        } else if (verb == "set") {
            const std::string name = word(rest), type = word(rest);
            host.keep(name, type == "bool"     ? Variable(rest == "true")
                            : type == "int"    ? Variable(std::strtoll(rest.c_str(), nullptr, 10))
                            : type == "number" ? Variable(std::strtod(rest.c_str(), nullptr))
                                               : Variable(std::string_view(rest)));
        } else if (verb == "start") {
            const std::optional<datac::Play> started = story.start(rest, saliency, seed);
            if (started) play = started;
            if (!started) say(StoryError::NoSuchNode);
        } else if (verb == "next" && play) {
            next(story, *play, host);
        } else if (verb == "choose" && play) {
            if (!play->choose(number == 0 ? std::nullopt : std::optional(number - 1)))
                say(StoryError::NoSuchOption);
        } else if (verb == "save" && play) {
            std::cout << "save ";
            for (const std::uint8_t byte : play->to_bytes())
                std::cout << "0123456789abcdef"[byte >> 4] << "0123456789abcdef"[byte & 15];
            std::cout << '\n';
        } else {
            std::cerr << "no order `" << verb << "` can be given here\n";
            return 2;
        }
    }
}
