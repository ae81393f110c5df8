// Finds keys in maps of several sizes, beside a search through their entries.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "data.hpp"

// The best of nine rounds, in nanoseconds a key. Each key's value is its number.
template <class Find>
double time_keys(std::size_t size, Find find) {
    constexpr std::size_t count = 1000;
    std::vector<std::pair<std::string, int>> keys;
    for (std::size_t at = 0; at < count; ++at) {
        const int number = static_cast<int>(at * 7919 % size);
        keys.emplace_back("key_" + std::to_string(number), number);
    }
    std::chrono::duration<double, std::nano> best = std::chrono::hours(1);
    for (int round = 0; round < 9; ++round) {
        const auto start = std::chrono::steady_clock::now();
        for (const auto& [key, value] : keys) {
            if (find(std::string_view(key)) != value) std::abort();
        }
        best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
    }
    return best.count() / count;
}

int main() {
    std::ifstream file("out/default/base.pack", std::ios::binary);
    const std::string pack(std::istreambuf_iterator<char>(file), {});
    game::Data data;
    if (data.open(pack.data(), pack.size())) return 1;
    for (const auto shop : data.shops()) {
        const auto prices = shop.prices();
        const double found =
            time_keys(prices.size(), [&](auto key) { return prices.find(key).value_or(-1); });
        const double searched = time_keys(prices.size(), [&](auto key) {
            for (const auto entry : prices) {
                if (entry.first == key) return entry.second;
            }
            return -1;
        });
        std::printf("a map of %zu: find %.0f ns, each entry in turn %.0f ns (%.1fx)\n", prices.size(), found,
                    searched, searched / found);
    }
}
