// Takes a folder and calls such as `open:fr`. After each it prints any error, then the items' names.
#include <cstdio>
#include <fstream>
#include <iterator>
#include <list>
#include <string>

#include "data.hpp"

static const char* name_of(datac::ErrorCode code) {
    using datac::ErrorCode;
    switch (code) {
        case ErrorCode::NoFile: return "NoFile";
        case ErrorCode::NotAPack: return "NotAPack";
        case ErrorCode::NotInSet: return "NotInSet";
        case ErrorCode::NeedsChunk: return "NeedsChunk";
        case ErrorCode::AlreadyMounted: return "AlreadyMounted";
        case ErrorCode::NoSuchChunk: return "NoSuchChunk";
        case ErrorCode::NoSuchLocale: return "NoSuchLocale";
        default: return "another error";
    }
}

int main(int count, char** arguments) {
    std::string folder = arguments[1];
    std::list<std::string> files;
    const auto read = [&](const char* name) {
        std::ifstream file(folder + "/" + name, std::ios::binary);
        if (!file) return datac::FileBytes{};
        files.emplace_back(std::istreambuf_iterator<char>(file), std::istreambuf_iterator<char>());
        return datac::FileBytes{files.back().data(), files.back().size()};
    };
    datac::DataBuild<game::Data> build;
    for (int number = 2; number < count; ++number) {
        const std::string call = arguments[number], verb = call.substr(0, call.find(':'));
        const std::string argument = call.substr(verb.size() + 1);
        datac::Error error;
        if (verb == "open") error = build.open(read, argument);
        if (verb == "mount") error = build.mount(read, argument);
        if (verb == "locale") error = build.set_locale(read, argument);
        if (verb == "arrive") folder = argument;
        if (error) std::printf("%s %s ", name_of(error.code), error.name);
        for (const auto item : build.data().items())
            std::printf("%s ", std::string(item.name().view()).c_str());
        std::printf("\n");
    }
}
