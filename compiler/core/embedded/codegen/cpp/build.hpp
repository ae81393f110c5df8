
// A whole build: the right packs in the right order, each checked against `packs.set`.
namespace datac {

/// A file's contents, at any alignment. A file that is not there has none.
struct FileBytes {
    const void* bytes = nullptr;
    std::size_t size = 0;
};

/// Opens a target's files as a generated `Data`. Each call takes `read`, which is given a file's name as a
/// `const char*` and returns its `FileBytes`. Those must stay as they are while they are in use.
template <class Data>
class DataBuild {
public:
    /// Mounts every chunk, in this language or else the source language. A streamed chunk that has not
    /// wholly arrived is left out. On failure every table is empty.
    template <class Read>
    Error open(Read&& read, std::string_view locale = {}) {
        // It may point into the set that is about to be read again, or into an earlier error.
        char wanted[sizeof name_];
        std::memcpy(wanted, spell({locale}), sizeof wanted);
        close();
        const Error error = open_all(read, wanted);
        if (error) close();
        return error;
    }

    /// Mounts a chunk in the current language, as when it has been downloaded. On failure nothing changes.
    template <class Read>
    Error mount(Read&& read, std::string_view chunk) {
        const std::optional<detail::Archived> entry = find(chunk, {});
        if (!entry) return {ErrorCode::NoSuchChunk, spell({chunk})};
        // The caller's may be the name in an earlier error, which is about to be overwritten.
        chunk = chunk_of(*entry);
        if (data_.is_mounted(chunk)) return {ErrorCode::AlreadyMounted, spell({chunk})};
        FileBytes rows, texts;
        if (const Error error = fetch(read, *entry, rows)) return error;
        if (const Error error = fetch_language(read, chunk, locale_, texts)) return error;
        const Error error =
            chunk == "base" ? data_.open(rows.bytes, rows.size) : data_.mount(rows.bytes, rows.size);
        if (error) return {error.code, *error.name ? error.name : spell({chunk, ".pack"})};
        return texts.bytes ? data_.mount(texts.bytes, texts.size) : Error{};
    }

    /// Rows of other chunks stay good.
    Error unmount(std::string_view chunk) { return data_.unmount(chunk); }

    /// Switches every mounted chunk to this language. An empty one is the source language. On failure none
    /// switches.
    template <class Read>
    Error set_locale(Read&& read, std::string_view locale) {
        std::string_view chosen;
        if (const Error error = choose(locale, chosen)) return error;
        FileBytes texts[max_mounts];
        std::size_t count = 0;
        for (std::size_t position = 0; position < entries_.size && count < max_mounts; ++position) {
            const detail::Archived entry = entries_[position];
            if (!locale_of(entry).empty() || !data_.is_mounted(chunk_of(entry))) continue;
            if (const Error error = fetch_language(read, chunk_of(entry), chosen, texts[count++]))
                return error;
        }
        data_.unmount_languages();
        locale_ = chosen;
        for (const FileBytes& file : texts) {
            if (file.bytes) static_cast<void>(data_.mount(file.bytes, file.size));
        }
        return {};
    }

    /// Empty for the source language.
    std::string_view locale() const { return locale_; }
    /// Equal where two builds play alike, on any target and in any language.
    std::uint64_t gameplay_hash() const { return set_.gameplay_hash(); }
    const Data& data() const { return data_; }

private:
    static std::string_view chunk_of(const detail::Archived& entry) {
        return entry.bytes(detail::layout::entry_chunk).view();
    }
    static std::string_view locale_of(const detail::Archived& entry) {
        return entry.bytes(detail::layout::entry_locale).view();
    }

    template <class File>
    static FileBytes bytes_of(const File& file) {
        return {file.bytes, file.size};
    }

    void close() {
        static_cast<void>(data_.open(nullptr, 0));
        set_ = {};
        entries_ = {};
        locale_ = {};
    }

