/* Finds each word's relatives: "walks" and "walked" for "walking", "life" and "boat" for
 * "lifeboat". */
#include "daemon/learn/classes/relatives.h"

#include <string.h>

#include "daemon/base/parallel.h"

/* Stems are measured in bytes, so that one Han character or Hangul syllable makes one. */
enum {
    SHORTEST_STEM = 3,
    SURE_STEM = 5,       /* a longer one is no better */
    LONGEST_ENDING = 4,  /* characters */
    SHORTEST_PREFIX = 2, /* before a tail */
    LONGEST_PART = 32,   /* of a head or a tail */
    REACH = 8,           /* siblings are sought this far each way in alphabetical order */
};

typedef struct {
    const char *spelling;
    uint32_t rank, length;
    uint32_t shared_size, shared_length; /* with the entry before, in bytes and characters */
} Entry;

typedef struct {
    const Vocabulary *vocabulary;
    const Ranking *ranking;
    const uint32_t *alphabet;
    Entry *entries; /* in the alphabet's order */
    uint32_t *relatives;
} Search;

static void measure_shared_start(Entry *entry, const char *before)
{
    const char *rest = entry->spelling;
    while (*rest) {
        size_t size = g_utf8_next_char(rest) - rest;
        if (strncmp(rest, before + entry->shared_size, size) != 0)
            return;
        rest += size;
        entry->shared_size += size;
        entry->shared_length++;
    }
}

static void make_entries(void *context, uint32_t first, uint32_t end)
{
    const Search *search = context;
    const Word *words = search->vocabulary->words;
    for (uint32_t at = first; at < end; at++) {
        uint32_t word = search->alphabet[at];
        search->entries[at] = (Entry){.spelling = words[word].spelling,
                                      .rank = search->ranking->ranks[word],
                                      .length = g_utf8_strlen(words[word].spelling, -1)};
        if (at > 0)
            measure_shared_start(&search->entries[at], words[search->alphabet[at - 1]].spelling);
    }
}

/* Keeps the two least keys: the surest stem first, then the commonest word. */
static void seek_siblings(const Entry *entries, uint32_t count, uint32_t at, int step,
                          uint64_t *best)
{
    uint32_t size = UINT32_MAX, length = UINT32_MAX;
    for (uint32_t other = at + step, taken = 0; other < count && taken < REACH;
         other += step, taken++) {
        const Entry *later = &entries[step > 0 ? other : other + 1];
        size = MIN(size, later->shared_size);
        length = MIN(length, later->shared_length);
        if (size < SHORTEST_STEM)
            return;
        if (entries[at].length - length > MIN(LONGEST_ENDING, length - 1) ||
            entries[other].length - length > MIN(LONGEST_ENDING, length + 1))
            continue;
        uint64_t key = PAIR_KEY(SURE_STEM - MIN(size, SURE_STEM), entries[other].rank);
        best[1] = MIN(best[1], MAX(best[0], key));
        best[0] = MIN(best[0], key);
    }
}

static uint32_t find_tail(const Vocabulary *vocabulary, const char *spelling)
{
    const char *end = spelling + strlen(spelling);
    for (const char *tail = spelling; end - tail >= SHORTEST_STEM; tail = g_utf8_next_char(tail)) {
        if (tail - spelling < SHORTEST_PREFIX || end - tail > LONGEST_PART)
            continue;
        uint32_t word = vocabulary_find(vocabulary, tail);
        if (word != NO_ID)
            return word;
    }
    return NO_ID;
}

static uint32_t find_head(const Vocabulary *vocabulary, const char *spelling)
{
    char head[LONGEST_PART + 2];
    g_strlcpy(head, spelling, sizeof head);
    for (char *end = g_utf8_prev_char(head + strlen(head)); end - head >= SHORTEST_STEM;
         end = g_utf8_prev_char(end)) {
        *end = '\0';
        uint32_t word = vocabulary_find(vocabulary, head);
        if (word != NO_ID)
            return word;
    }
    return NO_ID;
}

static uint32_t rank_of(const Ranking *ranking, uint32_t word)
{
    return word == NO_ID ? NO_ID : ranking->ranks[word];
}

static void search_range(void *context, uint32_t first, uint32_t end)
{
    const Search *search = context;
    const Entry *entries = search->entries;
    uint32_t count = search->vocabulary->word_count;
    for (uint32_t at = first; at < end; at++) {
        uint64_t best[2] = {EMPTY_KEY, EMPTY_KEY};
        seek_siblings(entries, count, at, -1, best);
        seek_siblings(entries, count, at, 1, best);
        const char *spelling = entries[at].spelling;
        uint32_t *own = search->relatives + (size_t)entries[at].rank * RELATIVE_COUNT;
        own[RELATIVE_SIBLING] = PAIR_RIGHT(best[0]);
        own[RELATIVE_SECOND_SIBLING] = PAIR_RIGHT(best[1]);
        own[RELATIVE_TAIL] = rank_of(search->ranking, find_tail(search->vocabulary, spelling));
        own[RELATIVE_HEAD] = rank_of(search->ranking, find_head(search->vocabulary, spelling));
    }
}

uint32_t *find_relatives(const Vocabulary *vocabulary, const Ranking *ranking,
                         const uint32_t *alphabet)
{
    uint32_t count = vocabulary->word_count;
    g_autofree Entry *entries = g_new(Entry, count);
    Search search = {vocabulary, ranking, alphabet, entries,
                     g_new(uint32_t, (size_t)count * RELATIVE_COUNT)};
    parallel_ranges(count, make_entries, &search);
    parallel_ranges(count, search_range, &search);
    return search.relatives;
}
