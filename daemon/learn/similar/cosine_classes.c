/* Clusters the commoner words by k-means, several times over: each pass puts the clusters of the
 * pass before into the connectors, so that words with like neighbours look alike. */
#include "daemon/learn/similar/cosine_classes.h"

#include <math.h>

#include "daemon/learn/similar/cosine_means.h"

enum {
    PASSES = 4,
    SWEEPS = 8,
    MOST_CONNECTORS = 2048,
    LEAST_COUNT = 5, /* rarer words are placed better by their spelling */
    FEWEST_MEMBERS = 500,
    MOST_MEMBERS = 32768,
    MEMBERS_A_CLASS = 4,
};

static uint32_t member_count(const Vocabulary *vocabulary, uint32_t class_count)
{
    uint64_t common = 0;
    for (uint32_t word = 0; word < vocabulary->word_count; word++)
        common += vocabulary->words[word].count >= LEAST_COUNT;
    uint64_t wanted =
        MAX(CLAMP(common, FEWEST_MEMBERS, MOST_MEMBERS), (uint64_t)class_count * MEMBERS_A_CLASS);
    return (uint32_t)MIN(wanted, vocabulary->word_count);
}

/* Each word's cluster, or `otherwise`. */
static uint32_t *map_of(const Members *members, uint32_t word_count, uint32_t otherwise)
{
    uint32_t *map = g_new(uint32_t, word_count);
    for (uint32_t word = 0; word < word_count; word++)
        map[word] = otherwise;
    for (uint32_t member = 0; member < members->count; member++)
        if (members->clusters[member] != NO_ID)
            map[members->symbols[member]] = members->clusters[member];
    return map;
}

static uint32_t *symbols_after(const Classes *classes, uint32_t word_count)
{
    uint32_t *map = g_new(uint32_t, word_count);
    for (uint32_t word = 0; word < word_count; word++) {
        uint32_t class_id = commonest_class(classes, word);
        map[word] = class_id == NO_ID ? word : word_count + class_id;
    }
    return map;
}

/* `substitutes` are below symbol_count. */
static void run_pass(Task *task, const Counts *counts, const SectionPool *sections,
                     const uint32_t *substitutes, uint32_t symbol_count, bool is_first,
                     Members *members)
{
    g_autoptr(Buffer) map =
        buffer_from(task, substitutes, counts->vocabulary->word_count * sizeof *substitutes);
    g_autoptr(ConnectorVectors) vectors = vectors_new(task, sections, symbol_count, map);
    g_autoptr(GArray) connectors =
        vectors_commonest_connectors(task, vectors, counts, MOST_CONNECTORS);
    if (is_first)
        means_seed(task, vectors, members);
    means_refine(task, vectors, connectors, SWEEPS, members);
}

/* Numbers the clusters that have members, without gaps, and returns how many there are. */
static uint32_t close_gaps(Members *members)
{
    g_autofree uint32_t *numbers = g_new0(uint32_t, members->cluster_count); /* from 1 */
    uint32_t count = 0;
    for (uint32_t *cluster = members->clusters; cluster < members->clusters + members->count;
         cluster++) {
        if (*cluster == NO_ID)
            continue;
        if (numbers[*cluster] == 0)
            numbers[*cluster] = ++count;
        *cluster = numbers[*cluster] - 1;
    }
    if (count == 0) /* the text has no link at all */
        members->clusters[0] = count++;
    return count;
}

Classes *classes_by_cosine(Task *task, const Counts *counts, const SectionPool *sections,
                           const Classes *current, uint32_t class_count)
{
    const Vocabulary *vocabulary = counts->vocabulary;
    const Ranking *ranking = counts_ranking(task, counts);
    uint32_t word_count = vocabulary->word_count, count = member_count(vocabulary, class_count);
    if (count == 0)
        task_fail(task, ERROR_NOT_READY, "the model has no words to cluster");
    if (!task_ok(task) || count == 0)
        return NULL;
    g_autofree uint32_t *importances = g_new(uint32_t, count);
    g_autofree uint32_t *clusters = g_new0(uint32_t, count);
    for (uint32_t member = 0; member < count; member++)
        importances[member] = (uint32_t)fmin(
            round(sqrt((double)vocabulary->words[ranking->words[member]].count)), MOST_IMPORTANCE);
    Members members = {count, MIN(class_count, count), ranking->words, importances, clusters};

    g_autofree uint32_t *first_symbols = symbols_after(current, word_count);
    run_pass(task, counts, sections, first_symbols,
             word_count + (current ? current->class_count : 0), true, &members);
    for (int pass = 1; pass < PASSES && task_ok(task); pass++) {
        /* The words that are not clustered share one symbol. */
        g_autofree uint32_t *symbols = map_of(&members, word_count, members.cluster_count);
        run_pass(task, counts, sections, symbols, word_count + 1, false, &members);
    }
    if (!task_ok(task))
        return NULL;
    uint32_t found = close_gaps(&members);
    g_autofree uint32_t *map = map_of(&members, word_count, NO_ID);
    return classes_from_map(task, counts, map, found, NULL, true);
}
