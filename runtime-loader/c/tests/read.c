/* Reads the golden build through datac.h. Its one argument is the build's folder.
 * tests/tests/c_interface.rs compiles and runs it. */

#include "datac.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(holds)                                                                                         \
    do {                                                                                                     \
        if (!(holds)) {                                                                                      \
            fprintf(stderr, "read.c:%d: %s\n", __LINE__, #holds);                                            \
            exit(1);                                                                                         \
        }                                                                                                    \
    } while (0)

typedef struct File {
    unsigned char *bytes;
    size_t size;
} File;

static File set, base, isles, peaks, base_fr;
static DatacDatabase database;

/* At an odd address, and ending where its allocation does. */
static File load(const char *folder, const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *stream = fopen(path, "rb");
    CHECK(stream && fseek(stream, 0, SEEK_END) == 0);
    File file = {NULL, (size_t)ftell(stream)};
    file.bytes = (unsigned char *)malloc(file.size + 1) + 1;
    rewind(stream);
    CHECK(fread(file.bytes, 1, file.size, stream) == file.size);
    fclose(stream);
    return file;
}

static bool is(DatacString string, const char *text) {
    return string.size == strlen(text) && memcmp(string.data, text, string.size) == 0;
}

static DatacTable table(const char *name) {
    DatacTable found;
    CHECK(datac_table(&database, name, &found));
    return found;
}

static DatacValue field(DatacValue value, const char *name) {
    CHECK(datac_field(&value, name, &value));
    return value;
}

static DatacValue element(DatacValue value, size_t position) {
    CHECK(datac_element(&value, position, &value));
    return value;
}

static DatacValue row(const char *table_name, const char *key) {
    DatacTable rows = table(table_name);
    DatacValue found;
    CHECK(datac_get(&rows, datac_string(key), &found));
    return found;
}

static DatacValue sample(const char *name, DatacKind kind) {
    DatacTable rows = table("sample");
    DatacValue found;
    CHECK(datac_row_at(&rows, 0, &found));
    found = field(found, name);
    CHECK(found.kind == kind);
    return found;
}

/* Whether the matches are the items with these ids, each followed by a space. */
static bool are(DatacMatches *matches, const char *ids) {
    char seen[200] = "";
    for (DatacValue found; datac_next(matches, &found);) {
        DatacString id = field(found, "id").string;
        snprintf(seen + strlen(seen), sizeof seen - strlen(seen), "%.*s ", (int)id.size, id.data);
    }
    return strcmp(seen, ids) == 0;
}

static void files(void) {
    DatacSetInfo info;
    DatacPackInfo pack;
    CHECK(datac_set_info(set.bytes, set.size, &info) == DATAC_OK && info.pack_count == 9);
    CHECK(is(info.project, "fixture") && is(info.target, "default") && is(info.source_locale, "en"));
    CHECK(datac_set_pack(set.bytes, set.size, 2, &pack) && is(pack.chunk, "base") && is(pack.locale, "fr"));
    CHECK(datac_set_pack(set.bytes, set.size, 3, &pack) && pack.is_streamed && pack.size == isles.size);
    CHECK(memcmp(pack.digest, isles.bytes + isles.size - 32, 32) == 0);
    CHECK(!datac_set_pack(set.bytes, set.size, 9, &pack) && pack.chunk.size == 0);
    CHECK(datac_set_info(base.bytes, base.size, &info) == DATAC_NOT_A_PACK);

    CHECK(datac_verify(set.bytes, set.size) == DATAC_OK && datac_verify(isles.bytes, isles.size) == DATAC_OK);
    CHECK(datac_set_check(set.bytes, set.size, isles.bytes, isles.size) == DATAC_OK);
    isles.bytes[isles.size - 1] ^= 1;
    CHECK(datac_verify(isles.bytes, isles.size) == DATAC_DAMAGED);
    CHECK(datac_set_check(set.bytes, set.size, isles.bytes, isles.size) == DATAC_NOT_IN_SET);
    isles.bytes[isles.size - 1] ^= 1;
    CHECK(datac_verify(isles.bytes, isles.size - 1) == DATAC_WRONG_SIZE);
    CHECK(strstr(datac_status_message(DATAC_NOT_BASE), "base.pack") && datac_status_message(9999));
}

static void plain_values(void) {
    CHECK(sample("flag", DATAC_BOOL).integer == 1);
    CHECK(sample("i8", DATAC_INT).integer == -128 && sample("i64", DATAC_INT).integer == INT64_MIN);
    CHECK((uint64_t)sample("u64", DATAC_UINT).integer == UINT64_MAX && sample("u8", DATAC_UINT).real == 255);
    CHECK(sample("f32", DATAC_FLOAT).real == (double)0.3f && sample("f64", DATAC_FLOAT).real == -1e300);
    CHECK(sample("fixed", DATAC_FIXED).integer == 429496730);
    CHECK(is(sample("string", DATAC_STRING).string, "héllo 世界") &&
          is(sample("empty", DATAC_STRING).string, ""));
    CHECK(is(sample("icon", DATAC_STRING).string, "/Game/UI/T_Sword"));
    CHECK(is(sample("json", DATAC_JSON).string, "{\"a\":[1,true,null],\"b\":\"x\"}"));
    CHECK(sample("time", DATAC_TIME).integer == 91800000000 && sample("date", DATAC_DATE).integer == 19782);
    CHECK(sample("duration", DATAC_DURATION).integer == 5400180000);
    CHECK(sample("datetime", DATAC_DATETIME).integer == -500000);
    DatacValue rarity = sample("rarity", DATAC_ENUM);
    CHECK(is(rarity.string, "epic") && is(datac_first_name(&rarity).string, "legendary"));
    CHECK(datac_first_name(&rarity).kind == DATAC_STRING && datac_first_name(NULL).kind == DATAC_NONE);
    CHECK(sample("absent", DATAC_NULL).integer == 0 && sample("zero", DATAC_INT).integer == 0);
}

static void nested_values(void) {
    DatacValue key, value, flags = sample("elements", DATAC_FLAGS), grid = sample("grid", DATAC_LIST);
    CHECK((uint64_t)flags.integer == (1 | UINT64_C(1) << 63) && flags.count == 2);
    CHECK(is(element(flags, 1).string, "void") && element(flags, 1).integer == 63);
    CHECK(grid.count == 3 && element(element(grid, 2), 0).integer == 3);
    CHECK(!datac_element(&grid, 3, &value) && value.kind == DATAC_NONE);

    DatacValue stock = sample("stock", DATAC_MAP), drop = sample("bonus", DATAC_STRUCT);
    CHECK(stock.count == 2 && datac_entry(&stock, 1, &key, &value) && value.integer == 7);
    CHECK(key.kind == DATAC_REF && is(key.string, "items") && field(key, "price").integer == 100);
    CHECK(drop.count == 2 && datac_entry(&drop, 1, &key, &value) && is(key.string, "weight"));
    CHECK(value.integer == 9 && !datac_entry(&drop, 2, &key, &value) && key.kind == DATAC_NONE);

    DatacValue heal = element(sample("effects", DATAC_LIST), 0), start = sample("start", DATAC_LOCAL);
    CHECK(heal.kind == DATAC_UNION && is(heal.string, "heal") && field(heal, "amount").integer == -5);
    DatacScalar name;
    CHECK(datac_key(&start, &name, 1) == 1 && is(name.string, "hello"));
    CHECK(datac_follow(&start, &value) && is(field(field(value, "next"), "line").string, "Farewell"));

    DatacValue tag = sample("tag", DATAC_TAG), curve = sample("cubic", DATAC_CURVE);
    CHECK(datac_tag_is_under(&tag, "stealth.detection") && !datac_tag_is_under(&tag, "Steal"));
    double x, y;
    CHECK(curve.count == 4 && curve.integer == 2 && datac_curve_at(&curve, 3.5) == 14.375);
    CHECK(datac_curve_point(&curve, 2, &x, &y) && x == 3 && y == 20 && !datac_curve_point(&curve, 4, &x, &y));
    CHECK(isnan(datac_curve_at(&tag, 1)));
}

static void keys(void) {
    DatacTable levels = table("levels"), zones = table("zones"), prices = table("prices"), last;
    DatacValue found;
    CHECK(datac_table_at(&database, 6, &last) && is(last.name, "sample") && last.row_count == 1);
    CHECK(!datac_table_at(&database, 7, &last) && is(table("things").name, "items"));
    CHECK(datac_get(&levels, datac_int(1), &found) && field(found, "xp").integer == 30);
    CHECK(!datac_get(&levels, datac_int(2), &found) && !datac_get(&levels, datac_string("1"), &found));
    CHECK(datac_get(&zones, datac_uint(UINT64_MAX), &found) && !datac_get(&zones, datac_int(-1), &found));

    DatacScalar parts[DATAC_MAX_KEY_PARTS + 1] = {datac_string("sword"), datac_string("rare"), datac_int(-3)};
    CHECK(!datac_get_parts(&prices, parts, 2, &found) && !datac_get_parts(&prices, parts, 9, &found));
    CHECK(datac_get_parts(&prices, parts, 3, &found) && field(found, "gold").real == 0.5);
    memset(parts, 0, sizeof parts);
    CHECK(datac_key(&found, parts, 2) == 3 && is(parts[1].string, "rare") && parts[2].kind == DATAC_NONE);
    CHECK(datac_key(&found, parts, 8) == 3 && datac_get_parts(&prices, parts, 3, &found));
}

static void chunks_and_languages(void) {
    DatacValue found, upgrade = field(row("items", "sword"), "upgrade");
    DatacScalar key;
    CHECK(!datac_follow(&upgrade, &found) && datac_key(&upgrade, &key, 1) == 1 && is(key.string, "cutlass"));
    CHECK(datac_mount(&database, peaks.bytes, peaks.size) == DATAC_NEEDS_CHUNK);
    CHECK(datac_mount(&database, isles.bytes, isles.size) == DATAC_OK &&
          datac_is_mounted(&database, "isles"));
    upgrade = field(row("items", "sword"), "upgrade");
    CHECK(datac_follow(&upgrade, &found) && found.kind == DATAC_ROW && is(datac_row_chunk(&found), "isles"));

    DatacHandle handle;
    CHECK(datac_handle(&found, &handle) && datac_unmount(&database, "isles") == DATAC_OK);
    CHECK(!datac_resolve(&database, handle, &found) && table("items").row_count == 3);
    CHECK(datac_mount(&database, isles.bytes, isles.size) == DATAC_OK);
    CHECK(datac_mount(&database, peaks.bytes, peaks.size) == DATAC_OK && table("items").row_count == 6);
    CHECK(datac_resolve(&database, handle, &found) && is(field(found, "id").string, "cutlass"));
    CHECK(datac_unmount(&database, "isles") == DATAC_STILL_NEEDED);

    CHECK(datac_mount(&database, base_fr.bytes, base_fr.size) == DATAC_OK);
    DatacValue name = field(row("items", "sword"), "name");
    CHECK(name.kind == DATAC_TEXT && is(name.string, "Épée longue") && is(datac_text_source(&name), "Sword"));
    CHECK(name.integer != 0 && is(datac_text_engine_key(&name), ""));
    datac_unmount_languages(&database);
    CHECK(is(field(row("items", "sword"), "name").string, "Sword"));
}

static void indexes(void) {
    DatacTable items = table("items"), prices = table("prices");
    DatacMatches matches;
    DatacValue found;
    DatacScalar epic = datac_string("epic"), ore = datac_string("ore"), tenth = datac_float(0.1);
    DatacScalar low = datac_int(5), high = datac_int(100), gold = datac_fixed(INT64_C(12) << 32);
    CHECK(datac_find(&items, "rarity", &epic, 1, &matches) && are(&matches, "épée pearl crown "));
    CHECK(datac_find(&items, "made_from", &ore, 1, &matches) && are(&matches, "sword épée "));
    CHECK(datac_find(&items, "mass", &tenth, 1, &matches) && are(&matches, "ore pearl "));
    CHECK(datac_find_range(&items, "price", &low, true, &high, false, &matches) &&
          are(&matches, "ore cutlass "));
    CHECK(datac_find_range(&items, "price", &high, false, NULL, false, &matches) && are(&matches, "crown "));
    CHECK(datac_find(&prices, "gold", &gold, 1, &matches) && datac_next(&matches, &found));
    CHECK(!datac_find(&prices, "gold", &low, 1, &matches) && !datac_next(&matches, &found));
    CHECK(!datac_find(&items, "name", &ore, 1, &matches) && !datac_find(&items, "price", &ore, 1, &matches));
}

static DatacScalar variable(void *level, DatacString name, DatacScalar key) {
    DatacScalar none = {0};
    if (is(name, "owned"))
        return datac_int(is(key.string, "sword"));
    if (is(name, "rank"))
        return datac_string("rare");
    if (is(name, "met"))
        return datac_bool(false);
    return is(name, "level") ? datac_int(*(int *)level) : none;
}

static bool answers(const char *gate, int level, DatacStatus status, bool expected) {
    DatacValue when = field(row("gates", gate), "when");
    bool holds = !expected;
    return datac_condition_holds(&when, variable, &level, &holds) == status && holds == expected;
}

static void conditions(void) {
    CHECK(is(field(row("gates", "rich"), "when").string, "gold > 2.5"));
    CHECK(answers("sums", 4, DATAC_OK, true) && answers("sums", 5, DATAC_OK, false));
    CHECK(answers("armed", 0, DATAC_OK, true) && answers("ranked", 0, DATAC_OK, true));
    CHECK(answers("divided", 0, DATAC_ARITHMETIC, false) &&
          answers("rich", 0, DATAC_UNKNOWN_VARIABLE, false));
}

static void null_and_zeroed_arguments(void) {
    static DatacDatabase no_database;
    static DatacTable no_table;
    static DatacValue no_value;
    static DatacMatches no_matches;
    DatacValue out, sword = row("items", "sword");
    DatacTable items = table("items");
    CHECK(datac_open(NULL, 99, &no_database) == DATAC_NOT_A_PACK);
    CHECK(datac_open(base.bytes, base.size, NULL) == DATAC_BAD_ARGUMENT);
    CHECK(datac_mount(&no_database, isles.bytes, isles.size) == DATAC_BAD_ARGUMENT);
    CHECK(datac_unmount(NULL, NULL) == DATAC_BAD_ARGUMENT && !datac_is_mounted(&database, NULL));
    CHECK(!datac_table(&no_database, "items", &no_table) && !datac_table(&database, "\xff", NULL));
    CHECK(!datac_row_at(&no_table, 0, &out) && !datac_get(NULL, datac_int(0), &out));
    CHECK(!datac_get(&items, datac_string(NULL), &out) && !datac_get_parts(&items, NULL, 1, &out));
    CHECK(!datac_field(&no_value, "id", &out) && !datac_field(&sword, NULL, &out) &&
          !datac_follow(NULL, &out));
    CHECK(datac_field(&sword, "id", NULL) && datac_key(&sword, NULL, 8) == 1 &&
          datac_key(NULL, NULL, 0) == 0);
    CHECK(!datac_next(&no_matches, &out) && !datac_next(NULL, NULL) && !datac_handle(&no_value, NULL));
    CHECK(datac_condition_holds(&sword, variable, NULL, NULL) == DATAC_BAD_ARGUMENT);
}

/* Touches the ends of every string, so that a sanitizer sees one that leaves its pack. */
static size_t walk(const DatacValue *value, int depth) {
    size_t seen =
        1 + (value->string.size && value->string.data[0] && value->string.data[value->string.size - 1]);
    DatacValue key, inner;
    DatacScalar parts[DATAC_MAX_KEY_PARTS];
    seen += datac_key(value, parts, DATAC_MAX_KEY_PARTS) + datac_follow(value, &inner);
    for (size_t position = 0; depth < 4 && position < value->count && position < 40; position++) {
        if (datac_entry(value, position, &key, &inner) || datac_element(value, position, &inner))
            seen += walk(&inner, depth + 1);
    }
    return seen;
}

static void damaged_packs(void) {
    size_t seen = 0;
    for (size_t position = 0; position < base.size; position++) {
        DatacTable rows;
        DatacValue found;
        base.bytes[position] ^= 0x81;
        datac_open(base.bytes, base.size, &database);
        for (size_t number = 0; datac_table_at(&database, number, &rows); number++) {
            if (datac_row_at(&rows, 0, &found))
                seen += walk(&found, 0);
        }
        base.bytes[position] ^= 0x81;
    }
    CHECK(seen > 100 * base.size);
}

int main(int count, char **arguments) {
    CHECK(count == 2);
    set = load(arguments[1], "packs.set");
    base = load(arguments[1], "base.pack");
    isles = load(arguments[1], "isles.pack");
    peaks = load(arguments[1], "peaks.pack");
    base_fr = load(arguments[1], "base.fr.pack");
    CHECK(datac_open(isles.bytes, isles.size, &database) == DATAC_NOT_BASE);
    CHECK(datac_open(base.bytes, base.size, &database) == DATAC_OK);

    files();
    plain_values();
    nested_values();
    keys();
    chunks_and_languages();
    indexes();
    conditions();
    null_and_zeroed_arguments();
    damaged_packs();
    puts("ok");
    return 0;
}
