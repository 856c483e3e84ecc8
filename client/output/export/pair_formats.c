/* Ordered pair counts as a table, as GloVe's input and as a Matrix Market matrix. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "client/output/export/formats.h"
#include "client/output/sheet.h"
#include "client/output/terminal.h"

static void put_pair(FILE *file, const char *left, const char *right, uint64_t count, double mi)
{
    if (sheet_is_wanted()) {
        sheet_text(file, left);
        sheet_text(file, right);
        sheet_count(file, count);
        sheet_number(file, mi);
        sheet_end_row(file);
        return;
    }
    put_text(file, left, '\t');
    put_text(file, right, '\t');
    put_count(file, count, '\t');
    put_decimal(file, mi, '\n');
}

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
    if (sheet_is_wanted())
        sheet_heading(file, "left right count mi");
    else
        fputs("left\tright\tcount\tmi\n", file);
    g_autoptr(TableReader) reader = table_reader_new(snapshot, "pairs");
    for (const PairRow *pair; (pair = table_reader_pair(reader)) && export_count_row(export);) {
        double expected = (double)lefts[pair->left] * (double)rights[pair->right] / (double)total;
        put_pair(file, names->pdata[pair->left], names->pdata[pair->right], pair->count,
                 log2((double)pair->count / expected));
    }
}

/* GloVe adds a row of this name itself, and saves no vectors if the vocabulary has one. */
#define GLOVE_UNKNOWN "<unk>"
enum { MOST_GLOVE_WORD_BYTES = 999 };

/* GloVe's own advice is <raw_unk>, which the corpus may hold too. */
static char *stand_in_for_unknown(GPtrArray *names)
{
    GString *name = g_string_new("<raw_unk>");
    while (g_ptr_array_find_with_equal_func(names, name->str, g_str_equal, NULL))
        g_string_insert(name, 1, "raw_");
    terminal_warn("GloVe reserves " GLOVE_UNKNOWN ", so that word is written as %s", name->str);
    return g_string_free(name, FALSE);
}

/* Returns each symbol's line, from 1; or 0 if it has none. */
static uint32_t *write_glove_vocabulary(Export *export, GPtrArray *names, const uint64_t *counts)
{
    uint32_t *lines = g_new0(uint32_t, names->len), written = 0;
    uint64_t least = field_uint(export->options, "min_word_count");
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (counts[i] < least)
            continue;
        if (strlen(name) > MOST_GLOVE_WORD_BYTES) {
            export_leave_out(export, name, "it is too long for GloVe");
            continue;
        }
        g_autofree char *other =
            g_str_equal(name, GLOVE_UNKNOWN) ? stand_in_for_unknown(names) : NULL;
        put_text(export->files[1], other ? other : name, ' ');
        put_count(export->files[1], counts[i], '\n');
        lines[i] = ++written;
    }
    pack_uint(export->report, "words", written);
    if (written == 0)
        error_set(export->error, ERROR_USAGE, "no word is left for GloVe: lower --min-word-count");
    return lines;
}

static void write_glove_records(Export *export, const uint32_t *lines)
{
    enum { BLOCK_RECORDS = 2048 };
    struct {
        uint32_t left, right;
        double count;
    } records[BLOCK_RECORDS];
    g_autoptr(TableReader) reader = table_reader_new(export->snapshot, "pairs");
    const PairRow *pairs = NULL;
    for (size_t count = 0; (count = table_reader_pairs(reader, BLOCK_RECORDS, &pairs));) {
        size_t kept = 0;
        for (const PairRow *pair = pairs; pair < pairs + count; pair++) {
            uint32_t left = lines[pair->left], right = lines[pair->right];
            records[kept].left = left;
            records[kept].right = right;
            records[kept].count = (double)pair->count;
            kept += left && right;
        }
        export->rows += kept;
        if (fwrite(records, sizeof *records, kept, export->files[0]) < kept)
            return;
    }
}

void write_glove(Export *export)
{
    Snapshot *snapshot = export->snapshot;
    GPtrArray *names = export_names(export, "symbol_names");
    const uint64_t *counts = snapshot_rows(snapshot, "symbol_counts", names->len, sizeof *counts);
    if (!snapshot_ok(snapshot))
        return;
    g_autofree uint32_t *lines = write_glove_vocabulary(export, names, counts);
    write_glove_records(export, lines);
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
