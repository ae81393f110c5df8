// Searches large maps. See `maps.rs` beside the drivers' folder.

#include <fstream>
#include <iostream>
#include <iterator>
#include <string>

#include "data.hpp"

template <class Find>
static void print_sum(Find find) {
    std::int64_t sum = 0;
    for (std::int64_t number = 0; number < 100; ++number) sum += (number + 1) * find(number).value_or(0);
    std::cout << sum << " ";
}

int main(int, char** arguments) {
    std::ifstream file(std::string(arguments[1]) + "/base.pack", std::ios::binary);
    const std::string pack(std::istreambuf_iterator<char>(file), {});
    game::Data data;
    if (data.open(pack.data(), pack.size())) return 1;
    for (const auto shop : data.shops()) {
        print_sum([&](auto number) { return shop.names().find("é" + std::to_string(number)); });
        print_sum([&](auto number) { return shop.numbers().find((number - 50) * 0x100000001); });
        print_sum([&](auto number) { return shop.members().find(static_cast<game::Member>(number - 50)); });
        print_sum([&](auto number) { return shop.items().find("item" + std::to_string(number)); });
        print_sum(
            [&](auto number) { return shop.cells().find(number / 10, "c" + std::to_string(number % 10)); });
        std::cout << "\n";
    }
}
