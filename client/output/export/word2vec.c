/* Connector vectors in word2vec's text format. */
#include <inttypes.h>

#include "client/output/export/formats.h"
#include "client/output/terminal.h"

static void put_vector(FILE *file, const VectorRow *row, size_t width)
{
    uint32_t entry = 0;
    for (size_t column = 0; column < width; column++) {
        char after = column + 1 < width ? ' ' : '\n';
        if (entry < row->length && row->entries[entry].column == column)
            put_decimal(file, row->entries[entry++].value, after);
        else
            put_text(file, "0", after);
    }
}

static void pack_columns(Packer *report, const GPtrArray *names, const uint32_t *columns,
                         size_t width)
{
    pack_array(report, "columns");
    for (size_t i = 0; i < width; i++) {
        g_autofree char *connector = g_strdup_printf(
            "%s%c", (char *)names->pdata[connector_symbol(columns[i])], connector_sign(columns[i]));
        pack_string(report, NULL, connector);
    }
    pack_end(report);
}

void write_word2vec(Export *export)
{
    Snapshot *snapshot = export->snapshot;
    GPtrArray *names = export_names(export, "symbol_names");
    const uint64_t *counts = snapshot_rows(snapshot, "symbol_counts", names->len, sizeof *counts);
    size_t width = snapshot_table_size(snapshot, "vector_columns") / sizeof(uint32_t);
    const uint32_t *columns = snapshot_rows(snapshot, "vector_columns", width, sizeof *columns);
    if (width == 0)
        error_set(export->error, ERROR_NOT_READY, "no word has a link, so there are no vectors");
    if (!snapshot_ok(snapshot))
        return;
    uint64_t minimum_count = field_uint(export->options, "min_count"), height = 0, zeros = 0;
    for (guint i = 0; i < names->len; i++)
        height += counts[i] >= minimum_count;

    FILE *file = export->files[0];
    put_count(file, height, ' ');
    put_count(file, width, '\n');
    g_autoptr(TableReader) reader = table_reader_new(snapshot, "vectors");
    for (const VectorRow *row; (row = table_reader_vector(reader)) && export_count_row(export);) {
        put_text(file, names->pdata[row->symbol], ' ');
        put_vector(file, row, width);
        zeros += row->length == 0;
    }
    terminal_warn(
        "these are sparse connector vectors; for word embeddings, `export vectors` is far "
        "better");
    pack_columns(export->report, names, columns, width);
    pack_uint(export->report, "zero_vectors", zeros);
    if (zeros > 0 && snapshot_ok(snapshot))
        terminal_warn("%" PRIu64 " vectors are all zeros: their words have none of the %zu "
                      "commonest connectors (see --dimensions and --min-count)",
                      zeros, width);
}
