/* Sections as a table, and as Atomese for OpenCog. */
#include <inttypes.h>

#include "client/output/export/formats.h"
#include "client/output/export/lexicon.h"

void write_sections(Export *export)
{
    GPtrArray *names = export_names(export, "symbol_names");
    FILE *file = export->files[0];
    fputs("head\tconnectors\tcount\n", file);
    g_autoptr(TableReader) reader = table_reader_new(export->snapshot, "sections");
    for (const SectionRow *row; (row = table_reader_section(reader)) && export_count_row(export);) {
        put_text(file, names->pdata[row->head], '\t');
        for (uint32_t i = 0; i < row->length; i++) {
            if (i > 0)
                putc_unlocked(' ', file);
            put_text(file, names->pdata[connector_symbol(row->connectors[i])],
                     connector_sign(row->connectors[i]));
        }
        putc_unlocked('\t', file);
        put_count(file, section_row_count(row), '\n');
    }
}

static void put_node(FILE *file, bool is_class, const char *name)
{
    fputs_unlocked(is_class ? "(WordClassNode \"" : "(WordNode \"", file);
    for (; *name; name++) {
        if (*name == '"' || *name == '\\')
            putc_unlocked('\\', file);
        putc_unlocked(*name, file);
    }
    fputs_unlocked("\")", file);
}

/* Returns the number of classes. */
static uint32_t write_members(Export *export)
{
    GPtrArray *classes = export_names(export, "class_names");
    g_autoptr(GArray) entries = lexicon_entries(export, true);
    FILE *file = export->files[0];
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (entry->class_id == NO_CLASS)
            continue;
        fprintf(file, "(MemberLink (ctv 1 0 %" PRIu64 ") ", entry->count);
        put_node(file, false, entry->spelling);
        putc_unlocked(' ', file);
        put_node(file, true, classes->pdata[entry->class_id]);
        fputs_unlocked(")\n", file);
    }
    return classes->len;
}

void write_atomese(Export *export)
{
    uint32_t class_count = field_bool(export->options, "classes") ? write_members(export) : 0;
    GPtrArray *names = export_names(export, "symbol_names");
    FILE *file = export->files[0];
    g_autoptr(TableReader) reader = table_reader_new(export->snapshot, "sections");
    for (const SectionRow *row; (row = table_reader_section(reader)) && export_count_row(export);) {
        fprintf(file, "(Section (ctv 1 0 %" PRIu64 ") ", section_row_count(row));
        put_node(file, row->head < class_count, names->pdata[row->head]);
        fputs_unlocked(" (ConnectorSeq", file);
        for (uint32_t i = 0; i < row->length; i++) {
            uint32_t symbol = connector_symbol(row->connectors[i]);
            fputs_unlocked(" (Connector ", file);
            put_node(file, symbol < class_count, names->pdata[symbol]);
            put_text(file, " (ConnectorDir ", '"');
            putc_unlocked(connector_sign(row->connectors[i]), file);
            fputs_unlocked("\"))", file);
        }
        fputs_unlocked("))\n", file);
    }
}
