/* Reads datac packs by name, and follows hotfix channels. docs/c.md is the manual.
 *
 * Nothing here keeps global state or unwinds, and only a DatacStore allocates. You own every other struct,
 * and have nothing to free. A struct that is all zeros is empty, and safe to pass. Never write to a struct's
 * members, but for those of DatacScalar and DatacHandle and where a comment says that you fill it.
 *
 * - A pack's bytes stay where they are, unchanged, while it is mounted.
 * - Tables, values and matches point into their DatacDatabase. They are good until it is moved, opened
 *   again, or has a pack mounted or unmounted. Keep a DatacHandle across those.
 * - A function that fills `out` leaves it empty when it fails, and `out` may be the struct that it reads.
 * - A null pointer counts as an empty struct or name. Names are UTF-8 and end in NUL.
 */

#ifndef DATAC_H
#define DATAC_H

/* Generated from runtime-loader/c/src. To update: DATAC_BLESS=1 cargo test -p datac-c */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The most parts that a key has.
#define DATAC_MAX_KEY_PARTS 8

// A device's hotfixes over its shipped build. It alone allocates, and must be freed. It runs one task at a
// time, on one thread at a time. Starting a task abandons the one before, which does no harm.
typedef struct DatacStore DatacStore;

// `DATAC_OK`, or why a call failed. Later releases add more.
typedef uint32_t DatacStatus;

// The mounted packs of one build. Any number of threads may read it while none mounts or unmounts.
typedef struct DatacDatabase {
    uint64_t opaque[320];
} DatacDatabase;

// UTF-8 inside a pack. It need not end in NUL: print it with `%.*s`.
typedef struct DatacString {
    const char *data;
    size_t size;
} DatacString;

// What `packs.set` says of its build.
typedef struct DatacSetInfo {
    struct DatacString project;
    struct DatacString target;
    // The language of the data packs' own text. Empty if the project names none.
    struct DatacString source_locale;
    size_t pack_count;
    // Identifies the whole build.
    uint8_t digest[32];
    // Equal where two builds play alike. 0 for a build by a datac that wrote none.
    uint64_t gameplay_hash;
} DatacSetInfo;

// One pack of a build. Its file is `<chunk>.pack`, or `<chunk>.<locale>.pack`.
typedef struct DatacPackInfo {
    struct DatacString chunk;
    // Empty for a data pack.
    struct DatacString locale;
    size_t size;
    // The chunk arrives after the game is installed.
    bool is_streamed;
    uint8_t digest[32];
} DatacPackInfo;

// An Ed25519 public key, in the encoding of RFC 8032. You may fill it yourself.
typedef struct DatacPublicKey {
    uint8_t bytes[32];
} DatacPublicKey;

// A patch whose signature has been checked. It and its parts point into the patch's bytes.
typedef struct DatacPatch {
    // The position among the keys of the highest that signed. To retire the lower ones, remember it
    // and pass only the keys from there on.
    size_t rank;
    uint64_t opaque[24];
} DatacPatch;

// What turns one file of the old build into that of the new.
typedef struct DatacPatchPart {
    size_t result_size;
    // What `datac_patch_apply` needs: room for the result, and a little to work in.
    size_t buffer_size;
    // The old build has no such pack, so the part applies to no bytes.
    bool is_new;
    uint64_t opaque[20];
} DatacPatchPart;

// What a value is, and so which of its members are filled. Later releases add more.
typedef uint32_t DatacKind;

// A part of a key, a value to search an index for, or a variable's value.
typedef struct DatacScalar {
    DatacKind kind;
    int64_t integer;
    double real;
    struct DatacString string;
} DatacScalar;

// A row, or a value of any type. `kind` says which members are filled; the others are zero or empty.
typedef struct DatacValue {
    DatacKind kind;
    int64_t integer;
    double real;
    struct DatacString string;
    size_t count;
    uint64_t opaque[26];
} DatacValue;

// Gives the game's value for a variable, or for a map its entry for `key`, which is otherwise of kind
// `DATAC_NONE`. Return that kind where there is no value. A string must last until the condition has its
// answer. The function must not throw or `longjmp`.
typedef struct DatacScalar (*DatacVariables)(void *context, struct DatacString name, struct DatacScalar key);

