/* Ranks the words. The device sorts them by count and by their first bytes, and the host settles
 * the few ties that remain. */
#include <stdlib.h>
#include <string.h>

#include "daemon/base/parallel.h"
#include "daemon/device/primitives.h"
#include "daemon/learn/counts/counts.h"

static void ranking_clear(void *data)
{
    Ranking *ranking = data;
    g_free(ranking->words);
    g_free(ranking->ranks);
    buffer_free(ranking->device_words);
    buffer_free(ranking->device_ranks);
    *ranking = (Ranking){0};
}

Ranking *ranking_new(void)
{
    return g_rc_box_new0(Ranking);
}

Ranking *ranking_ref(const Ranking *ranking)
{
    return g_rc_box_acquire((Ranking *)ranking);
}

void ranking_unref(Ranking *ranking)
{
    if (ranking)
        g_rc_box_release_full(ranking, ranking_clear);
}

static int by_spelling(const void *one, const void *other, void *all_words)
{
    const Word *words = all_words;
    return strcmp(words[*(const uint32_t *)one].spelling, words[*(const uint32_t *)other].spelling);
}

typedef struct {
    const Vocabulary *vocabulary;
    bool by_count;
    uint64_t *prefixes, *rarities; /* the keys, by id */
    uint32_t *words;
    bool *ties; /* by place: whether its keys are those of the word before; and a last false */
} Sorting;

static void make_keys(void *context, uint32_t first, uint32_t end)
{
    const Sorting *sorting = context;
    for (uint32_t id = first; id < end; id++) {
        const Word *word = &sorting->vocabulary->words[id];
        sorting->prefixes[id] = spelling_prefix(word->spelling);
        sorting->rarities[id] = sorting->by_count ? ~word->count : UINT64_MAX;
    }
}

static uint32_t *order_by_keys(Task *task, const Sorting *sorting, uint32_t count)
{
    uint64_t highest = 0;
    for (uint32_t word = 0; word < count; word++)
        highest = MAX(highest, ~sorting->rarities[word]);
    g_autoptr(Buffer) order = buffer_sequence(task, count);
    g_autoptr(Buffer) keys = buffer_from(task, sorting->prefixes, count * sizeof(uint64_t));
    sort_by_key(task, keys, order, count, 64);
    buffer_write(task, keys, 0, count * sizeof(uint64_t), sorting->rarities);
    g_autoptr(Buffer) major_keys = gather_ulongs(task, keys, order, 0, count);
    sort_by_key(task, major_keys, order, count, g_bit_storage(highest));
    return buffer_download(task, order, count * sizeof(uint32_t));
}

static void find_ties(void *context, uint32_t first, uint32_t end)
{
    const Sorting *sorting = context;
    for (uint32_t place = MAX(first, 1); place < end; place++) {
        uint32_t word = sorting->words[place], before = sorting->words[place - 1];
        sorting->ties[place] = sorting->prefixes[word] == sorting->prefixes[before] &&
                               sorting->rarities[word] == sorting->rarities[before];
    }
}

/* A run of ties belongs to the range in which it starts. */
static void settle_ties(void *context, uint32_t first, uint32_t end)
{
    const Sorting *sorting = context;
    for (uint32_t place = first; place < end; place++) {
        uint32_t length = 1;
        while (!sorting->ties[place] && sorting->ties[place + length])
            length++;
        if (length > 1)
            qsort_r(sorting->words + place, length, sizeof(uint32_t), by_spelling,
                    sorting->vocabulary->words);
    }
}

static uint32_t *sorted_words(Task *task, const Vocabulary *vocabulary, bool by_count)
{
    uint32_t count = vocabulary->word_count;
    g_autofree uint64_t *prefixes = g_new(uint64_t, count), *rarities = g_new(uint64_t, count);
    g_autofree bool *ties = g_new0(bool, (size_t)count + 1);
    Sorting sorting = {vocabulary, by_count, prefixes, rarities, NULL, ties};
    parallel_ranges(count, make_keys, &sorting);
    g_autofree uint32_t *words = sorting.words = order_by_keys(task, &sorting, count);
    if (!task_ok(task))
        return NULL;
    parallel_ranges(count, find_ties, &sorting);
    parallel_ranges(count, settle_ties, &sorting);
    return g_steal_pointer(&words);
}

const Ranking *counts_ranking(Task *task, const Counts *counts)
{
    Ranking *ranking = counts->ranking;
    uint32_t count = counts->vocabulary->word_count;
    if (!task_ok(task) || ranking->words)
        return task_ok(task) ? ranking : NULL;
    ranking->words = sorted_words(task, counts->vocabulary, true);
    if (!ranking->words)
        return NULL;

    ranking->word_count = count;
    ranking->ranks = g_new(uint32_t, count + 1);
    for (uint32_t rank = 0; rank < count; rank++)
        ranking->ranks[ranking->words[rank]] = rank;
    ranking->device_words = buffer_from(task, ranking->words, count * sizeof(uint32_t));
    ranking->device_ranks = buffer_from(task, ranking->ranks, count * sizeof(uint32_t));
    if (task_ok(task))
        return ranking;
    ranking_clear(ranking);
    return NULL;
}

uint32_t *vocabulary_alphabet(Task *task, const Vocabulary *vocabulary)
{
    return sorted_words(task, vocabulary, false);
}

Buffer *vocabulary_alphabetical_ranks(Task *task, const Vocabulary *vocabulary)
{
    g_autofree uint32_t *words = vocabulary_alphabet(task, vocabulary);
    g_autofree uint32_t *ranks = g_new0(uint32_t, vocabulary->word_count);
    for (uint32_t rank = 0; words && rank < vocabulary->word_count; rank++)
        ranks[words[rank]] = rank;
    return buffer_from(task, ranks, vocabulary->word_count * sizeof *ranks);
}
