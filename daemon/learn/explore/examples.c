#include "daemon/learn/explore/examples.h"

#include "daemon/device/primitives.h"

GArray *examples_find(Task *task, const Counts *counts, const ExampleQuery *query, uint32_t *total)
{
    const Corpus *corpus = counts->corpus;
    uint32_t sentences = corpus->sentence_count;
    g_autoptr(Buffer) ranks = buffer_new(task, (sentences + 1) * sizeof(uint32_t));
    launch(task, "explore/explore.match_sentences", sentences, corpus->words, corpus->starts,
           sentences, query->word, query->right, counts->window, query->shortest, query->longest,
           ranks);
    prefix_sum(task, ranks, sentences);
    *total = buffer_uint(task, ranks, sentences);

    uint32_t first = MIN(query->offset, *total), count = MIN(query->limit, *total - first);
    g_autoptr(Buffer) found = buffer_new(task, count * sizeof(uint32_t));
    launch(task, "explore/explore.pick_matches", count, ranks, sentences, first, count, found);
    GArray *page = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(uint32_t)), count);
    buffer_read(task, found, 0, count * sizeof(uint32_t), page->data);
    return page;
}
