/* A search needs no index: it scans the corpus, a step at a time.
 *
 * Every order is that of a 64-bit key, and a sample is the hits with the least random keys. So each
 * query wants the first hits by some key. A selection keeps those that may still be among them, and
 * when it has twice as many as are wanted, it sorts them, drops the rest, and from then on takes
 * only keys below its last. Memory thus follows from the page's end, and not from the hits. */
#include "daemon/learn/explore/search.h"

#include "daemon/device/primitives.h"
#include "daemon/learn/derived.h"
#include "daemon/learn/explore/analysed.h"

enum { SORT_WORDS = 3 }; /* that a context is sorted by, if their ranks fit a key */

typedef struct {
    Buffer *hits; /* HIT */
    uint32_t count;
} HitList;

static void hit_list_clear(HitList *list)
{
    buffer_free(list->hits);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HitList, hit_list_clear)

/* ---- Scanning. */

typedef void HitTaker(Task *task, const HitList *found, void *data);

/* Hands each step's hits to `take`, and returns how many there were in all. */
static uint32_t scan(Task *task, Model *model, const SearchQuery *query, HitTaker *take, void *data)
{
    const Pattern *pattern = query->pattern;
    const Corpus *corpus = model->counts->corpus;
    const Buffer *classes = pattern->class_masks ? model_corpus_classes(task, model) : NULL;
    g_autoptr(Buffer) word_masks = buffer_from(
        task, pattern->word_masks, model->counts->vocabulary->word_count * sizeof(uint64_t));
    g_autoptr(Buffer) class_masks =
        classes ? buffer_from(task, pattern->class_masks,
                              (model->grammar->classes->class_count + 1) * sizeof(uint64_t))
                : NULL;
    uint32_t tokens = corpus->token_count, step = MIN(query->tokens_a_step, tokens), total = 0;
    g_auto(HitList) found = {.hits = buffer_new(task, step * sizeof(uint64_t))};
    for (uint32_t first = 0, end = 0; first < tokens && task_step(task, "searching", first, tokens);
         first = end) {
        end = first + MIN(step, tokens - first);
        g_autoptr(Buffer) count = buffer_zeroed(task, sizeof(uint32_t));
        launch(task, "explore/search.match", end - first, corpus->words, corpus->marks, classes,
               first, end, tokens, word_masks, class_masks, pattern->optional,
               (uint64_t)1 << (pattern->place_count - 1), count, found.hits);
        found.count = buffer_uint(task, count, 0);
        total += found.count;
        if (found.count > 0)
            take(task, &found, data);
    }
    return total;
}

/* ---- Ordering. */

typedef struct {
    const Corpus *corpus;
    uint32_t order;
    uint64_t seed;
    const Buffer *ranks; /* of the words, alphabetically; only for an order by context */
    uint32_t rank_bits, depth, key_bits;
} Ordering;

static void *rank_alphabetically(Task *task, Model *model)
{
    return vocabulary_alphabetical_ranks(task, model->counts->vocabulary);
}

static Ordering ordering_new(Task *task, Model *model, uint32_t order, uint64_t seed)
{
    static const DerivedKind alphabet = {.make = rank_alphabetically,
                                         .free = (GDestroyNotify)buffer_free};
    Ordering ordering = {model->counts->corpus, order, seed,
                         .key_bits = order == ORDER_RANDOM ? 64 : 0};
    if (order != ORDER_TEXT && order != ORDER_RANDOM) {
        ordering.ranks = model_derive(task, model, &alphabet);
        ordering.rank_bits = g_bit_storage(model->counts->vocabulary->word_count);
        ordering.depth = MIN(SORT_WORDS, 63 / ordering.rank_bits);
        ordering.key_bits = ordering.depth * ordering.rank_bits;
    }
    return ordering;
}

static Buffer *keys_of(Task *task, const Ordering *ordering, const HitList *list)
{
    const Corpus *corpus = ordering->corpus;
    Buffer *keys = buffer_new(task, list->count * sizeof(uint64_t));
    launch(task, "explore/search.hit_keys", list->count, corpus->words, corpus->marks,
           corpus->token_count, ordering->ranks, ordering->rank_bits, ordering->depth,
           ordering->order, ordering->seed, list->hits, list->count, keys);
    return keys;
}

/* Sorts the hits, keeps the first `wanted`, and returns the last one's key. */
static uint64_t sort_and_cut(Task *task, const Ordering *ordering, HitList *list, uint32_t wanted)
{
    sort_by_key(task, list->hits, NULL, list->count, HIT_BITS);
    g_autoptr(Buffer) keys = keys_of(task, ordering, list);
    g_autoptr(Buffer) places = buffer_sequence(task, list->count);
    sort_by_key(task, keys, places, list->count, ordering->key_bits);
    g_autoptr(Buffer) unsorted = list->hits;
    list->count = MIN(list->count, wanted);
    list->hits = gather_ulongs(task, unsorted, places, 0, list->count);
    return list->count > 0 ? buffer_ulong(task, keys, list->count - 1) : 0;
}

