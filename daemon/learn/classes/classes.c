/* Makes classes: from a map, such as a user's, or from older ones over a grown vocabulary. */
#include "daemon/learn/classes/classes.h"

#include "daemon/learn/classes/names.h"
#include "daemon/learn/classes/tagger.h"

Classes *classes_allocate(uint32_t class_count, uint32_t word_count)
{
    Classes *classes = g_atomic_rc_box_new0(Classes);
    classes->class_count = class_count;
    classes->word_count = word_count;
    classes->names = g_new0(char *, (size_t)class_count + 1);
    classes->tagger = g_new0(Tagger, 1);
    return classes;
}

Classes *classes_ref(Classes *classes)
{
    return classes ? g_atomic_rc_box_acquire(classes) : NULL;
}

static void classes_clear(void *data)
{
    Classes *classes = data;
    g_free(classes->word_classes);
    buffer_free(classes->device_word_classes);
    g_strfreev(classes->names);
    tagger_free(classes->tagger);
}

void classes_unref(Classes *classes)
{
    if (classes)
        g_atomic_rc_box_release_full(classes, classes_clear);
}

static Classes *classes_named(const Counts *counts, uint32_t class_count, const char *const *names)
{
    Classes *classes = classes_allocate(class_count, counts->vocabulary->word_count);
    classes->history = history_as_given(counts, class_count);
    for (uint32_t id = 0; id < class_count; id++)
        classes->names[id] = names ? g_strdup(names[id]) : class_name_new(id);
    return classes;
}

/* Takes the map over. */
static void set_map(Task *task, Classes *classes, uint32_t *word_classes)
{
    classes->word_classes = word_classes;
    classes->device_word_classes =
        buffer_from(task, word_classes, classes->word_count * sizeof *word_classes);
}

/* A map of the first `mapped` words, over today's vocabulary. */
static uint32_t *padded_map(const uint32_t *word_classes, uint32_t mapped, uint32_t word_count)
{
    uint32_t *padded = g_new(uint32_t, word_count);
    for (uint32_t word = 0; word < word_count; word++)
        padded[word] = word < mapped ? word_classes[word] : NO_ID;
    return padded;
}

static uint32_t *permuted(const uint32_t *values, const uint32_t *order, uint32_t count)
{
    uint32_t *result = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        result[i] = values[order[i]];
    return result;
}

/* Gives the classes the exchange's words and tables, and a tree unless they have one. */
static void settle(Task *task, Classes *classes, const Exchange *exchange)
{
    g_autofree uint32_t *by_rank = exchange_classes(task, exchange);
    if (!by_rank)
        return;
    set_map(task, classes, permuted(by_rank, exchange->facts->ranking->ranks, classes->word_count));
    if (!classes->is_partial)
        tagger_learn(task, classes, exchange);
    if (!classes->tagger->merges)
        classes->tagger->merges = merges_find(task, exchange, classes->class_count - 1);
}

static void settle_map(Task *task, const Counts *counts, Classes *classes,
                       const uint32_t *word_classes)
{
    g_autoptr(WordFacts) facts = word_facts_new(task, counts, classes->class_count);
    if (!facts)
        return;
    g_autofree uint32_t *by_rank =
        permuted(word_classes, facts->ranking->words, classes->word_count);
    g_autoptr(Exchange) exchange = exchange_new(task, facts, by_rank, classes->class_count);
    bool has_gaps = false;
    for (uint32_t rank = 0; rank < classes->word_count; rank++)
        has_gaps |= by_rank[rank] == NO_ID;
    if (has_gaps && !classes->is_partial)
        exchange_complete(task, exchange);
    settle(task, classes, exchange);
}

bool classes_check_sizes(Task *task, const Counts *counts, uint32_t class_count, bool is_partial)
{
    if (!counts->vocabulary->word_count)
        task_fail(task, ERROR_NOT_READY, "the model has no words to put in classes");
    if (!class_count)
        task_fail(task, ERROR_BAD_INPUT, "there must be at least one class");
    if (class_count > MAX_COMPLETE_CLASSES && !is_partial)
        task_fail(task, ERROR_BAD_INPUT,
                  "%u classes are too many to place words in; the most is %d", class_count,
                  MAX_COMPLETE_CLASSES);
    return task_ok(task);
}

