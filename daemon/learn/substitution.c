#include "daemon/learn/substitution.h"

static Buffer *symbols_of(Task *task, const Buffer *words, const Buffer *classes, uint32_t count,
                          uint32_t word_count)
{
    Buffer *symbols = buffer_new(task, count * sizeof(uint32_t));
    launch(task, "counts/pairs.symbols_of", count, words, classes, count, word_count, symbols);
    return symbols;
}

static Buffer *word_symbols(Task *task, const Classes *classes)
{
    return symbols_of(task, NULL, classes->device_word_classes, classes->word_count,
                      classes->word_count);
}

Buffer *substitute_tokens(Task *task, const Passage *passage, const Buffer *tags,
                          uint32_t word_count)
{
    return symbols_of(task, passage->words, tags, passage->token_count, word_count);
}

PairPool *substitute_pairs(Task *task, const Counts *counts, const Classes *classes)
{
    if (!task_ok(task))
        return NULL;
    uint32_t in_use = classes->class_count;
    for (uint32_t word = 0; word < classes->word_count; word++)
        in_use += commonest_class(classes, word) == NO_ID;
    g_autoptr(Buffer) symbols = word_symbols(task, classes);
    return pair_pool_project(task, counts->pairs, symbols,
                             classes->word_count + classes->class_count, in_use);
}

SectionCounter *substitute_sections(Task *task, const SectionPool *sections, const Classes *classes)
{
    if (!task_ok(task))
        return NULL;
    g_autoptr(Buffer) symbols = word_symbols(task, classes);
    g_autoptr(SectionCounter) counter = section_counter_new(task);
    section_counter_rebase(task, counter, classes->word_count);
    section_counter_add_pool(task, counter, sections, symbols);
    section_counter_rest(task, counter);
    return task_ok(task) ? g_steal_pointer(&counter) : NULL;
}

/* Counts a word as kept if it makes its group the largest part of its class so far. */
static bool is_largest(uint32_t *largest, uint32_t together)
{
    bool grows = together > *largest;
    *largest = MAX(*largest, together);
    return grows;
}

uint64_t classes_words_moved(const Classes *before, const Classes *after)
{
    g_autoptr(GHashTable) shared = g_hash_table_new(NULL, NULL); /* (old, new) -> words */
    g_autofree uint32_t *old_parts = g_new0(uint32_t, before ? before->class_count + 1 : 1);
    g_autofree uint32_t *new_parts = g_new0(uint32_t, after->class_count);
    uint64_t classed = 0, kept_of_old = 0, kept_of_new = 0;

    for (uint32_t word = 0; word < after->word_count; word++) {
        uint32_t old = commonest_class(before, word);
        uint32_t new = commonest_class(after, word);
        classed += old != NO_ID || new != NO_ID;
        if (old == NO_ID || new == NO_ID)
            continue;
        void *key = GSIZE_TO_POINTER((size_t)old * after->class_count + new);
        uint32_t together = GPOINTER_TO_UINT(g_hash_table_lookup(shared, key)) + 1;
        g_hash_table_insert(shared, key, GUINT_TO_POINTER(together));
        kept_of_old += is_largest(&old_parts[old], together);
        kept_of_new += is_largest(&new_parts[new], together);
    }
    return classed - MIN(kept_of_old, kept_of_new);
}