// The channel that a game follows, and whom it trusts. You fill it, and the store copies it.
typedef struct DatacSubscription {
    // The channel's name. An index with another is refused.
    const char *channel;
    // From the lowest rank to the highest.
    const struct DatacPublicKey *keys;
    size_t key_count;
    // Any lasting id of the player or the installation. It decides their place in a rollout, and is never sent.
    const void *client;
    size_t client_size;
    // In seconds since 1970. With 0, expiry is not checked.
    uint64_t now;
    // The most bytes of patches that one update downloads. 0 stands for 256 MiB.
    size_t max_download;
} DatacSubscription;

// What a store asks the game to do. Answer one that you do not know with `DATAC_FAILED`.
typedef uint32_t DatacAction;

// It is good until it is answered.
typedef struct DatacRequest {
    DatacAction action;
    const char *name;
    // What to write.
    const void *bytes;
    size_t size;
    // A larger download is refused, so stop one byte after this.
    size_t max_size;
    // Unless it is empty, send it as `If-None-Match`.
    const char *validator;
} DatacRequest;

// How a request went.
typedef uint32_t DatacOutcome;

// You fill it. Zeros will do for what does not apply.
typedef struct DatacAnswer {
    DatacOutcome outcome;
    // What was read, listed or downloaded.
    const void *bytes;
    size_t size;
    // A download's `ETag`, or the reason for a failure.
    const char *text;
    // Without this the bytes are copied. With it they are used in place, until it is called with `context`.
    void (*release)(void *context);
    void *context;
} DatacAnswer;

// What a store holds, and what its last task came to.
typedef struct DatacStoreInfo {
    // Why the task failed, naming the file at fault. It is good until the next task starts.
    const char *message;
    // The installed version. The shipped build is version 0.
    uint64_t version;
    // After an update, the channel's newest version, which a rollout may be holding back.
    uint64_t newest;
    // After an update, the bytes of patches that it fetched.
    size_t downloaded;
    // After a read, the file. It is good until the store is freed.
    const void *bytes;
    size_t size;
    // After an update, whether the data differs from before, so that the game should open it again.
    bool changed;
    // Opening set the hotfixes aside, as they were for the data of an earlier release of the game.
    bool base_changed;
    // Opening set the hotfixes aside, as the store was damaged or is from a newer library.
    bool was_unreadable;
} DatacStoreInfo;

// A table, across all mounted chunks.
typedef struct DatacTable {
    struct DatacString name;
    size_t row_count;
    uint64_t opaque[8];
} DatacTable;

// Names a row by its table and key. It stays good over reloads, hotfixes and game updates, and is the
// same on every platform, so it can go in a save file.
typedef struct DatacHandle {
    uint8_t bytes[16];
} DatacHandle;

// The rows that an index found and that are still to come.
typedef struct DatacMatches {
    uint64_t opaque[80];
} DatacMatches;

// Nothing was found.
#define DATAC_NONE 0

// An optional value that is absent.
#define DATAC_NULL 1

// Something that a newer datac wrote.
#define DATAC_UNRECOGNIZED 2

// `integer` is 0 or 1.
#define DATAC_BOOL 3

// `integer`; and `real`, to the nearest double.
#define DATAC_INT 4

// `(uint64_t)integer`; and `real`, to the nearest double.
#define DATAC_UINT 5

// `real`, from an `f32` or an `f64`.
#define DATAC_FLOAT 6

// `integer` is the number times 2^32; `real` is for display.
#define DATAC_FIXED 7

// `string`: a `string`, an asset's path or a variable's name.
#define DATAC_STRING 8

// `string` is in the mounted language; `integer` is the text's id, or 0 if it is never translated.
#define DATAC_TEXT 9

// `string` is JSON text.
#define DATAC_JSON 10

// `integer` is microseconds since midnight.
#define DATAC_TIME 11

// `integer` is microseconds.
#define DATAC_DURATION 12

// `integer` is days since 1970-01-01.
#define DATAC_DATE 13

// `integer` is microseconds since 1970-01-01T00:00:00Z.
#define DATAC_DATETIME 14

