// The follower that `channels.rs` describes.
#include "data.hpp"
#include "datac_hotfix.hpp"
#include "device.h"

static datac::HotfixAnswer answer(const DatacRequest& request) {
    const DatacAnswer plain = serve(&request);
    return {plain.outcome, std::string(static_cast<const char*>(plain.bytes), plain.size), plain.text};
}

static void print_data(const datac::PatchedBuild<game::Data>& build) {
    const game::Data& data = build.data();
    const std::string title(data.maps().get("dunes").value_or(game::MapsRow()).title().view());
    printf("%d %s %016llx\n", data.weapons().get("rifle").value_or(game::WeaponsRow()).damage(),
           title.c_str(), static_cast<unsigned long long>(build.gameplay_hash()));
}

int main(int count, char** arguments) {
    store_folder = arguments[1], port = arguments[2], writes_left = count > 5 ? atoi(arguments[5]) : 0;
    datac::Subscription live{"live", {}, arguments[3]};
    for (const char* key : {"daily.pub", "spare.pub"}) {
        load(".", key, device_text, sizeof device_text);
        live.keys.push_back(device_text);
    }
    datac::HotfixStore store;
    const datac::HotfixResult opened =
        count > 5 ? store.open(nullptr, nullptr, answer) : store.open("v0", store_folder);
    datac::PatchedBuild<game::Data> running_match, next_match;
    if (!opened.ok()) return 1;
    if (const datac::Error error = running_match.open(store, "fr")) return puts(error.name), 1;
    print_data(running_match);

    const datac::HotfixResult update = store.update(live, strtoull(arguments[4], nullptr, 10), answer);
    if (update.ok()) {
        printf("version %d of %d%s\n", int(update.version), int(update.newest),
               update.changed ? ", changed" : "");
    } else {
        puts(update.message.c_str());
    }
    if (next_match.open(store) || next_match.set_locale("fr")) return 1;
    print_data(next_match);
    if (running_match.unmount("dlc") || running_match.mount("dlc")) return 1;
    print_data(running_match);
}
