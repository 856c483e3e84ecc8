#include "daemon/learn/explore/sketch.h"

#include <math.h>
#include <string.h>

static PairList *count_links(Task *task, Model *model, uint32_t word)
{
    const Corpus *corpus = model->counts->corpus;
    bool is_by_class = model->grammar->classes && !model_relation_names(model);
    const Buffer *classes = is_by_class ? model_corpus_classes(task, model) : NULL;
    const Buffer *trees = model_corpus_trees(task, model);
    PairTable table = {0};
    pair_table_reserve(task, &table, 0);
    uint32_t tokens = corpus->token_count;
    for (uint32_t first = 0, end = 0; first < tokens && task_step(task, "sketch", first, tokens);
         first = end) {
        end = first + MIN(task_items_a_step(task), tokens - first);
        g_autoptr(Buffer) links = buffer_zeroed(task, sizeof(uint32_t));
        launch(task, "explore/trees.count_collocates", end - first, corpus->words, corpus->marks,
               classes, trees, first, end, word, NULL, 0u, links);
        pair_table_reserve(task, &table, buffer_uint(task, links, 0));
        launch(task, "explore/trees.count_collocates", end - first, corpus->words, corpus->marks,
               classes, trees, first, end, word, table.slots, table.capacity, table.tally);
        pair_table_settle(task, &table);
    }
    PairList *list = pair_table_list(task, &table, 1);
    pair_table_clear(&table);
    return list;
}

typedef struct {
    GArray *collocates;
    const Vocabulary *vocabulary;
    bool by_count;
} Sketch;

static int by_group(const void *a, const void *b)
{
    const Collocate *one = a, *other = b;
    return (one->group > other->group) - (one->group < other->group);
}

static int in_sketch_order(const void *a, const void *b, void *data)
{
    const Sketch *sketch = data;
    const Collocate *one = a, *other = b;
    if (one->group_count != other->group_count)
        return one->group_count > other->group_count ? -1 : 1;
    if (one->group != other->group)
        return by_group(one, other);
    if (sketch->by_count && one->count != other->count)
        return one->count > other->count ? -1 : 1;
    if (one->log_dice != other->log_dice)
        return one->log_dice > other->log_dice ? -1 : 1;
    return strcmp(sketch->vocabulary->words[one->word].spelling,
                  sketch->vocabulary->words[other->word].spelling);
}

static void score_and_sort(void *data)
{
    Sketch *sketch = data;
    g_array_sort(sketch->collocates, by_group);
    Collocate *rows = (Collocate *)sketch->collocates->data;
    for (guint first = 0, end = 0; first < sketch->collocates->len; first = end) {
        uint64_t links = 0;
        while (end < sketch->collocates->len && rows[end].group == rows[first].group)
            links += rows[end++].count;
        for (Collocate *row = rows + first; row < rows + end; row++) {
            uint64_t both = links + sketch->vocabulary->words[row->word].count;
            row->group_count = links;
            row->log_dice = 14 + log2(2 * (double)row->count / (double)both);
        }
    }
    g_array_sort_with_data(sketch->collocates, in_sketch_order, sketch);
}

GArray *sketch_word(Task *task, Model *model, uint32_t word, bool by_count)
{
    GArray *collocates = g_array_new(FALSE, FALSE, sizeof(Collocate));
    g_autoptr(PairList) list = count_links(task, model, word);
    if (!list)
        return collocates;
    g_autofree uint64_t *keys = buffer_download(task, list->keys, list->count * sizeof *keys);
    g_autofree uint64_t *counts = buffer_download(task, list->counts, list->count * sizeof *counts);
    for (uint32_t i = 0; i < list->count && task_ok(task); i++) {
        Collocate row = {PAIR_LEFT(keys[i]), PAIR_RIGHT(keys[i]), .count = counts[i]};
        g_array_append_val(collocates, row);
    }
    task_aside(task, "sketch", score_and_sort,
               &(Sketch){collocates, model->counts->vocabulary, by_count});
    return collocates;
}