// `string` is the member's name; `integer` is its number, which a rename keeps.
#define DATAC_ENUM 15

// `(uint64_t)integer` has a bit for each member's number; `count` members are its elements.
#define DATAC_FLAGS 16

// `count` elements.
#define DATAC_LIST 17

// `count` entries.
#define DATAC_MAP 18

// `count` fields.
#define DATAC_STRUCT 19

// `count` fields; `string` and `integer` are the variant's name and number.
#define DATAC_UNION 20

// `count` fields; `string` is the name of the row's table.
#define DATAC_ROW 21

// A `ref` or a `soft`; `string` is the name of the table that it points into.
#define DATAC_REF 22

// A `local`.
#define DATAC_LOCAL 23

// `string` is the tag's full name.
#define DATAC_TAG 24

// `count` points; `integer` is 0 for linear, 1 for constant and 2 for cubic.
#define DATAC_CURVE 25

// `string` is the expression as it was written.
#define DATAC_CONDITION 26

#define DATAC_OK 0

#define DATAC_BAD_ARGUMENT 1

#define DATAC_NOT_A_PACK 2

#define DATAC_WRONG_SIZE 3

#define DATAC_TOO_NEW 4

#define DATAC_DAMAGED 5

#define DATAC_NOT_BASE 6

#define DATAC_MISMATCHED 7

#define DATAC_NOT_IN_SET 8

#define DATAC_ALREADY_MOUNTED 9

#define DATAC_NOT_MOUNTED 10

#define DATAC_NEEDS_CHUNK 11

#define DATAC_STILL_NEEDED 12

#define DATAC_TOO_MANY_MOUNTS 13

#define DATAC_UNKNOWN_VARIABLE 14

#define DATAC_WRONG_VARIABLE_TYPE 15

#define DATAC_ARITHMETIC 16

#define DATAC_NOT_A_PATCH 17

#define DATAC_UNTRUSTED 18

#define DATAC_OTHER_PROJECT 19

#define DATAC_OTHER_TARGET 20

#define DATAC_OTHER_BASE 21

#define DATAC_BUFFER_TOO_SMALL 22

#define DATAC_WRONG_RESULT 23

#define DATAC_UNFINISHED 24

#define DATAC_FETCH_FAILED 25

#define DATAC_NOT_ON_HOST 26

#define DATAC_TOO_LARGE 27

#define DATAC_OTHER_CHANNEL 28

#define DATAC_RETIRED_KEY 29

#define DATAC_STALE 30

#define DATAC_EXPIRED 31

#define DATAC_BUSY 32

#define DATAC_READ_FAILED 33

#define DATAC_WRITE_FAILED 34

#define DATAC_ABSENT_FILE 35

// Download `name`, a path below the channel's address that needs no escaping.
#define DATAC_FETCH 1

// Read the shipped build's file `name`.
#define DATAC_READ_SHIPPED 2

// Read the store's file `name`.
#define DATAC_READ_STORED 3

// Make `bytes` the store's file `name`: whole or not at all, even if the power fails.
#define DATAC_REPLACE 4

// Remove the store's file `name`.
#define DATAC_REMOVE 5

// Give the names of the store's files as the answer's bytes, one on each line.
#define DATAC_LIST_STORED 6

// Keep other updates out until this one ends. A game that runs one at a time just answers `DATAC_DONE`.
#define DATAC_LOCK 7

#define DATAC_FAILED 0

#define DATAC_DONE 1

// There is no such file, on the device or on the host.
#define DATAC_ABSENT 2

// The host's file is still the one that the request's validator names.
#define DATAC_NOT_MODIFIED 3

// Another update has the lock.
#define DATAC_TAKEN 4

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Opens the bytes of `base.pack`, at any alignment, in a time that does not depend on their size.
DatacStatus datac_open(const void *base, size_t size, struct DatacDatabase *out);

// Mounts a chunk's data pack, after the chunks that it needs. Or mounts a language pack on its chunk, in
// place of the language that the chunk had. A failure changes nothing.
DatacStatus datac_mount(struct DatacDatabase *database, const void *pack, size_t size);

// Unmounts a chunk and its language pack.
DatacStatus datac_unmount(struct DatacDatabase *database, const char *chunk);

