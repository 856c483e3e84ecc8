/* A snapshot: named binary tables, copied from one state of a model to host memory. It owes nothing
 * to the model afterwards, and no byte of it depends on word ids or on the pools' order.
 * README.md lists the tables. */
#pragma once

#include "daemon/learn/model.h"

typedef struct {
    bool of_classes;        /* the symbols are classes, and the words that have none */
    uint64_t minimum_count; /* of a pair, a section, or a symbol with a vector; at least 1 */
    uint32_t dimensions;
} SnapshotOptions;

/* Table name -> GBytes, for each of `names` (NULL ends them). An unknown one is ERROR_USAGE. */
GHashTable *snapshot_take(Task *task, Model *model, const char *const *names,
                          SnapshotOptions options);
