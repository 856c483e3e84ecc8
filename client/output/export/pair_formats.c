/* Ordered pair counts as a table, as GloVe's input and as a Matrix Market matrix. */
#include <inttypes.h>
#include <math.h>

#include "client/output/export/formats.h"

void write_pairs(Export *export)
{
    Snapshot *snapshot = export->snapshot;
    GPtrArray *names = export_names(export, "symbol_names");
    const uint64_t *lefts = snapshot_rows(snapshot, "left_totals", names->len, sizeof *lefts);
    const uint64_t *rights = snapshot_rows(snapshot, "right_totals", names->len, sizeof *rights);
    if (!snapshot_ok(snapshot))
        return;
    uint64_t total = 0;
    for (guint i = 0; i < names->len; i++)
        total += lefts[i];

    FILE *file = export->files[0];
    fputs("left\tright\tcount\tmi\n", file);
    g_autoptr(TableReader) reader = table_reader_new(snapshot, "pairs");
    for (const PairRow *pair; (pair = table_reader_pair(reader)) && export_count_row(export);) {
        double expected = (double)lefts[pair->left] * (double)rights[pair->right] / (double)total;
        put_text(file, names->pdata[pair->left], '\t');
        put_text(file, names->pdata[pair->right], '\t');
        put_count(file, pair->count, '\t');
        put_decimal(file, log2((double)pair->count / expected), '\n');
    }
}

void write_glove(Export *export)
{
    Snapshot *snapshot = export->snapshot;
    GPtrArray *names = export_names(export, "symbol_names");
    const uint64_t *counts = snapshot_rows(snapshot, "symbol_counts", names->len, sizeof *counts);
    if (!snapshot_ok(snapshot))
        return;
    for (guint i = 0; i < names->len; i++) {
        put_text(export->files[1], names->pdata[i], ' ');
        put_count(export->files[1], counts[i], '\n');
    }

    g_autoptr(TableReader) reader = table_reader_new(snapshot, "pairs");
    for (const PairRow *pair; (pair = table_reader_pair(reader)) && export_count_row(export);) {
        struct {
            uint32_t left, right;
            double count;
        } record = {pair->left + 1, pair->right + 1, (double)pair->count};
        fwrite_unlocked(&record, sizeof record, 1, export->files[0]);
    }
}

void write_matrix_market(Export *export)
{
    GPtrArray *names = export_names(export, "symbol_names");
    for (guint i = 0; i < names->len; i++) {
        put_text(export->files[1], names->pdata[i], '\n');
        put_text(export->files[2], names->pdata[i], '\n');
    }

    FILE *file = export->files[0];
    fputs("%%MatrixMarket matrix coordinate integer general\n"
          "% How often the row's word stands before the column's, within the window.\n",
          file);
    fprintf(file, "%u %u %" PRIu64 "\n", names->len, names->len,
            snapshot_table_size(export->snapshot, "pairs") / sizeof(PairRow));
    g_autoptr(TableReader) reader = table_reader_new(export->snapshot, "pairs");
    for (const PairRow *pair; (pair = table_reader_pair(reader)) && export_count_row(export);) {
        put_count(file, pair->left + 1, ' ');
        put_count(file, pair->right + 1, ' ');
        put_count(file, pair->count, '\n');
    }
}