// Unmounts every language pack, so that text reads in the source language.
void datac_unmount_languages(struct DatacDatabase *database);

// Whether the chunk is mounted.
bool datac_is_mounted(const struct DatacDatabase *database, const char *chunk);

// Reads the bytes of `packs.set`.
DatacStatus datac_set_info(const void *set, size_t size, struct DatacSetInfo *out);

// The pack at this position in the set. A chunk comes after those that it needs, and before its languages.
bool datac_set_pack(const void *set, size_t size, size_t position, struct DatacPackInfo *out);

// Whether a pack belongs to the set's build. It compares digests and hashes nothing.
DatacStatus datac_set_check(const void *set, size_t set_size, const void *pack, size_t pack_size);

// Hashes a whole pack, or `packs.set`, and compares the result with the digest that it carries.
DatacStatus datac_verify(const void *file, size_t size);

// Reads the text of a `.pub` file.
bool datac_public_key(const char *text, struct DatacPublicKey *out);

// Checks that one of the keys signed the patch, and that it patches the build whose `packs.set` this is.
// The keys run from the lowest rank to the highest.
DatacStatus datac_patch_verify(const void *patch,
                               size_t patch_size,
                               const struct DatacPublicKey *keys,
                               size_t key_count,
                               const void *set,
                               size_t set_size,
                               struct DatacPatch *out);

// The part that makes the new `packs.set`, which lists the new packs and is the base of the next patch.
bool datac_patch_set(const struct DatacPatch *patch, struct DatacPatchPart *out);

// The part for a chunk's data pack, or with a `locale` for one of its language packs. A pack that does
// not change has none.
bool datac_patch_find(const struct DatacPatch *patch,
                      const char *chunk,
                      const char *locale,
                      struct DatacPatchPart *out);

// Writes the new file at the start of `buffer`, and checks it against its digest. `base` is the old
// file, which is only read and may not overlap the buffer.
DatacStatus datac_patch_apply(const struct DatacPatchPart *part,
                              const void *base,
                              size_t base_size,
                              void *buffer,
                              size_t buffer_size);

// A `bool`.
struct DatacScalar datac_bool(bool value);

// An integer. In a key or an index it also stands for an enum's number, a time, a duration or a date.
struct DatacScalar datac_int(int64_t value);

// An integer that may be above `INT64_MAX`.
struct DatacScalar datac_uint(uint64_t value);

// An `f32` or an `f64`.
struct DatacScalar datac_float(double value);

// The `fixed` number `bits` / 2^32.
struct DatacScalar datac_fixed(int64_t bits);

// A string, a tag or the name of an enum's member. It points at `text` and does not copy it.
struct DatacScalar datac_string(const char *text);

// Text in the source language, whatever language is mounted.
struct DatacString datac_text_source(const struct DatacValue *text);

// The key that text had in Unreal, as `namespace,key` or `table,key`. Empty if it had none.
struct DatacString datac_text_engine_key(const struct DatacValue *text);

// The name that conditions know an enum's member by, as a string for a variable's value.
struct DatacScalar datac_first_name(const struct DatacValue *member);

// Whether a tag is `ancestor` or lies under it. ASCII case does not matter.
bool datac_tag_is_under(const struct DatacValue *tag, const char *ancestor);

// A curve's value at `x`. It is level before the first point and after the last. NaN for what is no curve.
double datac_curve_at(const struct DatacValue *curve, double x);

// A curve's point at this position.
bool datac_curve_point(const struct DatacValue *curve, size_t position, double *out_x, double *out_y);

// Whether a condition holds for the game's variables. `out` is false where it has no answer.
DatacStatus datac_condition_holds(const struct DatacValue *condition,
                                  DatacVariables variables,
                                  void *context,
                                  bool *out);

// A sentence in English that ends in NUL and is there for ever.
const char *datac_status_message(DatacStatus status);

// Makes a store, and starts the task of opening it, which writes nothing. The library reads the shipped
// build from the first folder and keeps the store in the second. For a null folder it asks you instead.
struct DatacStore *datac_store_open(const char *shipped_folder, const char *store_folder);

