/* Merges sections head by head, under each way of naming links, and keeps the commonest. Blocks of
 * whole heads are merged on all cores. The rows have a total order, so the outcome does not depend
 * on which block comes first. */
#include "client/output/export/disjuncts.h"

#include <string.h>

/* Types name both classes if at most this share of new tokens would then lack their disjunct. */
#define TOLERABLE_MISSES 0.01

const char *const link_types_names[] = {"both", "right", "left", "auto"};

enum { BLOCK_BYTES = 1 << 20, MOST_THREADS = 16, JOBS_A_THREAD = 2 };

typedef struct {
    GMutex lock;
    Disjuncts *disjuncts;
    uint64_t cap;
    const SectionRow *last_kept; /* once rows have been cut: none after it can be kept */
    GPtrArray *leaders;          /* each head's commonest row, which the cap takes last */
} Tally;

typedef struct {
    Tally *tally;
    GBytes *block;
} Job;

static guint hash_row(const void *key)
{
    const SectionRow *row = key;
    guint hash = row->length;
    for (uint32_t i = 0; i < row->length; i++)
        hash = (hash ^ row->connectors[i]) * 0x01000193u;
    return hash;
}

static int compare_shapes(const SectionRow *one, const SectionRow *other)
{
    if (one->length != other->length)
        return one->length < other->length ? -1 : 1;
    if (one->head != other->head)
        return one->head < other->head ? -1 : 1;
    return memcmp(one->connectors, other->connectors, one->length * sizeof(uint32_t));
}

static gboolean rows_equal(const void *one, const void *other)
{
    return compare_shapes(one, other) == 0;
}

static int compare_by_count(const void *first, const void *second)
{
    const SectionRow *one = *(SectionRow *const *)first, *other = *(SectionRow *const *)second;
    if (section_row_count(one) != section_row_count(other))
        return section_row_count(one) > section_row_count(other) ? -1 : 1;
    return compare_shapes(one, other);
}

static int compare_by_head(const void *first, const void *second)
{
    const SectionRow *one = *(SectionRow *const *)first, *other = *(SectionRow *const *)second;
    if (one->head != other->head)
        return one->head < other->head ? -1 : 1;
    return compare_by_count(first, second);
}

static void keep_commonest(GPtrArray *rows, uint64_t count)
{
    if (rows->len <= count)
        return;
    g_ptr_array_sort(rows, compare_by_count);
    g_ptr_array_set_size(rows, (gint)count);
}

/* Renames the row's links, and adds its count to an equal row's if there is one. */
static bool is_merged(SectionRow *row, LinkTypes types, GHashTable *seen)
{
    if (types == LINK_TYPES_BOTH)
        return false;
    for (uint32_t i = 0; i < row->length; i++) {
        bool is_right = connector_sign(row->connectors[i]) == '+';
        if (types == (is_right ? LINK_TYPES_LEFT : LINK_TYPES_RIGHT))
            row->connectors[i] = 2 * row->head + is_right;
    }
    SectionRow *equal = g_hash_table_lookup(seen, row);
    if (!equal)
        return !g_hash_table_add(seen, row);
    uint64_t count = section_row_count(equal) + section_row_count(row);
    equal->count_low = (uint32_t)count;
    equal->count_high = (uint32_t)(count >> 32);
    return true;
}

static void offer_row(Tally *tally, const SectionRow *row)
{
    GPtrArray *rows = tally->disjuncts->rows;
    if (tally->last_kept && compare_by_count(&row, &tally->last_kept) > 0)
        return;
    g_ptr_array_add(rows, g_memdup2(row, section_row_size(row)));
    if (rows->len / 2 <= tally->cap)
        return;
    keep_commonest(rows, tally->cap);
    tally->last_kept = rows->pdata[rows->len - 1];
}

static void offer_head(Tally *tally, const GPtrArray *merged)
{
    const SectionRow *leader = merged->pdata[0];
    uint64_t tokens = 0;
    for (guint i = 0; i < merged->len; i++) {
        tokens += section_row_count(merged->pdata[i]);
        if (compare_by_count(&merged->pdata[i], &leader) < 0)
            leader = merged->pdata[i];
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&tally->lock);
    tally->disjuncts->tokens += tokens;
    tally->disjuncts->distinct += merged->len;
    g_ptr_array_add(tally->leaders, g_memdup2(leader, section_row_size(leader)));
    for (guint i = 0; i < merged->len; i++)
        if (merged->pdata[i] != leader)
            offer_row(tally, merged->pdata[i]);
}

/* `places` has a token for each job that may still be queued. */
static void merge_block(void *data, void *places)
{
    g_autofree Job *job = data;
    size_t size = 0;
    g_autofree char *rows = g_bytes_unref_to_data(job->block, &size);
    for (size_t at = 0; at < size;) {
        g_autoptr(GHashTable) seen = g_hash_table_new(hash_row, rows_equal);
        g_autoptr(GPtrArray) merged = g_ptr_array_new();
        uint32_t head = ((SectionRow *)(rows + at))->head;
        while (at < size && ((SectionRow *)(rows + at))->head == head) {
            SectionRow *row = (SectionRow *)(rows + at);
            if (!is_merged(row, job->tally->disjuncts->link_types, seen))
                g_ptr_array_add(merged, row);
            at += section_row_size(row);
        }
        offer_head(job->tally, merged);
    }
    g_async_queue_push(places, places);
}

