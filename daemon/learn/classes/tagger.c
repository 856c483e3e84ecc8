/* Tags tokens: a known word by its class, an unseen one by its spelling and its neighbours. */
#include "daemon/learn/classes/tagger.h"

#include "daemon/base/parallel.h"
#include "daemon/learn/classes/features.h"

/* In the second pass, unseen words beside each other have a class to go by. */
enum { GUESSING_PASSES = 2, STEP_CELLS = 1 << 28 };

struct Guesser {
    FeatureIndex *index;
    Buffer *features, *contexts, *cases;
};

static void guesser_free(Guesser *guesser)
{
    if (!guesser)
        return;
    feature_index_free(guesser->index);
    buffer_free(guesser->features);
    buffer_free(guesser->contexts);
    buffer_free(guesser->cases);
    g_free(guesser);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Guesser, guesser_free)

void tagger_free(Tagger *tagger)
{
    g_free(tagger->merges);
    g_free(tagger->contexts);
    g_free(tagger->cases);
    guesser_free(tagger->guesser);
    classes_unref(tagger->unedited);
    g_free(tagger);
}

void tagger_learn(Task *task, Classes *classes, const Exchange *exchange)
{
    if (!task_ok(task))
        return;
    Tagger *tagger = classes->tagger;
    const WordFacts *facts = exchange->facts;
    size_t count = classes->class_count, stride = exchange->stride;
    g_autofree uint32_t *table =
        buffer_download(task, exchange->contexts, buffer_size(exchange->contexts));
    tagger->contexts = g_new(uint32_t, tagger_context_cells(count));
    for (size_t row = 0; row < 2 * (count + 1); row++)
        memcpy(tagger->contexts + row * count,
               table + CONTEXT_ROW(stride, row / (count + 1), row % (count + 1)) * stride,
               count * sizeof *table);

    tagger->cases = g_new0(uint32_t, 2 * count);
    for (uint32_t rank = 0; rank < facts->word_count; rank++) {
        uint8_t shape = facts->shapes[rank] % SHAPE_HYPHENATED;
        uint32_t class_id = classes->word_classes[facts->ranking->words[rank]];
        if (shape != SHAPE_ONLY_FIRST)
            tagger->cases[(shape == SHAPE_CAPITALISED) * count + class_id]++;
    }
}

static void upload_tables(Task *task, Guesser *guesser, const Classes *classes)
{
    size_t count = classes->class_count, stride = CLASS_STRIDE(count);
    g_autofree uint32_t *table = g_new0(uint32_t, CONTEXT_ROWS(stride) * stride);
    const uint32_t *cell = classes->tagger->contexts;
    for (size_t is_right = 0; is_right < 2; is_right++)
        for (size_t neighbour = 0; neighbour <= count; neighbour++)
            for (size_t column = 0; column < count; column++, cell++) {
                table[CONTEXT_ROW(stride, is_right, neighbour) * stride + column] = *cell;
                table[TOTAL_ROW(stride, is_right) * stride + column] += *cell;
            }
    guesser->contexts = buffer_from(task, table, CONTEXT_ROWS(stride) * stride * sizeof *table);
    guesser->cases = buffer_zeroed(task, 2 * stride * sizeof *table);
    for (size_t row = 0; row < 2; row++)
        buffer_write(task, guesser->cases, row * stride * sizeof *table, count * sizeof *table,
                     classes->tagger->cases + row * count);
}

/* Without counts, so that the guesser is the same whenever it comes to be made. */
static void bare_keys(const char *spelling, uint64_t *keys)
{
    spelling_keys(spelling, spelling_shape(spelling), 0, keys);
}

/* The host's part of making a guesser. */
typedef struct {
    const Vocabulary *vocabulary;
    const Classes *classes;
    uint64_t *keys;
    uint32_t *rows;
    FeatureIndex *index;
} Indexing;

static void key_words(void *context, uint32_t first, uint32_t end)
{
    const Indexing *work = context;
    for (size_t word = first; word < end; word++)
        bare_keys(work->vocabulary->words[word].spelling, work->keys + word * FEATURE_RELATIVE);
}

