/* Shards and grammar files, which the daemon lays out: lgctl only carries the bytes. */
#include "client/output/export/formats.h"

static void copy_table(Export *export, const char *table)
{
    size_t size = snapshot_table_size(export->snapshot, table);
    const void *bytes = snapshot_rows(export->snapshot, table, size, 1);
    if (snapshot_ok(export->snapshot))
        export->rows = fwrite(bytes, 1, size, export->files[0]);
}

void write_grammar(Export *export)
{
    copy_table(export, "grammar");
}

void write_shard(Export *export)
{
    copy_table(export, "shard");
}

void write_section_shard(Export *export)
{
    copy_table(export, "section_shard");
}
