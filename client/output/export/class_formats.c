/* Word classes as Brown clustering and mkcls write them. */
#include <inttypes.h>
#include <string.h>

#include "client/output/export/formats.h"
#include "client/output/export/lexicon.h"
#include "client/output/terminal.h"

/* Other tools look a corpus's tokens up as they stand, between ASCII spaces. */
static void report_respelled(Export *export)
{
    uint64_t count = field_uint(snapshot_state(export->snapshot), "respelled_tokens");
    pack_uint(export->report, "respelled_tokens", count);
    if (count > 0)
        terminal_warn("%" PRIu64
                      " of the corpus's tokens cannot be looked up in this file as they are "
                      "spelled there: lgd composes accents (NFC), splits at every kind of space, "
                      "and leaves out invisible marks",
                      count);
}

/* The entries that the flags ask for and that have a class. */
static GArray *classed_entries(Export *export)
{
    GArray *entries = lexicon_entries(export, field_bool(export->options, "folded"));
    uint64_t minimum_count = field_uint(export->options, "min_count");
    guint kept = 0;
    for (guint i = 0; i < entries->len; i++) {
        Entry entry = g_array_index(entries, Entry, i);
        if (entry.count < minimum_count)
            continue;
        if (entry.class_id == NO_CLASS)
            export_leave_out(export, entry.spelling, "it has no class");
        else
            g_array_index(entries, Entry, kept++) = entry;
    }
    export->rows = kept;
    report_respelled(export);
    return g_array_set_size(entries, kept);
}

static int compare_paths(const void *first, const void *second, void *paths)
{
    return strcmp(((char **)paths)[*(const guint *)first],
                  ((char **)paths)[*(const guint *)second]);
}

static int compare_counts(const void *first, const void *second)
{
    const Entry *one = first, *other = second;
    return (one->count < other->count) - (one->count > other->count);
}

/* Each class is sorted apart, so that no two words need their paths compared. */
static void write_brown_class(FILE *file, const char *path, GArray *entries)
{
    g_array_sort(entries, compare_counts);
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        /* A tree of one class has no branch, but readers expect three fields. */
        put_text(file, *path ? path : "0", '\t');
        put_text(file, entry->spelling, '\t');
        put_count(file, entry->count, '\n');
    }
}

void write_brown(Export *export)
{
    GPtrArray *paths = export_names(export, "class_paths");
    g_autoptr(GArray) entries = classed_entries(export);
    if (!snapshot_ok(export->snapshot))
        return;
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) order = g_array_new(false, false, sizeof(guint));
    for (guint id = 0; id < paths->len; id++) {
        g_ptr_array_add(members, g_array_new(false, false, sizeof(Entry)));
        g_array_append_val(order, id);
    }
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        g_array_append_vals(members->pdata[entry->class_id], entry, 1);
    }
    g_array_sort_with_data(order, compare_paths, paths->pdata);
    for (guint i = 0; i < order->len; i++) {
        guint id = g_array_index(order, guint, i);
        write_brown_class(export->files[0], paths->pdata[id], members->pdata[id]);
    }
}

void write_mkcls(Export *export)
{
    GPtrArray *names = export_names(export, "class_names");
    g_autoptr(GArray) entries = classed_entries(export);
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        put_text(export->files[0], entry->spelling, '\t');
        put_count(export->files[0], entry->class_id + 1, '\n');
    }
    pack_array(export->report, "class_names");
    for (guint i = 0; i < names->len; i++)
        pack_string(export->report, NULL, names->pdata[i]);
    pack_end(export->report);
}
