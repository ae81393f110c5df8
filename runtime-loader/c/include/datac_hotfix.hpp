// Follows a hotfix channel from C++17, over the C interface. docs/hotfixes.md is the manual.

#ifndef DATAC_HOTFIX_HPP
#define DATAC_HOTFIX_HPP

#include "datac.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace datac {

/// The channel that a game follows, and whom it trusts.
struct Subscription {
    std::string channel;
    /// The text of each `.pub` file, from the lowest rank to the highest.
    std::vector<std::string> keys;
    /// Any lasting id of the player or the installation. It decides their place in a rollout.
    std::string client;
    /// The most bytes of patches that one update downloads. 0 stands for 256 MiB.
    std::size_t max_download = 0;
};

/// What came of a `DatacRequest`.
struct HotfixAnswer {
    DatacOutcome outcome = DATAC_FAILED;
    /// What was read, listed or downloaded.
    std::string bytes = {};
    /// A download's `ETag`, or the reason for a failure.
    std::string text = {};
    /// In place of `bytes`, a file that stays mapped for as long as the game runs.
    std::string_view mapped = {};

    /// For an HTTP response. The status is 0 where none came.
    static HotfixAnswer http(int status, std::string body, std::string etag) {
        switch (status) {
        case 200:
            return {DATAC_DONE, std::move(body), std::move(etag)};
        case 304:
            return {DATAC_NOT_MODIFIED};
        case 404:
            return {DATAC_ABSENT};
        default:
            return {
                DATAC_FAILED, {}, status ? "the host answers " + std::to_string(status) : "no answer came"};
        }
    }
};

using HotfixServer = std::function<HotfixAnswer(const DatacRequest &)>;

/// How opening or updating went. The members are those of `DatacStoreInfo`.
struct HotfixResult {
    DatacStatus status = DATAC_OK;
    std::string message;
    std::uint64_t version = 0, newest = 0;
    std::size_t downloaded = 0;
    bool changed = false, base_changed = false, was_unreadable = false;

    bool ok() const { return status == DATAC_OK; }
};

/// A device's hotfixes over its shipped build. Use one from one thread at a time.
class HotfixStore {
  public:
    struct File {
        const void *bytes;
        std::size_t size;
    };

    /// Writes nothing. Where a folder is null, `files` answers the requests for it.
    HotfixResult open(const char *shipped_folder, const char *store_folder, HotfixServer files = {}) {
        store_.reset(datac_store_open(shipped_folder, store_folder));
        files_ = std::move(files);
        next_fetch();
        return result();
    }

    /// Installs the version that the channel offers this client. It blocks while `fetch` does. `now` is in
    /// seconds since 1970, and with 0 expiry is not checked.
    HotfixResult update(const Subscription &subscription, std::uint64_t now, const HotfixServer &fetch) {
        begin_update(subscription, now);
        while (const std::optional<DatacRequest> request = next_fetch())
            answer(fetch(*request));
        return result();
    }

    /// For downloads that end later: `answer` each `next_fetch`, and take the `result` once there is none.
    void begin_update(const Subscription &subscription, std::uint64_t now) {
        std::vector<DatacPublicKey> keys(subscription.keys.size());
        bool are_keys = true;
        for (std::size_t rank = 0; rank < keys.size(); ++rank)
            are_keys &= datac_public_key(subscription.keys[rank].c_str(), &keys[rank]);
        const DatacSubscription plain = {
            subscription.channel.c_str(), keys.data(), are_keys ? keys.size() : 0, subscription.client.data(),
            subscription.client.size(),   now,         subscription.max_download};
        datac_store_update(store_.get(), &plain);
    }

    std::optional<DatacRequest> next_fetch() {
        DatacRequest request;
        while (datac_store_next(store_.get(), &request)) {
            if (request.action == DATAC_FETCH)
                return request;
            answer(files_ ? files_(request)
                          : HotfixAnswer{DATAC_FAILED, {}, "the store was given no folder"});
        }
        return std::nullopt;
    }

    void answer(HotfixAnswer given) {
        HotfixAnswer *const kept = new HotfixAnswer(std::move(given));
        const std::string_view bytes = kept->mapped.empty() ? std::string_view(kept->bytes) : kept->mapped;
        const auto release = [](void *context) { delete static_cast<HotfixAnswer *>(context); };
        const DatacAnswer plain = {kept->outcome,      bytes.data(), bytes.size(),
                                   kept->text.c_str(), release,      kept};
        datac_store_answer(store_.get(), &plain);
    }

    HotfixResult result() const {
        DatacStoreInfo info;
        const DatacStatus status = datac_store_result(store_.get(), &info);
        return {status,          info.message, info.version,      info.newest,
                info.downloaded, info.changed, info.base_changed, info.was_unreadable};
    }

    /// Another store that keeps this version over this one's updates.
    HotfixStore copy() const {
        HotfixStore other;
        other.store_.reset(datac_store_copy(store_.get()));
        other.files_ = files_;
        return other;
    }

    /// A file of the installed version, which is good while this store is. If it has no bytes, `result` says
    /// why. It abandons an update that is under way.
    File operator()(const char *name) {
        datac_store_read(store_.get(), name);
        next_fetch();
        DatacStoreInfo info;
        datac_store_result(store_.get(), &info);
        return {info.bytes, info.size};
    }

  private:
    struct Free {
        void operator()(DatacStore *store) const { datac_store_free(store); }
    };

    std::unique_ptr<DatacStore, Free> store_;
    HotfixServer files_;
};

template <class Data> class DataBuild;

/// A `DataBuild` of a store's installed version. It owns its files, and keeps them over later updates.
template <class Data> class PatchedBuild : public DataBuild<Data> {
  public:
    auto open(const HotfixStore &store, std::string_view locale = {}) {
        // `locale` may point into the files that are open now.
        const HotfixStore earlier = std::exchange(files_, store.copy());
        auto error = DataBuild<Data>::open(reader(), locale);
        // A streamed chunk that is there and cannot be patched must not pass for one that has yet to come.
        if (!error && !failure_.empty())
            error = DataBuild<Data>::open([](const char *) { return HotfixStore::File{}; });
        return explained(error);
    }
    auto mount(std::string_view chunk) { return explained(DataBuild<Data>::mount(reader(), chunk)); }
    auto set_locale(std::string_view locale) {
        return explained(DataBuild<Data>::set_locale(reader(), locale));
    }

  private:
    auto reader() {
        failure_.clear();
        return [this](const char *name) {
            const HotfixStore::File file = files_(name);
            const HotfixResult result = files_.result();
            const DatacStatus status = result.status;
            if (status != DATAC_OK && status != DATAC_ABSENT_FILE && status != DATAC_READ_FAILED &&
                status != DATAC_NOT_A_PACK && status != DATAC_WRONG_SIZE && status != DATAC_NOT_IN_SET)
                failure_ = result.message;
            return file;
        };
    }

    template <class Error> Error explained(Error error) const {
        if (!failure_.empty())
            error.name = failure_.c_str();
        return error;
    }

    HotfixStore files_;
    std::string failure_;
};

} // namespace datac

#endif