    template <class Read>
    Error open_all(Read& read, std::string_view locale) {
        namespace layout = detail::layout;
        const char* const name = "packs.set";
        const FileBytes file = bytes_of(read(name));
        if (!file.bytes) return {ErrorCode::NoFile, name};
        if (const Error error = set_.open(file.bytes, file.size)) return {error.code, name};
        entries_ = set_.root().list(layout::set_packs, layout::entry_size);
        if (const Error error = choose(locale, locale_)) return error;
        if (const Error error = mount(read, "base")) return error;
        // The set lists a chunk after those that it needs.
        for (std::size_t position = 0; position < entries_.size; ++position) {
            const detail::Archived entry = entries_[position];
            if (!locale_of(entry).empty() || chunk_of(entry) == "base") continue;
            const Error error = mount(read, chunk_of(entry));
            const bool is_streamed = (entry.u32(layout::entry_flags) & 1) != 0;
            if (error && !(is_streamed && is_absence(error.code))) return error;
        }
        return {};
    }

    // It may be half downloaded, or left from another build.
    static bool is_absence(ErrorCode code) {
        return code == ErrorCode::NoFile || code == ErrorCode::NotAPack || code == ErrorCode::WrongSize ||
               code == ErrorCode::NotInSet || code == ErrorCode::NeedsChunk;
    }

    std::optional<detail::Archived> find(std::string_view chunk, std::string_view locale) const {
        for (std::size_t position = 0; position < entries_.size; ++position) {
            const detail::Archived entry = entries_[position];
            if (chunk_of(entry) == chunk && locale_of(entry) == locale) return entry;
        }
        return std::nullopt;
    }

    // The set's own copy of a language's name, which outlives the caller's.
    Error choose(std::string_view locale, std::string_view& chosen) {
        chosen = {};
        if (locale.empty() || locale == set_.root().bytes(detail::layout::set_source_locale).view())
            return {};
        const std::optional<detail::Archived> entry = find("base", locale);
        if (!entry) return {ErrorCode::NoSuchLocale, spell({locale})};
        chosen = locale_of(*entry);
        return {};
    }

    template <class Read>
    Error fetch(Read& read, const detail::Archived& entry, FileBytes& file) {
        const std::string_view chunk = chunk_of(entry), locale = locale_of(entry);
        const char* const name = spell({chunk, locale.empty() ? "" : ".", locale, ".pack"});
        // A damaged set must not lead out of the build's folder.
        if (std::strpbrk(name, "/\\:")) return {ErrorCode::NotInSet, name};
        file = bytes_of(read(name));
        if (!file.bytes) return {ErrorCode::NoFile, name};
        Pack pack;
        if (const Error error = pack.open(file.bytes, file.size)) return {error.code, name};
        const std::string_view project = set_.root().bytes(detail::layout::set_project).view();
        if (pack.project() != project || pack.chunk() != chunk || pack.locale() != locale ||
            set_.check_pack(file.bytes, file.size)) {
            return {ErrorCode::NotInSet, name};
        }
        return {};
    }

    template <class Read>
    Error fetch_language(Read& read, std::string_view chunk, std::string_view locale, FileBytes& file) {
        if (locale.empty()) return {};
        const std::optional<detail::Archived> entry = find(chunk, locale);
        return entry ? fetch(read, *entry, file) : Error{ErrorCode::NoSuchLocale, spell({locale})};
    }

    // Joins the parts with a final NUL. No file system takes a longer name than this holds.
    const char* spell(std::initializer_list<std::string_view> parts) {
        char joined[sizeof name_] = {};
        std::size_t size = 0;
        for (const std::string_view part : parts) {
            for (const char letter : part) {
                if (size + 1 < sizeof joined) joined[size++] = letter;
            }
        }
        // A part may be the name in an earlier error.
        std::memcpy(name_, joined, sizeof joined);
        return name_;
    }

    Data data_;
    PackSet set_;
    detail::ArchivedList entries_{};
    std::string_view locale_;
    char name_[256] = {};
};

}  // namespace datac
