// The C++ side of the loader benchmark. `lookups.rs` does the same work.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iterator>
#include <string>
#include <unordered_map>
#include <vector>

#include "data.hpp"
#ifdef WITH_FLATBUFFERS
#include "items_generated.h"
#endif

constexpr std::size_t lookups = 500000, rounds = 9;

struct Deserialized {
    std::string name;
    bench::Rarity rarity;
    int level, price, stack;
    float weight, crit;
    bool tradable;
    std::string icon;
    std::vector<int> effects;
    std::string faction;
};

static std::unordered_map<std::string, Deserialized> deserialize(const bench::Data& data) {
    std::unordered_map<std::string, Deserialized> map;
    for (const auto row : data.items()) {
        std::vector<int> effects;
        for (const int effect : row.effects()) effects.push_back(effect);
        map[std::string(row.id())] = {std::string(row.name()),
                                      row.rarity(),
                                      row.level(),
                                      row.price(),
                                      row.stack(),
                                      row.weight(),
                                      row.crit(),
                                      row.tradable(),
                                      std::string(row.icon()),
                                      effects,
                                      std::string(row.faction().id())};
    }
    return map;
}

// Reads a byte of the name, so that every contender has to reach it.
static std::uint64_t total(int level, int price, float weight, std::string_view name) {
    return static_cast<std::uint64_t>(level + price + static_cast<int>(weight) + name[0]);
}

template <class T>
static const T& opaque(const T& value) {
    asm volatile("" : : "r"(&value) : "memory");
    return value;
}

struct Contender {
    const char* name;
    std::size_t steps;
    std::function<std::uint64_t()> work;
};

// Prints the least time that each contender takes for a step, beside the first's. They take turns, and must
// agree.
static void race(const char* title, const std::vector<Contender>& contenders) {
    std::vector<double> best(contenders.size(), 1e18);
    std::optional<std::uint64_t> agreed;
    for (std::size_t turn = 0; turn < rounds * best.size(); ++turn) {
        const auto& [name, steps, work] = contenders[turn % best.size()];
        const auto start = std::chrono::steady_clock::now();
        const std::uint64_t result = work();
        const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
        best[turn % best.size()] =
            std::min(best[turn % best.size()], took.count() / static_cast<double>(steps));
        if (agreed.value_or(result) != result) std::abort();
        agreed = result;
    }
    std::printf("  %-12s %s %.0f ns", title, contenders[0].name, best[0]);
    for (std::size_t at = 1; at < best.size(); ++at)
        std::printf(", %s %.0f ns (%.2fx)", contenders[at].name, best[at], best[at] / best[0]);
    std::printf("\n");
}

template <class LookUp>
static std::function<std::uint64_t()> each(const std::vector<std::string>& keys, LookUp look_up) {
    return [&keys, look_up] {
        std::uint64_t sum = 0;
        for (const std::string& key : keys) sum += look_up(opaque(key));
        return sum;
    };
}

static std::vector<std::uint8_t> read_file(const char* path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

int main(int, char** arguments) {
    const auto pack = read_file(arguments[1]);
    const auto open = [&] {
        std::size_t rows = 0;
        for (int step = 0; step < 1000; ++step) {
            bench::Data data;
            rows = data.open(opaque(pack).data(), pack.size()) ? 0 : opaque(data).items().size();
        }
        return rows;
    };

    bench::Data data;
    if (data.open(pack.data(), pack.size())) return 1;
    const auto map = deserialize(data);
    std::vector<std::string> keys;
    for (std::uint64_t state = 1; keys.size() < lookups;) {
        char key[32];
        state = state * 6364136223846793005 + 1;
        std::snprintf(key, sizeof key, "item_%07u", static_cast<unsigned>((state >> 33) % map.size()));
        keys.emplace_back(key);
    }
    const auto in_pack = [&](const std::string& key) {
        const auto row = data.items().get(key);
        return row ? total(row->level(), row->price(), row->weight(), row->name()) : 0;
    };
    const auto in_map = [&](const std::string& key) {
        const auto found = map.find(key);
        return found == map.end() ? 0
                                  : total(found->second.level, found->second.price, found->second.weight,
                                          found->second.name);
    };
    std::vector<Contender> opens = {{"datac", 1000, open}};
    std::vector<Contender> finds = {{"datac", lookups, each(keys, in_pack)}};

#ifdef WITH_FLATBUFFERS
    const auto buffer = read_file(arguments[2]);
    const auto* flat = GetDb(buffer.data())->items();
    const auto verify = [&] {
        flatbuffers::Verifier verifier(opaque(buffer).data(), buffer.size(), 64, UINT32_MAX);
        return VerifyDbBuffer(verifier) ? GetDb(buffer.data())->items()->size() : 0;
    };
    const auto in_buffer = [&](const std::string& key) {
        const Item* item = flat->LookupByKey(key.c_str());
        return item ? total(item->level(), item->price(), item->weight(), item->name()->string_view()) : 0;
    };
    opens.push_back({"FlatBuffers", 1, verify});
    finds.push_back({"FlatBuffers", lookups, each(keys, in_buffer)});
#endif

    finds.push_back({"unordered_map", lookups, each(keys, in_map)});
    race("C++ open:", opens);
    race("C++ lookup:", finds);
}