typedef struct {
    Ordering ordering;
    uint32_t wanted;
    uint64_t bound; /* later hits lose ties, so only a lesser key can still be wanted */
    HitList *kept;
} Selection;

static void select_from(Task *task, const HitList *found, void *data)
{
    Selection *selection = data;
    HitList *kept = selection->kept;
    if (selection->bound == 0)
        return;
    g_autoptr(Buffer) keys = keys_of(task, &selection->ordering, found);
    g_autoptr(Buffer) count = buffer_from(task, &kept->count, sizeof kept->count);
    buffer_reserve(task, &kept->hits, ((size_t)kept->count + found->count) * sizeof(uint64_t));
    launch(task, "explore/search.keep_below", found->count, found->hits, keys, found->count,
           selection->bound, count, kept->hits);
    kept->count = buffer_uint(task, count, 0);
    if (kept->count / 2 >= selection->wanted)
        selection->bound = sort_and_cut(task, &selection->ordering, kept, selection->wanted);
}

/* Makes room for the page's rows, and returns the first one's place. */
static uint32_t open_page(SearchResult *result, const SearchQuery *query)
{
    uint32_t first = MIN(query->offset, result->row_count);
    result->page = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Hit)),
                                    MIN(query->limit, result->row_count - first));
    return first;
}

SearchResult search_hits(Task *task, Model *model, const SearchQuery *query)
{
    uint32_t page_end = MIN((uint64_t)query->offset + query->limit, UINT32_MAX);
    Ordering shown = ordering_new(task, model, query->order, query->seed);
    g_auto(HitList) kept = {.hits = buffer_new(task, 0)};
    Selection selection = {shown, page_end, UINT64_MAX, &kept};
    if (query->sample > 0) {
        selection.ordering = ordering_new(task, model, ORDER_RANDOM, query->seed);
        selection.wanted = query->sample;
    }
    SearchResult result = {.hit_count = scan(task, model, query, select_from, &selection)};
    sort_and_cut(task, &selection.ordering, &kept, selection.wanted);
    result.row_count = query->sample > 0 ? kept.count : result.hit_count;
    if (query->sample > 0)
        sort_and_cut(task, &shown, &kept, page_end);

    uint32_t first = open_page(&result, query), count = result.page->len;
    g_autofree uint64_t *hits = g_new(uint64_t, count);
    buffer_read(task, kept.hits, first * sizeof *hits, count * sizeof *hits, hits);
    for (uint32_t i = 0; i < count; i++)
        g_array_index(result.page, Hit, i) = (Hit){HIT_TOKEN(hits[i]), HIT_LENGTH(hits[i]), 1};
    return result;
}

/* ---- Counting phrases. */

typedef struct {
    const Counts *counts;
    PairTable table;
} Phrases;

static void count_phrases(Task *task, const HitList *found, void *data)
{
    Phrases *phrases = data;
    PairTable *table = &phrases->table;
    pair_table_reserve(task, table, found->count);
    launch(task, "explore/search.count_phrases", found->count, phrases->counts->corpus->words,
           phrases->counts->word_hashes, found->hits, found->count, table->slots, table->capacity,
           table->tally);
    pair_table_settle(task, table);
}

/* The list's places: the commonest phrase first, then by hash. */
static Buffer *rank_phrases(Task *task, const PairList *list)
{
    Buffer *places = buffer_sequence(task, list->count);
    g_autoptr(Buffer) keys = gather_ulongs(task, list->keys, places, 0, list->count);
    sort_by_key(task, keys, places, list->count, 64);
    g_autoptr(Buffer) counts = gather_ulongs(task, list->counts, places, 0, list->count);
    launch(task, "explore/search.phrase_rarities", list->count, counts, list->count, keys);
    sort_by_key(task, keys, places, list->count, 32);
    return places;
}

static uint64_t *download_page(Task *task, const Buffer *values, const Buffer *places,
                               uint32_t first, uint32_t count)
{
    g_autoptr(Buffer) page = gather_ulongs(task, values, places, first, count);
    return buffer_download(task, page, count * sizeof(uint64_t));
}

SearchResult search_phrases(Task *task, Model *model, const SearchQuery *query)
{
    Phrases phrases = {.counts = model->counts};
    pair_table_reserve(task, &phrases.table, 0);
    SearchResult result = {.hit_count = scan(task, model, query, count_phrases, &phrases)};
    g_autoptr(PairList) list = pair_table_list(task, &phrases.table, 1);
    pair_table_clear(&phrases.table);
    result.row_count = list ? list->count : 0;
    uint32_t first = open_page(&result, query), count = result.page->len;
    if (!list)
        return result;

    g_autoptr(Buffer) places = rank_phrases(task, list);
    g_autofree uint64_t *keys = download_page(task, list->keys, places, first, count);
    g_autofree uint64_t *counts = download_page(task, list->counts, places, first, count);
    for (uint32_t i = 0; i < count; i++)
        g_array_index(result.page, Hit, i) =
            (Hit){PHRASE_TOKEN(counts[i]), PHRASE_LENGTH(keys[i]), PHRASE_COUNT(counts[i])};
    return result;
}