static void index_features(void *context)
{
    Indexing *work = context;
    uint32_t word_count = work->classes->word_count;
    parallel_ranges(word_count, key_words, work);
    work->index = feature_index_new(work->keys, word_count, work->classes->class_count, work->rows);
}

static Guesser *guesser_new(Task *task, const Vocabulary *vocabulary, const Classes *classes)
{
    size_t word_count = classes->word_count;
    g_autofree uint64_t *keys = g_new(uint64_t, word_count * FEATURE_RELATIVE);
    g_autofree uint32_t *rows = g_new(uint32_t, word_count * FEATURE_COUNT);
    Indexing work = {vocabulary, classes, keys, rows, NULL};
    task_aside(task, "spelling", index_features, &work);

    g_autoptr(Guesser) guesser = g_new0(Guesser, 1);
    guesser->index = work.index;
    size_t row_size = CLASS_STRIDE(classes->class_count) * sizeof(uint32_t);
    guesser->features = buffer_zeroed(task, feature_index_row_count(guesser->index) * row_size);
    g_autoptr(Buffer) device_rows =
        buffer_from(task, rows, word_count * sizeof(uint32_t[FEATURE_COUNT]));
    launch(task, "classes/tables.count_features", word_count, device_rows, classes->word_count,
           classes->device_word_classes, classes->class_count, guesser->features);
    upload_tables(task, guesser, classes);
    return task_ok(task) ? g_steal_pointer(&guesser) : NULL;
}

void classes_prepare_guessing(Task *task, const Counts *counts, const Classes *classes)
{
    if (classes->tagger->unedited)
        classes = classes->tagger->unedited;
    Tagger *tagger = classes->tagger;
    if (classes->is_partial || tagger->guesser || !task_ok(task))
        return;
    g_autoptr(Guesser) guesser = guesser_new(task, counts->vocabulary, classes);
    /* Another request may have made it meanwhile. */
    if (!tagger->guesser)
        tagger->guesser = g_steal_pointer(&guesser);
}

static Buffer *rows_of_new_words(Task *task, const Guesser *guesser, const GPtrArray *new_words)
{
    g_autofree uint32_t *rows = g_new(uint32_t, (size_t)new_words->len * FEATURE_COUNT);
    for (size_t word = 0; word < new_words->len; word++) {
        uint64_t keys[FEATURE_RELATIVE];
        bare_keys(new_words->pdata[word], keys);
        feature_index_find(guesser->index, keys, rows + word * FEATURE_COUNT);
    }
    return buffer_from(task, rows, new_words->len * sizeof(uint32_t[FEATURE_COUNT]));
}

static void guess_unseen(Task *task, const Classes *classes, const Passage *passage, Buffer **tags)
{
    const Guesser *guesser = classes->tagger->guesser;
    uint32_t count = passage->token_count, step = STEP_CELLS / CLASS_STRIDE(classes->class_count);
    g_autoptr(Buffer) rows = rows_of_new_words(task, guesser, passage->new_words);
    for (uint32_t pass = 0; pass < GUESSING_PASSES; pass++) {
        g_autoptr(Buffer) before = *tags;
        *tags = buffer_new(task, count * sizeof(uint32_t));
        for (uint32_t first = 0, size; first < count; first += size) {
            size = MIN(step, count - first);
            launch(task, "classes/tag.guess", size, passage->words, passage->marks, first,
                   first + size, count, passage->known_words, rows, classes->class_count,
                   guesser->features, guesser->contexts, guesser->cases, before, *tags);
        }
    }
}

Buffer *classes_tag(Task *task, const Counts *counts, const Classes *classes,
                    const Passage *passage)
{
    if (!task_ok(task))
        return NULL;
    if (classes->tagger->unedited)
        return classes_tag_edited(task, counts, classes, passage);
    g_autoptr(Buffer) tags = buffer_new(task, passage->token_count * sizeof(uint32_t));
    launch(task, "classes/tag.look_up", passage->token_count, passage->words, passage->token_count,
           classes->device_word_classes, classes->word_count, tags);
    if (!classes->is_partial && passage->new_words && passage->new_words->len) {
        classes_prepare_guessing(task, counts, classes);
        if (task_ok(task))
            guess_unseen(task, classes, passage, &tags);
    }
    return task_ok(task) ? g_steal_pointer(&tags) : NULL;
}
