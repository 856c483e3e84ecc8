#include "daemon/engine/compaction.h"

#include "daemon/base/batch_parts.h"
#include "daemon/base/log.h"
#include "daemon/engine/entries.h"

enum {
    /* So many entries are appended between two compactions, which then take a few milliseconds. */
    PERIOD = 64,
    /* From this size on, an entry's text takes longer to load than the entry itself. */
    SMALL_ENTRY_BYTES = 32 << 10,
    /* A join ends once its entries have so many bytes. */
    JOINED_BYTES = 256 << 10,
};

/* Neighbouring entries that are to become one. */
typedef struct {
    Store *store;
    Error error;
    GPtrArray *batches;
    GArray *edits;
    uint64_t bytes;
    bool has_links;
} Run;

static void end_run(Run *run)
{
    if (run->edits->len > 1 && run->error.code == ERROR_NONE) {
        g_autoptr(Batch) joined = batch_join((Batch **)run->batches->pdata, run->batches->len);
        g_array_index(run->edits, EntryEdit, run->edits->len - 1).data = batch_encode(joined);
        store_commit(run->store, &(Commit){.edits = run->edits}, &run->error);
    }
    g_ptr_array_set_size(run->batches, 0);
    g_array_set_size(run->edits, 0);
    run->bytes = 0;
}

static void extend_run(Run *run, const EntryHead *head)
{
    Batch *batch = entry_read_batch(run->store, head->number, &run->error);
    if (!batch)
        return;
    bool has_links = batch->link_starts != NULL;
    if (has_links != run->has_links || run->bytes >= JOINED_BYTES)
        end_run(run);
    run->has_links = has_links;
    run->bytes += head->size;
    g_ptr_array_add(run->batches, batch);
    g_array_append_vals(run->edits, &(EntryEdit){.number = head->number, .kind = ENTRY_BATCH}, 1);
}

static bool is_small(const GArray *heads, guint index)
{
    const EntryHead *head = index < heads->len ? &g_array_index(heads, EntryHead, index) : NULL;
    return head && head->kind == ENTRY_BATCH && head->size < SMALL_ENTRY_BYTES;
}

static void compact(Store *store, const GArray *heads)
{
    g_autoptr(GPtrArray) batches = g_ptr_array_new_with_free_func((GDestroyNotify)batch_free);
    g_autoptr(GArray) edits = entry_edits_new();
    Run run = {.store = store, .batches = batches, .edits = edits};
    for (guint i = 0; i < heads->len && run.error.code == ERROR_NONE; i++) {
        if (is_small(heads, i) && (edits->len > 0 || is_small(heads, i + 1)))
            extend_run(&run, &g_array_index(heads, EntryHead, i));
        else
            end_run(&run);
    }
    end_run(&run);
    if (run.error.code != ERROR_NONE)
        log_line(LEVEL_WARNING, "compacting failed, which loses nothing: %s", run.error.message);
}

void compact_journal_end(Store *store)
{
    if (store_entries_appended(store) % PERIOD != 0)
        return;
    /* One more than are new, since the last join may still be small. */
    g_autoptr(GArray) heads = store_last_entries(store, PERIOD + 1, &(Error){0});
    if (heads)
        compact(store, heads);
}

void compact_journal(Store *store)
{
    g_autoptr(GArray) heads = store_list_entries(store, &(Error){0});
    guint small = 0;
    for (guint i = 0; heads && i < heads->len; i++)
        small += is_small(heads, i) && is_small(heads, i + 1);
    if (small > PERIOD)
        compact(store, heads);
}
