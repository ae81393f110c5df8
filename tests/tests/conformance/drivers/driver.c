// The conformance driver for the C interface, which reads by name. It has `open`, `mount` and `rows`.

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "datac.h"

static void put_string(DatacString text) { printf(" \"%.*s\"", (int)text.size, text.size ? text.data : ""); }

static void put_real(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    printf(" x%" PRIx64, bits);
}

static bool is(DatacString text, const char* other) {
    return text.size == strlen(other) && memcmp(text.data, other, text.size) == 0;
}

static DatacScalar state(void* context, DatacString name, DatacScalar key) {
    (void)context;
    if (is(name, "coins")) return datac_int(12);
    if (is(name, "luck")) return datac_float(0.1f);
    if (is(name, "depth")) return datac_fixed((int64_t)3 << 31);
    if (is(name, "met")) return datac_bool(true);
    if (is(name, "best")) return datac_string("legendary");
    if (is(name, "owned")) return datac_int(is(key.string, "épée") ? 2 : 1);
    return (DatacScalar){0};
}

static void put_key(const DatacValue* value) {
    DatacScalar parts[DATAC_MAX_KEY_PARTS];
    const size_t count = datac_key(value, parts, DATAC_MAX_KEY_PARTS);
    for (size_t at = 0; at < count; ++at) {
        if (parts[at].kind == DATAC_STRING) {
            put_string(parts[at].string);
        } else {
            printf(" %" PRId64, parts[at].integer);
        }
    }
}

static void put(const DatacValue* value);

static void put_members(const DatacValue* value) {
    DatacValue key, member;
    for (size_t at = 0; at < value->count; ++at) {
        if (value->kind == DATAC_LIST ? datac_element(value, at, &member)
                                      : datac_entry(value, at, &key, &member)) {
            if (value->kind == DATAC_MAP) put(&key);
            put(&member);
        }
    }
}

static void put_curve(const DatacValue* curve) {
    double x, y;
    printf(" %" PRId64 " %zu", curve->integer, curve->count);
    for (size_t at = 0; datac_curve_point(curve, at, &x, &y); ++at) put_real(x), put_real(y);
    for (int step = -1; step < 12; ++step) put_real(datac_curve_at(curve, step * 0.28125));
}

static const char* verdict(const DatacValue* condition) {
    bool holds;
    switch (datac_condition_holds(condition, state, NULL, &holds)) {
        case DATAC_OK: return holds ? "Holds" : "Fails";
        case DATAC_UNKNOWN_VARIABLE: return "UnknownVariable";
        case DATAC_ARITHMETIC: return "Arithmetic";
        default: return "other";
    }
}

static void put(const DatacValue* value) {
    DatacValue row;
    switch (value->kind) {
        case DATAC_NULL: printf(" -"); break;
        case DATAC_UINT:
        case DATAC_FLAGS: printf(" %" PRIu64, (uint64_t)value->integer); break;
        case DATAC_FLOAT: put_real(value->real); break;
        case DATAC_STRING:
        case DATAC_JSON: put_string(value->string); break;
        case DATAC_TEXT:
            printf(" {"), put_string(value->string), put_string(datac_text_source(value)), printf(" }");
            break;
        case DATAC_TAG:
            printf(" {"), put_string(value->string),
                printf(" %d }", datac_tag_is_under(value, "stealth.detection"));
            break;
        case DATAC_ENUM: printf(" #%.*s", (int)value->string.size, value->string.data); break;
        case DATAC_LIST:
        case DATAC_MAP: printf(" ["), put_members(value), printf(" ]"); break;
        case DATAC_STRUCT: printf(" {"), put_members(value), printf(" }"); break;
        case DATAC_UNION: printf(" {"), put_string(value->string), put_members(value), printf(" }"); break;
        case DATAC_REF: printf(" @"), put_key(value), printf(datac_follow(value, &row) ? " +" : " !"); break;
        case DATAC_LOCAL: put_key(value); break;
        case DATAC_CURVE: put_curve(value); break;
        case DATAC_CONDITION: put_string(value->string), printf(" %s", verdict(value)); break;
        default: printf(" %" PRId64, value->integer);
    }
}

static void rows(const DatacDatabase* database) {
    DatacTable table;
    DatacValue row;
    for (size_t number = 0; datac_table_at(database, number, &table); ++number) {
        for (size_t at = 0; datac_row_at(&table, at, &row); ++at) {
            printf("%.*s", (int)table.name.size, table.name.data), put_members(&row), printf("\n");
        }
    }
}

int main(int count, char** arguments) {
    static char memory[1 << 20];
    static DatacDatabase database;
    size_t used = 0;
    for (int at = 1; at < count; ++at) {
        const char* command = arguments[at];
        if (strcmp(command, "rows") == 0) {
            rows(&database);
            continue;
        }
        FILE* file = fopen(arguments[++at], "rb");
        if (!file) return 2;
        const size_t size = fread(memory + used, 1, sizeof memory - used, file);
        fclose(file);
        const DatacStatus status = strcmp(command, "open") == 0 ? datac_open(memory + used, size, &database)
                                                                : datac_mount(&database, memory + used, size);
        puts(status == DATAC_OK ? "ok" : datac_status_message(status));
        used += size;
    }
    return 0;
}
