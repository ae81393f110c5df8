// Applies hotfix patches, one after another, while a match keeps the data that it began with.
//
//     hotfix BUILD TABLE KEY FIELD KEY.pub... -- PATCH...
//
// The keys run from the lowest rank to the highest. A real game compiles them in.

#include "datac.h"

#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace {

using Bytes = std::shared_ptr<const std::string>;
// A chunk, and a locale that is empty for its data pack.
using PackName = std::pair<std::string, std::string>;

void check(DatacStatus status) {
    if (status != DATAC_OK)
        throw std::runtime_error(datac_status_message(status));
}

// Null if the device does not have the file.
Bytes read_file(const std::string &path) {
    std::ifstream file(path, std::ios::binary);
    return file ? std::make_shared<std::string>(std::istreambuf_iterator<char>(file),
                                                std::istreambuf_iterator<char>())
                : nullptr;
}

Bytes need_file(const std::string &path) {
    Bytes bytes = read_file(path);
    return bytes ? bytes : throw std::runtime_error("cannot read " + path);
}

// One version of the data. Versions share the packs that do not change.
class Version {
  public:
    // `pack` gives the bytes of each pack that the set lists, or null for one that the device lacks.
    template <class Source> Version(Bytes set_file, Source pack) : set(std::move(set_file)) {
        DatacPackInfo info;
        for (size_t at = 0; datac_set_pack(set->data(), set->size(), at, &info); ++at) {
            PackName name{{info.chunk.data, info.chunk.size}, {info.locale.data, info.locale.size}};
            Bytes bytes = pack(name);
            if (!bytes)
                continue;
            check(datac_set_check(set->data(), set->size(), bytes->data(), bytes->size()));
            if (at == 0)
                check(datac_open(bytes->data(), bytes->size(), &database));
            else if (name.second.empty())
                check(datac_mount(&database, bytes->data(), bytes->size()));
            packs[name] = bytes;
        }
    }

    Bytes set;
    std::map<PackName, Bytes> packs;
    DatacDatabase database{};
};

std::shared_ptr<const Version> shipped(const std::string &folder) {
    return std::make_shared<Version>(need_file(folder + "/packs.set"), [&](const PackName &name) {
        return read_file(folder + "/" + name.first + (name.second.empty() ? "" : ".") + name.second +
                         ".pack");
    });
}

Bytes apply_part(const DatacPatchPart &part, const Bytes &base) {
    auto buffer = std::make_shared<std::string>(part.buffer_size, '\0');
    check(datac_patch_apply(&part, base ? base->data() : nullptr, base ? base->size() : 0, buffer->data(),
                            buffer->size()));
    buffer->resize(part.result_size);
    return buffer;
}

// Drops from `keys` those that the patch retires. A real game saves how many are gone.
std::shared_ptr<const Version> patched(const Version &old, const std::string &file,
                                       std::vector<DatacPublicKey> &keys) {
    DatacPatch patch;
    check(datac_patch_verify(file.data(), file.size(), keys.data(), keys.size(), old.set->data(),
                             old.set->size(), &patch));
    keys.erase(keys.begin(), keys.begin() + static_cast<std::ptrdiff_t>(patch.rank));

    DatacPatchPart set_part;
    datac_patch_set(&patch, &set_part);
    return std::make_shared<Version>(apply_part(set_part, old.set), [&](const PackName &name) {
        auto found = old.packs.find(name);
        Bytes base = found == old.packs.end() ? nullptr : found->second;
        DatacPatchPart part;
        bool changes = datac_patch_find(&patch, name.first.c_str(), name.second.c_str(), &part);
        return changes && (base || part.is_new) ? apply_part(part, base) : base;
    });
}

double number(const Version &version, DatacHandle handle, const std::string &field) {
    DatacValue value;
    datac_resolve(&version.database, handle, &value);
    if (!datac_field(&value, field.c_str(), &value))
        throw std::runtime_error("no such row or field");
    return value.real;
}

void play(const std::vector<std::string> &arguments) {
    if (arguments.size() < 5)
        throw std::runtime_error("usage: hotfix BUILD TABLE KEY FIELD KEY.pub... -- PATCH...");
    const std::string &field = arguments[3];
    std::vector<DatacPublicKey> keys;
    size_t at = 4;
    for (; at < arguments.size() && arguments[at] != "--"; ++at)
        if (!datac_public_key(need_file(arguments[at])->c_str(), &keys.emplace_back()))
            throw std::runtime_error(arguments[at] + " is not a public key");

    const auto running_match = shipped(arguments[0]);
    DatacTable table;
    DatacValue row;
    DatacHandle handle;
    datac_table(&running_match->database, arguments[1].c_str(), &table);
    datac_get(&table, datac_string(arguments[2].c_str()), &row);
    datac_handle(&row, &handle);

    auto newest = running_match;
    while (++at < arguments.size()) {
        try {
            newest = patched(*newest, *need_file(arguments[at]), keys);
            std::cout << field << " is " << number(*newest, handle, field) << "; the running match keeps "
                      << number(*running_match, handle, field) << '\n';
        } catch (const std::runtime_error &error) {
            std::cout << "playing on without " << arguments[at] << ": " << error.what() << '\n';
        }
    }
}

} // namespace

int main(int count, char **arguments) {
    try {
        play({arguments + 1, arguments + count});
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
