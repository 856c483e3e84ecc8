/* Sections as a table, and as Atomese for OpenCog. */
#include <inttypes.h>

#include "client/output/export/formats.h"
#include "client/output/export/lexicon.h"
#include "client/output/sheet.h"

static void write_section_sheet(Export *export, const GPtrArray *names)
{
    FILE *file = export->files[0];
    sheet_heading(file, "head connectors count");
    g_autoptr(GString) connectors = g_string_new(NULL);
    g_autoptr(TableReader) reader = table_reader_new(export->snapshot, "sections");
    for (const SectionRow *row; (row = table_reader_section(reader)) && export_count_row(export);) {
        g_string_truncate(connectors, 0);
        for (uint32_t i = 0; i < row->length; i++)
            g_string_append_printf(connectors, "%s%s%c", i > 0 ? " " : "",
                                   (char *)names->pdata[connector_symbol(row->connectors[i])],
                                   connector_sign(row->connectors[i]));
        sheet_text(file, names->pdata[row->head]);
        sheet_text(file, connectors->str);
        sheet_count(file, section_row_count(row));
        sheet_end_row(file);
    }
}

void write_sections(Export *export)
{
    GPtrArray *names = export_names(export, "symbol_names");
    if (sheet_is_wanted()) {
        write_section_sheet(export, names);
        return;
    }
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

/* Before October 2025 a link's count stood first, as a truth value. It now stands last, as a value
 * under the key and at the place where OpenCog's matrix library looks for counts. */
static void open_link(FILE *file, const char *type, uint64_t count, bool is_old)
{
    putc_unlocked('(', file);
    put_text(file, type, ' ');
    if (is_old)
        fprintf(file, "(ctv 1 0 %" PRIu64 ") ", count);
}

static void close_link(FILE *file, uint64_t count, bool is_old)
{
    if (!is_old)
        fprintf(file,
                " (alist (cons (PredicateNode \"*-TruthValueKey-*\") (FloatValue 1 0 %" PRIu64
                ")))",
                count);
    fputs_unlocked(")\n", file);
}

/* Returns the number of classes. */
static uint32_t write_members(Export *export, bool is_old)
{
    GPtrArray *classes = export_names(export, "class_names");
    g_autoptr(GArray) entries = lexicon_entries(export, true);
    FILE *file = export->files[0];
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (entry->class_id == NO_CLASS)
            continue;
        open_link(file, "MemberLink", entry->count, is_old);
        put_node(file, false, entry->spelling);
        putc_unlocked(' ', file);
        put_node(file, true, classes->pdata[entry->class_id]);
        close_link(file, entry->count, is_old);
    }
    return classes->len;
}

void write_atomese(Export *export)
{
    bool is_old = field_bool(export->options, "ctv");
    uint32_t class_count =
        field_bool(export->options, "classes") ? write_members(export, is_old) : 0;
    GPtrArray *names = export_names(export, "symbol_names");
    FILE *file = export->files[0];
    g_autoptr(TableReader) reader = table_reader_new(export->snapshot, "sections");
    for (const SectionRow *row; (row = table_reader_section(reader)) && export_count_row(export);) {
        open_link(file, "Section", section_row_count(row), is_old);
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
        putc_unlocked(')', file);
        close_link(file, section_row_count(row), is_old);
    }
}
