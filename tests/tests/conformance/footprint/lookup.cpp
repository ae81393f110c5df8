// Open, lookup and field reads, and nothing else.

#include "data.hpp"

extern "C" [[gnu::visibility("default")]] double look_up(const void* pack, std::size_t size,
                                                         const char* key) {
    game::Data data;
    if (data.open(pack, size)) return 0;
    const auto item = data.items().get(key);
    if (!item) return 0;
    const auto lengths = static_cast<double>(item->name().size() + item->faction().id().size());
    return lengths + item->level() + static_cast<double>(item->weight());
}
