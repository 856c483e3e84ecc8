/* Methods that copy one state of a model out, in pages. */
#include "proto/methods/methods.h"

/* clang-format off */
#define CURSOR_FIELD \
    {.name = "cursor", .type = FIELD_STRING, .required = true, .summary = "from export_open"}

const Method export_methods[] = {
    {.name = "export_open",
     .kind = METHOD_QUERY,
     .summary = "Take a snapshot of some of a model's tables, to read in pages",
     .fields = FIELDS(GRAMMAR_FIELD,
         {.name = "tables", .type = FIELD_STRINGS, .required = true, .minimum = 1, .maximum = 64,
          .summary = "their names, as daemon/learn/export/README.md lists them"},
         {.name = "classes", .type = FIELD_BOOL, .summary = "of classes, not of words"},
         {.name = "min_count", .type = FIELD_INTEGER, .fallback = "1", .minimum = 1,
          .maximum = 9007199254740991.0,
          .summary = "leave out the rows that were seen less often; `export vectors` takes 5 "
                     "by default"},
         {.name = "dimensions", .type = FIELD_INTEGER, .fallback = "300", .minimum = 1,
          .maximum = 65536,
          .summary = "how many dimensions a vector has: up to 1024 for vectors; for word2vec, so "
                     "many of the commonest connectors"}),
     .returns = "`cursor`; `tables`, each one's size in bytes by its name; and the model's "
                "`digest`, `version`, `sentences`, `tokens`, `window` and `parser` at that moment"},
    {.name = "export_read",
     .kind = METHOD_QUERY,
     .summary = "Read a page of a snapshot's table",
     .fields = FIELDS(
         CURSOR_FIELD,
         {.name = "table", .type = FIELD_STRING, .required = true, .summary = "its name"},
         {.name = "offset", .type = FIELD_INTEGER, .fallback = "0", .minimum = 0,
          .maximum = 9007199254740991.0, .summary = "bytes to skip"},
         {.name = "limit", .type = FIELD_INTEGER, .fallback = "4194304", .minimum = 1,
          .maximum = 16777216, .summary = "bytes on a page"}),
     .returns = "`data` (binary), `total`, `next`"},
    {.name = "export_close",
     .kind = METHOD_QUERY,
     .summary = "Release a snapshot",
     .fields = FIELDS(CURSOR_FIELD),
     .returns = "`closed`: false if it was gone already"},
    {0},
};
/* clang-format on */
