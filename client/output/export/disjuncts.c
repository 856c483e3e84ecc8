/* Merges sections head by head, under each way of naming links, and keeps the commonest. */
#include "client/output/export/disjuncts.h"

#include <string.h>

/* Types name both classes if at most this share of new tokens would then lack their disjunct. */
#define TOLERABLE_MISSES 0.01

const char *const link_types_names[] = {"both", "right", "left", "auto"};

typedef struct {
    Disjuncts *disjuncts;
    uint64_t cap;
    GHashTable *of_head; /* the set of the current head's rows */
    GPtrArray *leaders;  /* each head's commonest row, which the cap takes last */
} Tally;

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

static void add_section(Tally *tally, const SectionRow *section)
{
    LinkTypes types = tally->disjuncts->link_types;
    g_autofree SectionRow *row = g_memdup2(section, section_row_size(section));
    for (uint32_t i = 0; i < row->length; i++) {
        bool is_right = connector_sign(row->connectors[i]) == '+';
        if (types == (is_right ? LINK_TYPES_LEFT : LINK_TYPES_RIGHT))
            row->connectors[i] = 2 * row->head + is_right;
    }
    tally->disjuncts->tokens += section_row_count(row);
    SectionRow *equal = g_hash_table_lookup(tally->of_head, row);
    if (!equal) {
        g_hash_table_add(tally->of_head, g_steal_pointer(&row));
        return;
    }
    uint64_t count = section_row_count(equal) + section_row_count(row);
    equal->count_low = (uint32_t)count;
    equal->count_high = (uint32_t)(count >> 32);
}

static void finish_head(Tally *tally)
{
    GPtrArray *rows = tally->disjuncts->rows;
    void *leader = NULL, *row = NULL;
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, tally->of_head);
    while (g_hash_table_iter_next(&iterator, &row, NULL)) {
        if (!leader || compare_by_count(&row, &leader) < 0) {
            void *former = leader;
            leader = row;
            row = former;
        }
        if (row)
            g_ptr_array_add(rows, row);
    }
    if (leader)
        g_ptr_array_add(tally->leaders, leader);
    tally->disjuncts->distinct += g_hash_table_size(tally->of_head);
    g_hash_table_remove_all(tally->of_head);
    if (rows->len / 2 > tally->cap)
        keep_commonest(rows, tally->cap);
}

static Tally tally_start(LinkTypes link_types, uint64_t cap)
{
    Disjuncts *disjuncts = g_new0(Disjuncts, 1);
    disjuncts->link_types = link_types;
    disjuncts->rows = g_ptr_array_new_with_free_func(g_free);
    return (Tally){disjuncts, cap ? cap : UINT64_MAX, g_hash_table_new(hash_row, rows_equal),
                   g_ptr_array_new_with_free_func(g_free)};
}

static Disjuncts *tally_finish(Tally *tally)
{
    finish_head(tally);
    g_hash_table_unref(tally->of_head);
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
        tallies[types] = tally_start(types, cap);
    g_autoptr(TableReader) reader = table_reader_new(snapshot, "sections");
    uint32_t head = 0;
    for (const SectionRow *row; (row = table_reader_section(reader)); head = row->head)
        for (LinkTypes types = 0; types < LINK_TYPES_AUTO; types++) {
            if (row->head != head)
                finish_head(&tallies[types]);
            if (link_types == types || link_types == LINK_TYPES_AUTO)
                add_section(&tallies[types], row);
        }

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
