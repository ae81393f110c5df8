
// Packs, the list of a build's packs, and why either cannot be used.
namespace datac {

enum class ErrorCode {
    NoError,
    NotAPack,
    WrongSize,
    TooNew,
    NotBase,
    Mismatched,
    NotInSet,
    AlreadyMounted,
    NotMounted,
    NeedsChunk,
    StillNeeded,
    TooManyMounts,
    Missing,
    Changed,
    NoFile,
    NoSuchChunk,
    NoSuchLocale,
};

/// True when something failed, as `std::error_code` is.
struct [[nodiscard]] Error {
    ErrorCode code = ErrorCode::NoError;
    /// What is at fault, where that is known: a field such as `weapons.damage`, a file, a chunk or a
    /// language. It is good until the next call that opens or mounts.
    const char* name = "";

    explicit operator bool() const { return code != ErrorCode::NoError; }

    const char* message() const {
        switch (code) {
            case ErrorCode::NoError: break;
            case ErrorCode::NotAPack: return "this is not a file that datac wrote";
            case ErrorCode::WrongSize: return "the file is longer or shorter than its header says";
            case ErrorCode::TooNew:
                return "the file was written by a newer datac than this reader understands";
            case ErrorCode::NotBase: return "the first pack must be `base.pack`";
            case ErrorCode::Mismatched: return "the pack belongs to another project or schema";
            case ErrorCode::NotInSet: return "the pack is not the one that `packs.set` lists";
            case ErrorCode::AlreadyMounted: return "the chunk is mounted already";
            case ErrorCode::NotMounted: return "the chunk is not mounted";
            case ErrorCode::NeedsChunk: return "a chunk that this one needs is not mounted";
            case ErrorCode::StillNeeded: return "a mounted chunk needs this one";
            case ErrorCode::TooManyMounts: return "too many chunks are mounted";
            case ErrorCode::Missing: return "the pack lacks something that this game needs";
            case ErrorCode::Changed: return "something has changed since this game was built";
            case ErrorCode::NoFile: return "a file of the build is not there";
            case ErrorCode::NoSuchChunk: return "the build has no such chunk";
            case ErrorCode::NoSuchLocale: return "the build has no such language";
        }
        return "no error";
    }
};

namespace detail {

// Checks a file's header and finds its root, which lies just before the digest.
inline Error open_root(const void* bytes, std::size_t size, std::string_view magic, std::size_t root_size,
                       Archived& root) {
    const Bytes file{static_cast<const char*>(bytes), bytes ? size : 0};
    if (file.slice(0, magic.size()).view() != magic) return {ErrorCode::NotAPack};
    if (size < layout::header_size) return {ErrorCode::WrongSize};
    if (file.u32(8) != 1 || file.u32(12) != 0) return {ErrorCode::TooNew};
    const std::size_t tail = root_size + layout::digest_size;
    if (file.u64(16) != size || size < layout::header_size + tail || size > 0x7fffffff) {
        return {ErrorCode::WrongSize};
    }
    root = {file, size - tail};
    return {};
}

}  // namespace detail

/// The bytes of one `.pack` file, at any alignment.
class Pack {
public:
    /// Checks the header. It reads nothing else.
    Error open(const void* bytes, std::size_t size) {
        return detail::open_root(bytes, size, "DATACPAK", detail::layout::root_size, root_);
    }

    std::string_view project() const { return root_.bytes(detail::layout::root_project).view(); }
    /// The chunk that the pack holds or translates.
    std::string_view chunk() const { return root_.bytes(detail::layout::root_chunk).view(); }
    /// A language pack's locale. That of a data pack is empty.
    std::string_view locale() const { return root_.bytes(detail::layout::root_locale).view(); }

    /// The 32 bytes that identify the pack's contents.
    std::string_view digest() const {
        return root_.archive.slice(root_.at + detail::layout::root_size, detail::layout::digest_size).view();
    }

    const detail::Archived& root() const { return root_; }

    detail::Archived part(std::size_t table) const {
        return root_.list(detail::layout::root_parts, detail::layout::part_size)[table];
    }

private:
    detail::Archived root_;
};

/// The contents of `packs.set`. A build writes it last, so a pack that it does not list is from another.
class PackSet {
public:
    Error open(const void* bytes, std::size_t size) {
        return detail::open_root(bytes, size, "DATACSET", detail::layout::set_size, root_);
    }

    /// Whether a pack belongs to this build. It compares digests and hashes nothing.
    Error check_pack(const void* bytes, std::size_t size) const {
        namespace layout = detail::layout;
        Pack pack;
        if (const Error error = pack.open(bytes, size)) return error;
        const detail::ArchivedList entries = root_.list(layout::set_packs, layout::entry_size);
        for (std::size_t position = 0; position < entries.size; ++position) {
            const detail::Archived entry = entries[position];
            if (entry.bytes(layout::entry_chunk).view() == pack.chunk() &&
                entry.bytes(layout::entry_locale).view() == pack.locale() &&
                entry.archive.slice(entry.at + layout::entry_digest, layout::digest_size).view() ==
                    pack.digest()) {
                return {};
            }
        }
        return {ErrorCode::NotInSet};
    }

    /// Equal where two builds play alike. It is 0 for a build by a datac that wrote none.
    std::uint64_t gameplay_hash() const {
        return root_.section(detail::layout::set_sections, detail::layout::section_gameplay_hash).u64(0);
    }

    const detail::Archived& root() const { return root_; }

private:
    detail::Archived root_;
};

}  // namespace datac
