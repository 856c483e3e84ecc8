/* A sentence is worth annotating if it shows things that are common in the corpus and that the
 * model is unsure of. The things, here called topics, are words and pairs of neighbouring classes.
 * A topic's worth grows with the doubt summed over all its tokens, and falls each time that it is
 * chosen. The choice is greedy, by worth for each word to annotate. */
#include "daemon/learn/teach/suggest.h"

#include <math.h>

#include "daemon/learn/teach/lesson.h"
#include "daemon/learn/teach/teach.h"

enum { POOL_SENTENCES = 5000 };
enum { TOPIC_WORD, TOPIC_CLASSES, TOPIC_KINDS };
/* What is left of a topic's worth once it has been chosen. */
static const float FADE = 0.5f;
/* Starting on a sentence costs the annotator about as much as this many words. */
static const float EXTRA_WORDS = 3;

typedef struct {
    GArray *sentences; /* their places in the corpus */
    Passage *passage;
    uint32_t (*topics)[TOPIC_KINDS]; /* of each token */
    float *doubts;                   /* likewise, from 0 to 2 */
    float *worths;                   /* of each topic */
    bool *is_closed;                 /* each sentence: taught or chosen already */
} Pool;

static void pool_clear(Pool *pool)
{
    g_array_unref(pool->sentences);
    passage_free(pool->passage);
    g_free(pool->topics);
    g_free(pool->doubts);
    g_free(pool->worths);
    g_free(pool->is_closed);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pool, pool_clear)

/* Also closes the sentences that repeat an earlier one. */
static void close_taught(Pool *pool, const Model *model, const uint32_t *words)
{
    const Passage *passage = pool->passage;
    const Lesson *lesson = model->grammar->lesson;
    g_autofree uint64_t *hashes = g_new(uint64_t, passage->sentence_count);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    pool->is_closed = g_new(bool, passage->sentence_count);
    for (uint32_t i = 0; i < passage->sentence_count; i++) {
        const char *folded[MAX_PARSE_WORDS];
        for (uint32_t place = 0; place < passage_length(passage, i); place++)
            folded[place] =
                model->counts->vocabulary->words[words[passage->host_starts[i] + place]].spelling;
        hashes[i] = lesson_sentence_hash(folded, passage_length(passage, i));
        pool->is_closed[i] = !g_hash_table_add(seen, &hashes[i]) ||
                             (lesson && lesson_has_sentence(lesson, hashes[i]));
    }
}

/* Numbers the topics in the order in which they come, and returns how many there are. */
static uint32_t find_topics(Pool *pool, const uint32_t *words, const uint32_t *classes)
{
    const Passage *passage = pool->passage;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    pool->topics = g_malloc_n(passage->token_count, sizeof *pool->topics);
    for (uint32_t token = 0; token < passage->token_count; token++) {
        uint64_t pair = token > 0 ? PAIR_KEY(classes[token - 1], classes[token]) : 0;
        const uint64_t keys[TOPIC_KINDS] = {mix64(words[token]), mix64(~pair)};
        for (unsigned kind = 0; kind < TOPIC_KINDS; kind++) {
            void *key = GSIZE_TO_POINTER(keys[kind]);
            if (!g_hash_table_contains(numbers, key))
                g_hash_table_insert(numbers, key, GUINT_TO_POINTER(g_hash_table_size(numbers)));
            pool->topics[token][kind] = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
        }
    }
    return g_hash_table_size(numbers);
}

/* An untaught model doubts every token alike. */
static void find_doubts(Task *task, Pool *pool, const Model *model, const Buffer *classes)
{
    g_autoptr(Annotation) annotation =
        model->grammar->annotator
            ? model_annotate(task, model, pool->passage, classes, ANNOTATE_TREES | ANNOTATE_DOUBTS)
            : NULL;
    pool->doubts = g_new(float, pool->passage->token_count);
    for (uint32_t token = 0; token < pool->passage->token_count; token++)
        pool->doubts[token] = annotation ? (float)annotation->doubts[token] / WHOLE_SHARE : 1;
}

static void weigh_topics(Pool *pool, uint32_t topic_count)
{
    pool->worths = g_new0(float, topic_count);
    for (uint32_t token = 0; token < pool->passage->token_count; token++)
        for (unsigned kind = 0; kind < TOPIC_KINDS; kind++)
            pool->worths[pool->topics[token][kind]] += pool->doubts[token];
    for (uint32_t topic = 0; topic < topic_count; topic++)
        pool->worths[topic] = sqrtf(pool->worths[topic]);
}

static Pool pool_new(Task *task, Model *model)
{
    const Lesson *lesson = model->grammar->lesson;
    uint32_t wanted = MIN(POOL_SENTENCES + (lesson ? lesson->sentence_count : 0), SAMPLE_SENTENCES);
    Pool pool = {.sentences = sample_sentences(task, model->counts, wanted),
                 .passage = passage_sample(task, model->counts, wanted)};
    if (!pool.passage)
        return pool;
    size_t size = pool.passage->token_count * sizeof(uint32_t);
    g_autoptr(Buffer) device_classes = model_tag(task, model, pool.passage);
    g_autofree uint32_t *words = buffer_download(task, pool.passage->words, size);
    g_autofree uint32_t *classes = buffer_download(task, device_classes, size);
    if (!task_ok(task))
        return pool;
    close_taught(&pool, model, words);
    find_doubts(task, &pool, model, device_classes);
    weigh_topics(&pool, find_topics(&pool, words, classes));
    return pool;
}

/* Each token fades its topics, also for the rest of its own sentence. Without `keeps`, they are
 * restored. */
static float take_sentence(Pool *pool, uint32_t sentence, bool keeps)
{
    uint32_t first = pool->passage->host_starts[sentence];
    uint32_t length = passage_length(pool->passage, sentence);
    float sum = 0, before[MAX_PARSE_WORDS][TOPIC_KINDS];
    for (uint32_t place = 0; place < length; place++)
        for (unsigned kind = 0; kind < TOPIC_KINDS; kind++) {
            float *worth = &pool->worths[pool->topics[first + place][kind]];
            before[place][kind] = *worth;
            sum += *worth * (1 + pool->doubts[first + place]);
            *worth *= FADE;
        }
    for (uint32_t place = length; !keeps && place-- > 0;)
        for (unsigned kind = 0; kind < TOPIC_KINDS; kind++)
            pool->worths[pool->topics[first + place][kind]] = before[place][kind];
    return sum / ((float)length + EXTRA_WORDS);
}

static uint32_t best_sentence(Pool *pool)
{
    uint32_t best = NO_ID;
    float most = -1;
    for (uint32_t sentence = 0; sentence < pool->passage->sentence_count; sentence++) {
        float worth = pool->is_closed[sentence] ? -1 : take_sentence(pool, sentence, false);
        best = worth > most ? sentence : best;
        most = MAX(most, worth);
    }
    return best;
}

GArray *suggest_sentences(Task *task, Model *model, uint32_t most_sentences, uint32_t most_words)
{
    g_auto(Pool) pool = pool_new(task, model);
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t words = 0; pool.is_closed && chosen->len < most_sentences && words < most_words &&
                             task_step(task, "choosing", chosen->len, 0);) {
        uint32_t best = best_sentence(&pool);
        if (best == NO_ID)
            break;
        take_sentence(&pool, best, true);
        pool.is_closed[best] = true;
        words += passage_length(pool.passage, best);
        g_array_append_val(chosen, g_array_index(pool.sentences, uint32_t, best));
    }
    return task_ok(task) ? g_steal_pointer(&chosen) : NULL;
}
