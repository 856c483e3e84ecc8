/* Cuts JSON into records, so that a file of any size can go to cJSON a record at a time. A record
 * is a value at the top, or an item of an array at the top; line ends do not matter.
 *
 * On the way it mends what Python writes and cJSON refuses: NaN and Infinity become null, and half
 * a surrogate pair becomes JSON_HALF_CHARACTER. */
#pragma once

#include "client/input/formats/reading.h"

/* Bytes that UTF-8 lacks. The second stands for \u0000, at which cJSON would end the string. */
enum { JSON_HALF_CHARACTER = 0xfe, JSON_NUL = 0xff };

typedef struct {
    GString *text;        /* of the record; not always valid JSON */
    uint64_t line;        /* where it starts */
    GArray *string_lines; /* the line of each of its strings, keys too */
    unsigned arrays;      /* how many have opened at the top so far */
    bool is_in_array;

    /* Private. */
    TextFile *file;
    GString *input;
    size_t used;
    uint64_t current_line;
} JsonRecords;

void json_records_init(JsonRecords *records, TextFile *file);
void json_records_clear(JsonRecords *records);

/* False at the end, or on an error. */
bool json_records_next(JsonRecords *records, Error *error);