static void merge_sections(Snapshot *snapshot, Tally *tallies, LinkTypes link_types)
{
    int threads = (int)MIN(g_get_num_processors(), MOST_THREADS);
    g_autoptr(GAsyncQueue) places = g_async_queue_new();
    for (int place = 0; place < threads * JOBS_A_THREAD; place++)
        g_async_queue_push(places, places);
    GThreadPool *pool = g_thread_pool_new(merge_block, places, threads, TRUE, NULL);
    g_autoptr(TableReader) reader = table_reader_new(snapshot, "sections");
    for (const SectionRow *row = table_reader_section(reader); row;) {
        GString *rows = g_string_sized_new(BLOCK_BYTES);
        for (uint32_t head = 0; row && (rows->len < BLOCK_BYTES || row->head == head);
             row = table_reader_section(reader)) {
            head = row->head;
            g_string_append_len(rows, (const char *)row, (gssize)section_row_size(row));
        }
        g_autoptr(GBytes) block = g_string_free_to_bytes(rows);
        for (LinkTypes types = 0; types < LINK_TYPES_AUTO; types++) {
            if (link_types != types && link_types != LINK_TYPES_AUTO)
                continue;
            Job job = {&tallies[types], g_bytes_ref(block)};
            g_async_queue_pop(places);
            g_thread_pool_push(pool, g_memdup2(&job, sizeof job), NULL);
        }
    }
    g_thread_pool_free(pool, FALSE, TRUE);
}

static void tally_start(Tally *tally, LinkTypes link_types, uint64_t cap)
{
    *tally = (Tally){.disjuncts = g_new0(Disjuncts, 1),
                     .cap = cap ? cap : UINT64_MAX,
                     .leaders = g_ptr_array_new_with_free_func(g_free)};
    g_mutex_init(&tally->lock);
    tally->disjuncts->link_types = link_types;
    tally->disjuncts->rows = g_ptr_array_new_with_free_func(g_free);
}

static Disjuncts *tally_finish(Tally *tally)
{
    g_mutex_clear(&tally->lock);
    GPtrArray *rows = tally->disjuncts->rows;
    keep_commonest(tally->leaders, tally->cap);
    keep_commonest(rows, tally->cap - tally->leaders->len);
    g_ptr_array_extend_and_steal(rows, tally->leaders);
    g_ptr_array_sort(rows, compare_by_head);
    for (guint i = 0; i < rows->len; i++)
        tally->disjuncts->tokens_kept += section_row_count(rows->pdata[i]);
    return tally->disjuncts;
}

/* Of new text, by Good and Turing: the share of tokens whose disjunct was seen once, or was cut. */
static double expected_misses(const Disjuncts *disjuncts)
{
    uint64_t misses = disjuncts->tokens - disjuncts->tokens_kept;
    for (guint i = 0; i < disjuncts->rows->len; i++)
        misses += section_row_count(disjuncts->rows->pdata[i]) == 1;
    return (double)misses / (double)MAX(disjuncts->tokens, 1);
}

static LinkTypes best_link_types(Disjuncts *const *candidates)
{
    if (expected_misses(candidates[LINK_TYPES_BOTH]) <= TOLERABLE_MISSES)
        return LINK_TYPES_BOTH;
    LinkTypes best = LINK_TYPES_BOTH;
    for (LinkTypes types = LINK_TYPES_RIGHT; types < LINK_TYPES_AUTO; types++)
        if (expected_misses(candidates[types]) < expected_misses(candidates[best]))
            best = types;
    return best;
}

Disjuncts *disjuncts_read(Snapshot *snapshot, LinkTypes link_types, uint64_t cap)
{
    Tally tallies[LINK_TYPES_AUTO];
    for (LinkTypes types = 0; types < LINK_TYPES_AUTO; types++)
        tally_start(&tallies[types], types, cap);
    merge_sections(snapshot, tallies, link_types);

    Disjuncts *candidates[LINK_TYPES_AUTO];
    for (LinkTypes types = 0; types < LINK_TYPES_AUTO; types++)
        candidates[types] = tally_finish(&tallies[types]);
    LinkTypes chosen = link_types == LINK_TYPES_AUTO ? best_link_types(candidates) : link_types;
    Disjuncts *disjuncts = candidates[chosen];
    for (LinkTypes types = 0; types < LINK_TYPES_AUTO; types++)
        if (types != chosen)
            disjuncts_free(candidates[types]);
    return disjuncts;
}

void disjuncts_free(Disjuncts *disjuncts)
{
    g_ptr_array_unref(disjuncts->rows);
    g_free(disjuncts);
}
