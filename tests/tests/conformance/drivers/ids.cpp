// The driver that `ids.rs` describes.
#include <cereal/archives/binary.hpp>
#include <iomanip>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>
#include <unordered_set>

#include "data.hpp"
#include "datac_hotfix.hpp"

using namespace game;

static bool json_refuses(const char* text) try {
    return nlohmann::json(text).get<ItemsId>(), false;
} catch (const nlohmann::json::exception&) {
    return true;
}

int main(int, char** arguments) {
    datac::HotfixStore store;
    datac::PatchedBuild<Data> build;
    if (!store.open(arguments[1], "store").ok() || build.open(store)) return 1;
    const auto items = build.data().items();
    const auto levels = build.data().levels();
    std::cout << std::boolalpha << "keys:";
    for (const char* key : {"sword", "stick", "ray", "axe"})
        std::cout << " " << (items.get(key) ? items.get(key)->id() : "-");
    std::cout << " " << levels.get(-7)->level() << " " << build.data().recipes().get("sword", -7)->gold()
              << (build.data().recipes().get("sword", 0) ? " found\n" : " -\n");

    constexpr ItemsId sword = *ItemsId::parse("items:e088a67957af375d");
    const std::string save =
        nlohmann::json(std::map<std::string, ItemsId>{{"left", sword}, {"right", {}}}).dump();
    if (save != R"({"left":"items:e088a67957af375d","right":""})") return 2;
    auto hands = nlohmann::json::parse(save).get<std::map<std::string, ItemsId>>();
    std::stringstream binary;
    ItemsId saved;
    cereal::BinaryOutputArchive{binary}(hands["left"]);
    cereal::BinaryInputArchive{binary}(saved);
    std::cout << "saved: " << items.find(saved)->id() << "\n";
    const LevelsId zero(*levels.get(0));
    const bool is_distinct = std::unordered_set<LevelsId>{zero, {}, zero}.size() == 2 && !levels.find({});
    std::cout << "ids: " << saved << " " << zero << " [" << hands["right"] << "] "
              << (is_distinct ? "distinct\n" : "same\n");
    int refused = 0;
    for (const char* text :
         {"sword", "items:", "levels:0000000000000000", "items:e088a67957af375", "items:+088a67957af375d"}) {
        refused += !ItemsId::parse(text) && json_refuses(text);
    }
    std::cout << "refused: " << refused << "\n";

    const ItemsRow blade = *items.find(ItemsKeys::blade);
    // Accessors are still members that one can point at.
    std::string_view (ItemsRow::*id)() const = &ItemsRow::id;
    std::cout << "constants: " << (blade.*id)() << " " << items.find(ItemsKeys::laser)->id() << " "
              << levels.find(LevelsKeys::n0)->level() << " " << (blade.kind() == Tags::item_melee) << "\n";

    const ItemsRow empty;
    const bool nothing = ItemsId(empty).is_empty() && !empty.upgrade() && empty == ItemsRow();
    std::cout << "empty: " << empty.is_empty() << " " << blade.is_empty() << " " << +empty.price() << " ["
              << empty.id() << "] [" << empty.name().view() << "] " << empty.stats().weight() << " "
              << nothing << " " << RecipesRow().item().is_empty() << "\n";
    std::cout << "gameplay: " << std::hex << std::setw(16) << std::setfill('0') << build.gameplay_hash()
              << "\n";
}
