// A game that was compiled before any mod was made. It reads the build in the current folder.
#include <cstdio>
#include <fstream>
#include <iterator>
#include <list>
#include <string>

#include "data.hpp"

int main() {
    std::list<std::string> files;
    const auto read_file = [&](const char* name) {
        std::ifstream file(name, std::ios::binary);
        const std::string& bytes = files.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
        return datac::FileBytes{bytes.data(), bytes.size()};
    };
    datac::DataBuild<game::Data> build;
    if (build.open(read_file)) {
        return 1;
    }
    const auto yeti = build.data().monsters().get("yeti");
    const bool has_parasol = static_cast<bool>(build.data().items().get("parasol"));
    std::printf("%d %u %d\n", yeti->stats().hp(), (*yeti->drops().begin()).value(), has_parasol);
}