// Another store on the same files, at the same version and with no task. It keeps that version over the
// first one's updates, so it suits a running match or another thread.
struct DatacStore *datac_store_copy(const struct DatacStore *store);

// Abandons its task, and frees it with the files that it has read.
void datac_store_free(struct DatacStore *store);

// Starts the task of installing the version that the channel offers this client. If it fails, the store
// holds what it held before.
void datac_store_update(struct DatacStore *store, const struct DatacSubscription *subscription);

// Starts the task of reading a file of the installed version: `packs.set`, or a pack such as `base.pack`,
// which is checked against the set. One that has arrived since the last update is patched first.
void datac_store_read(struct DatacStore *store, const char *name);

// Runs the task until it needs something of you, which it puts in `out`. False once the task has ended.
// Hashing and patching happen in here, so call it off the main thread where packs are large.
bool datac_store_next(struct DatacStore *store, struct DatacRequest *out);

// Answers the last request, at once or on a later frame.
void datac_store_answer(struct DatacStore *store, const struct DatacAnswer *answer);

// How the last task ended. It fills `out` whether or not that failed.
DatacStatus datac_store_result(const struct DatacStore *store, struct DatacStoreInfo *out);

// The table with this name, or with this first name if it has been renamed.
bool datac_table(const struct DatacDatabase *database, const char *name, struct DatacTable *out);

// The table at this position, as the project declares them.
bool datac_table_at(const struct DatacDatabase *database, size_t position, struct DatacTable *out);

// The row at this position: `base` first, then the other chunks. Positions change from build to build.
bool datac_row_at(const struct DatacTable *table, size_t position, struct DatacValue *out);

// The row whose key is this one part: `datac_get(&weapons, datac_string("rifle"), &row)`.
bool datac_get(const struct DatacTable *table, struct DatacScalar key, struct DatacValue *out);

// The row whose key has these parts. A key field that is a reference has the parts of the key it holds.
bool datac_get_parts(const struct DatacTable *table,
                     const struct DatacScalar *parts,
                     size_t count,
                     struct DatacValue *out);

// A row's handle. A row with no key has none.
bool datac_handle(const struct DatacValue *row, struct DatacHandle *out);

// The row that a handle was taken from, in this build or in an earlier one.
bool datac_resolve(const struct DatacDatabase *database, struct DatacHandle handle, struct DatacValue *out);

// Finds the rows whose indexed field has this value, in the table's order. For a reference, give the parts
// of the key that it holds, or the first few. False if the field has no index or holds no such type.
bool datac_find(const struct DatacTable *table,
                const char *field,
                const struct DatacScalar *parts,
                size_t count,
                struct DatacMatches *out);

// Finds the rows whose indexed field lies between two values, in order of value. A null end is open.
// False if the field has no index or holds no such type.
bool datac_find_range(const struct DatacTable *table,
                      const char *field,
                      const struct DatacScalar *low,
                      bool include_low,
                      const struct DatacScalar *high,
                      bool include_high,
                      struct DatacMatches *out);

// Takes the next row that an index found. False at the end.
bool datac_next(struct DatacMatches *matches, struct DatacValue *out);

// A field of a row, a struct or a union, or of what a reference or a `local` points at. A field that has
// been renamed answers to its first name too.
bool datac_field(const struct DatacValue *value, const char *name, struct DatacValue *out);

// The element of a list, or the member of flags, at this position.
bool datac_element(const struct DatacValue *value, size_t position, struct DatacValue *out);

// The entry of a map at this position. Or the field of a row, a struct or a union, with its name as the key.
bool datac_entry(const struct DatacValue *value,
                 size_t position,
                 struct DatacValue *out_key,
                 struct DatacValue *out);

// The row that a reference points at, or the element that a `local` does. A `soft` reference has no row
// while its chunk is not mounted.
bool datac_follow(const struct DatacValue *value, struct DatacValue *out);

// The key of a row, or the one that a reference or a `local` holds. Writes at most `capacity` parts, and
// returns how many the key has.
size_t datac_key(const struct DatacValue *value, struct DatacScalar *parts, size_t capacity);

// The chunk that a row comes from.
struct DatacString datac_row_chunk(const struct DatacValue *row);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* DATAC_H */
