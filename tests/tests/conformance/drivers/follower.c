/* The follower that `channels.rs` describes. */
#include "device.h"

static DatacStatus finish(DatacStore* store, DatacStoreInfo* info) {
    DatacRequest request;
    while (datac_store_next(store, &request)) {
        const DatacAnswer answer = serve(&request);
        datac_store_answer(store, &answer);
    }
    return datac_store_result(store, info);
}

static DatacStoreInfo file(DatacStore* store, const char* name) {
    DatacStoreInfo info;
    datac_store_read(store, name);
    if (finish(store, &info) != DATAC_OK) puts(info.message);
    return info;
}

static DatacValue value(const DatacDatabase* database, const char* name, const char* key, const char* field) {
    DatacTable table;
    DatacValue found;
    datac_table(database, name, &table);
    datac_get(&table, datac_string(key), &found);
    datac_field(&found, field, &found);
    return found;
}

static void print_data(DatacStore* store) {
    const DatacStoreInfo set = file(store, "packs.set"), base = file(store, "base.pack");
    const DatacStoreInfo dlc = file(store, "dlc.pack"), french = file(store, "dlc.fr.pack");
    DatacSetInfo about;
    DatacDatabase database;
    datac_set_info(set.bytes, set.size, &about);
    datac_open(base.bytes, base.size, &database);
    datac_mount(&database, dlc.bytes, dlc.size);
    datac_mount(&database, french.bytes, french.size);
    const DatacString title = value(&database, "maps", "dunes", "title").string;
    printf("%d %.*s %016llx\n", (int)value(&database, "weapons", "rifle", "damage").integer, (int)title.size,
           title.data, (unsigned long long)about.gameplay_hash);
}

int main(int count, char** arguments) {
    store_folder = arguments[1], port = arguments[2], writes_left = count > 5 ? atoi(arguments[5]) : 0;
    DatacPublicKey keys[2];
    for (int rank = 0; rank < 2; rank++) {
        load(".", rank ? "spare.pub" : "daily.pub", device_text, sizeof device_text);
        datac_public_key(device_text, &keys[rank]);
    }
    const DatacSubscription live = {
        "live", keys, 2, arguments[3], strlen(arguments[3]), strtoull(arguments[4], NULL, 10), 0};
    DatacStore* store = count > 5 ? datac_store_open(NULL, NULL) : datac_store_open("v0", store_folder);
    DatacStoreInfo info;
    if (finish(store, &info) != DATAC_OK) puts(info.message);
    DatacStore* running_match = datac_store_copy(store);
    print_data(running_match);

    /* An update that is abandoned gives up its lock. */
    DatacRequest request;
    datac_store_update(store, &live);
    if (!datac_store_next(store, &request) || datac_store_result(store, NULL) != DATAC_UNFINISHED) abort();
    datac_store_update(store, &live);
    if (finish(store, &info) != DATAC_OK) {
        puts(info.message);
    } else {
        printf("version %d of %d%s\n", (int)info.version, (int)info.newest, info.changed ? ", changed" : "");
    }
    print_data(store);
    print_data(running_match);
    datac_store_free(store);
    datac_store_free(running_match);
    return 0;
}
