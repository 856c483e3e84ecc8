/* Ranks the words. The device sorts them by count and by their first bytes, and the host settles
 * the few ties that remain. */
#include <stdlib.h>
#include <string.h>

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

static uint32_t *sorted_words(Task *task, const Vocabulary *vocabulary, bool by_count)
{
    uint32_t count = vocabulary->word_count;
    g_autofree uint64_t *prefixes = g_new(uint64_t, count), *rarities = g_new(uint64_t, count);
    uint64_t highest = 0;
    for (uint32_t word = 0; word < count; word++) {
        prefixes[word] = spelling_prefix(vocabulary->words[word].spelling);
        rarities[word] = by_count ? ~vocabulary->words[word].count : 0;
        highest = MAX(highest, vocabulary->words[word].count);
    }
    g_autoptr(Buffer) order = buffer_sequence(task, count);
    g_autoptr(Buffer) keys = buffer_from(task, prefixes, count * sizeof *prefixes);
    sort_by_key(task, keys, order, count, 64);
    buffer_write(task, keys, 0, count * sizeof *rarities, rarities);
    g_autoptr(Buffer) major_keys = gather_ulongs(task, keys, order, 0, count);
    sort_by_key(task, major_keys, order, count, g_bit_storage(highest));
    g_autofree uint32_t *words = buffer_download(task, order, count * sizeof *words);
    if (!task_ok(task))
        return NULL;

    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && prefixes[words[end]] == prefixes[words[first]] &&
               rarities[words[end]] == rarities[words[first]])
            end++;
        if (end - first > 1)
            qsort_r(words + first, end - first, sizeof *words, by_spelling, vocabulary->words);
    }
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

Buffer *vocabulary_alphabetical_ranks(Task *task, const Vocabulary *vocabulary)
{
    g_autofree uint32_t *words = sorted_words(task, vocabulary, false);
    g_autofree uint32_t *ranks = g_new0(uint32_t, vocabulary->word_count);
    for (uint32_t rank = 0; words && rank < vocabulary->word_count; rank++)
        ranks[words[rank]] = rank;
    return buffer_from(task, ranks, vocabulary->word_count * sizeof *ranks);
}