Classes *classes_from_ranks(Task *task, const Counts *counts, const WordFacts *facts,
                            const uint32_t *by_rank, uint32_t class_count)
{
    g_autoptr(Classes) classes = classes_named(counts, class_count, NULL);
    g_autoptr(Exchange) exchange = exchange_new(task, facts, by_rank, class_count);
    settle(task, classes, exchange);
    return task_ok(task) ? g_steal_pointer(&classes) : NULL;
}

Classes *classes_from_map(Task *task, const Counts *counts, const uint32_t *word_classes,
                          uint32_t class_count, const char *const *names, bool complete)
{
    if (!task_ok(task) || !classes_check_sizes(task, counts, class_count, !complete))
        return NULL;
    uint32_t word_count = counts->vocabulary->word_count;
    g_autoptr(Classes) classes = classes_named(counts, class_count, names);
    classes->is_partial = !complete;
    if (class_count > MAX_COMPLETE_CLASSES) {
        set_map(task, classes, padded_map(word_classes, word_count, word_count));
        classes->tagger->merges = merges_in_order(class_count);
    } else {
        settle_map(task, counts, classes, word_classes);
    }
    return task_ok(task) ? g_steal_pointer(&classes) : NULL;
}

/* All but the map and the tagger's tables. */
static Classes *outline_of(const Classes *classes, uint32_t word_count)
{
    uint32_t class_count = classes->class_count;
    Classes *outline = classes_allocate(class_count, word_count);
    for (uint32_t id = 0; id < class_count; id++)
        outline->names[id] = g_strdup(classes->names[id]);
    outline->is_partial = classes->is_partial;
    outline->history = classes->history;
    outline->tagger->merges = g_memdup2(classes->tagger->merges, (class_count - 1) * sizeof(Merge));
    return outline;
}

Classes *classes_with_map(Task *task, const Classes *classes, uint32_t *word_classes,
                          uint32_t word_count)
{
    g_autoptr(Classes) copy = outline_of(classes, word_count);
    const Tagger *tagger = classes->tagger;
    size_t count = classes->class_count;
    copy->tagger->contexts =
        g_memdup2(tagger->contexts, tagger_context_cells(count) * sizeof(uint32_t));
    copy->tagger->cases = g_memdup2(tagger->cases, 2 * count * sizeof(uint32_t));
    copy->tagger->unedited = classes_ref(tagger->unedited);
    set_map(task, copy, word_classes);
    return task_ok(task) ? g_steal_pointer(&copy) : NULL;
}

Classes *classes_renumbered(Task *task, const Classes *classes, const uint32_t *old_ids)
{
    if (!classes)
        return NULL;
    uint32_t count = classes->word_count;
    Classes *copy =
        classes_with_map(task, classes, permuted(classes->word_classes, old_ids, count), count);
    if (copy) {
        g_autoptr(Classes) unedited = copy->tagger->unedited;
        copy->tagger->unedited = classes_renumbered(task, unedited, old_ids);
    }
    return copy;
}

uint32_t classes_learned_words(const Classes *classes)
{
    return (classes->tagger->unedited ? classes->tagger->unedited : classes)->word_count;
}

Classes *classes_extend(Task *task, const Counts *counts, Classes *classes)
{
    if (!task_ok(task))
        return NULL;
    uint32_t word_count = counts->vocabulary->word_count;
    if (classes->word_count == word_count)
        return classes_ref(classes);
    g_autofree uint32_t *map = padded_map(classes->word_classes, classes->word_count, word_count);
    if (classes->is_partial)
        return classes_with_map(task, classes, g_steal_pointer(&map), word_count);
    g_autoptr(Classes) extended = outline_of(classes, word_count);
    settle_map(task, counts, extended, map);
    return task_ok(task) ? g_steal_pointer(&extended) : NULL;
}

void classes_coarsen(const Classes *classes, uint32_t count, uint32_t *groups)
{
    uint32_t class_count = classes->class_count;
    merges_apply(classes->tagger->merges, class_count - CLAMP(count, 1, class_count), class_count,
                 groups);
}

char *classes_path(const Classes *classes, uint32_t class_id)
{
    /* The only class is the root, but the tools that read paths need a digit. */
    GString *path = g_string_new(classes->class_count == 1 ? "0" : "");
    for (uint32_t i = 0; i + 1 < classes->class_count; i++) {
        Merge merge = classes->tagger->merges[i];
        if (class_id != merge.kept && class_id != merge.absorbed)
            continue;
        g_string_prepend_c(path, class_id == merge.kept ? '0' : '1');
        class_id = merge.kept;
    }
    return g_string_free(path, FALSE);
}
