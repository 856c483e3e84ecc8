/* Training alternates between the lesson and the raw text: a tagger is trained, it tags the sample,
 * the words' profiles take that in, and the next tagger is trained with them. A profile enters the
 * scores through a linear map, so all that is kept of it is its image: the word's leanings. */
#include "daemon/learn/teach/tags.h"

#include <math.h>
#include <string.h>

#include "daemon/learn/teach/examples.h"
#include "daemon/learn/teach/profiles.h"
#include "kernels/teach/templates.h"

#define STAGE "teaching tags"

enum { SURVEYS = 2, FOLDS = 4, EPOCHS = 10, RATE = SCORE_ONE * 3 / 10, WEIGHTS_A_TOKEN = 500 };
enum { TAG_FEATURES = TEMPLATE_COUNT(TAG_TEMPLATES) };
/* A tag that a word had throughout the sample gains this: one token's context is weak evidence. */
enum { USUAL_TAG_BONUS = 3 * SCORE_ONE };

typedef struct {
    Reading *lesson, *sample;
    Profiles profiles;
    Dictionary *dictionary;
    Buffer *entries; /* of the lesson's tokens */
    Examples examples;
    Learner learner;
    uint32_t done, total; /* trainings */
} Trainer;

void tag_model_clear(TagModel *model)
{
    weights_clear(&model->weights);
    dictionary_clear(&model->dictionary);
}

void tagging_clear(Tagging *tagging)
{
    g_clear_pointer(&tagging->guesses, buffer_free);
    g_clear_pointer(&tagging->shares, buffer_free);
}

static Tagging tagging_new(Task *task, size_t count, bool with_shares)
{
    return (Tagging){buffer_new(task, count * sizeof(Guess)),
                     with_shares ? buffer_new(task, count * sizeof(int16_t[UPOS_COUNT])) : NULL};
}

static void describe(Task *task, const Reading *reading, uint32_t first, const Buffer *leanings,
                     uint32_t bits, Examples *examples)
{
    launch(task, "teach/tags.describe", examples->count, reading->device_tokens,
           reading->token_count, reading->device_words, first, examples->count, leanings, bits,
           examples->features, examples->biases);
}

static Tagging tag_reading(Task *task, const Weights *weights, const Buffer *leanings,
                           const Reading *reading, bool with_shares)
{
    uint32_t count = reading->token_count;
    Tagging tagging = tagging_new(task, count, with_shares);
    uint32_t most = MIN(count, examples_that_fit(task, TAG_FEATURES, UPOS_COUNT));
    g_auto(Examples) examples = examples_new(task, most, TAG_FEATURES, UPOS_COUNT);
    for (uint32_t first = 0; first < count && task_ok(task); first += most) {
        examples.count = MIN(most, count - first);
        describe(task, reading, first, leanings, weights->bits, &examples);
        examples_classify(task, &examples, weights, first, tagging.guesses, tagging.shares);
        if (count - first > most)
            task_step(task, "tagging", first + most, count);
    }
    return tagging;
}

Tagging tags_apply(Task *task, const TagModel *model, const Reading *reading, bool with_shares)
{
    return tag_reading(task, &model->weights, model->dictionary.leanings, reading, with_shares);
}

static void weigh_profiles(Task *task, const Trainer *trainer, Selection selection, uint32_t count,
                           const Buffer *entries, uint32_t seed, Buffer *biases)
{
    const Weights *weights = &trainer->learner.weights;
    launch(task, "teach/tags.weigh_profiles", selection_size(selection, count), selection.first,
           selection.step, count, entries, trainer->profiles.device_values, seed,
           weights_size(weights->bits), weights->table, biases);
}

static void learn_batch(Task *task, Trainer *trainer, Selection batch, const Buffer *gold,
                        uint32_t seed)
{
    Examples *examples = &trainer->examples;
    Learner *learner = &trainer->learner;
    weigh_profiles(task, trainer, batch, examples->count, trainer->entries, seed, examples->biases);
    examples_learn(task, examples, batch, gold, seed, learner);
    launch(task, "teach/tags.learn_profiles", PROFILE_LENGTH, batch.first, batch.step,
           examples->count, trainer->entries, trainer->profiles.device_values, seed,
           weights_size(learner->weights.bits), examples->errors, learner->gradients,
           learner->touched);
}

/* Trains a new learner. */
static void train(Task *task, Trainer *trainer, const uint8_t *gold)
{
    uint32_t count = trainer->lesson->token_count;
    Schedule schedule = schedule_for(count, EPOCHS, RATE);
    g_autoptr(Buffer) device_gold = buffer_from(task, gold, count);
    learner_clear(&trainer->learner);
    trainer->learner =
        learner_new(task, (uint64_t)count * WEIGHTS_A_TOKEN, PROFILE_LENGTH * TAG_STRIDE);
    describe(task, trainer->lesson, 0, NULL, trainer->learner.weights.bits, &trainer->examples);
    for (uint32_t epoch = 0; epoch < schedule.epochs; epoch++) {
        for (uint32_t batch = 0; batch < schedule.batches; batch++) {
            learn_batch(task, trainer, (Selection){batch, schedule.batches}, device_gold,
                        epoch + 1);
            learner_step(task, &trainer->learner, schedule_rate(schedule, epoch));
            if (batch % BATCHES_A_STEP == 0 &&
                !task_step(task, STAGE, trainer->done, trainer->total))
                return;
        }
    }
    trainer->done++;
}

static Buffer *present_leanings(Task *task, const Trainer *trainer)
{
    uint32_t count = trainer->dictionary->count;
    Buffer *leanings = buffer_new(task, count * sizeof(int16_t[TAG_STRIDE]));
    weigh_profiles(task, trainer, EVERY_EXAMPLE, count, NULL, 0, leanings);
    return leanings;
}

static void look_up(Task *task, Trainer *trainer)
{
    reading_look_up(task, trainer->lesson, trainer->dictionary);
    reading_look_up(task, trainer->sample, trainer->dictionary);
}

static void survey(Task *task, Trainer *trainer)
{
    g_autoptr(Buffer) leanings = present_leanings(task, trainer);
    g_auto(Tagging) tagging =
        tag_reading(task, &trainer->learner.weights, leanings, trainer->sample, true);
    profiles_add_tags(task, &trainer->profiles, tagging.shares, trainer->dictionary);
    look_up(task, trainer);
}

/* Each fold is a run of sentences, tagged by a tagger trained on the others. */
static Tagging tag_unseen(Task *task, Trainer *trainer, const uint8_t *gold)
{
    const Passage *passage = trainer->lesson->passage;
    size_t count = passage->token_count, row = sizeof(int16_t[UPOS_COUNT]);
    Tagging unseen = tagging_new(task, count, true);
    for (uint32_t fold = 0; fold < FOLDS && task_ok(task); fold++) {
        size_t first = passage->host_starts[passage->sentence_count * fold / FOLDS];
        size_t size = passage->host_starts[passage->sentence_count * (fold + 1) / FOLDS] - first;
        g_autofree uint8_t *shown = g_memdup2(gold, count);
        memset(shown + first, NO_LABEL, size);
        train(task, trainer, shown);
        weigh_profiles(task, trainer, EVERY_EXAMPLE, count, trainer->entries, 0,
                       trainer->examples.biases);
        g_auto(Tagging) all = tagging_new(task, count, true);
        examples_classify(task, &trainer->examples, &trainer->learner.weights, 0, all.guesses,
                          all.shares);
        buffer_copy(task, unseen.guesses, first * sizeof(Guess), all.guesses, first * sizeof(Guess),
                    size * sizeof(Guess));
        buffer_copy(task, unseen.shares, first * row, all.shares, first * row, size * row);
    }
    return unseen;
}

static void keep_leanings(Task *task, const Trainer *trainer)
{
    const Reading *sample = trainer->sample;
    g_autoptr(Buffer) device_leanings = present_leanings(task, trainer);
    g_autofree int16_t *leanings =
        buffer_download(task, device_leanings, sample->word_count * sizeof(int16_t[TAG_STRIDE]));
    for (uint32_t word = 0; word < sample->word_count && task_ok(task); word++) {
        size_t entry = sample->words[word].entry;
        for (unsigned tag = 0; tag < UPOS_COUNT; tag++) {
            long bonus =
                lrintf(USUAL_TAG_BONUS * profiles_tag_share(&trainer->profiles, word, tag));
            long leaning = leanings[entry * TAG_STRIDE + tag] + bonus;
            long units = lrint((double)leaning / LEANING_UNIT);
            trainer->dictionary->entries[entry].leanings[tag] = CLAMP(units, INT8_MIN, INT8_MAX);
        }
    }
    dictionary_upload(task, trainer->dictionary);
}

static Buffer *token_entries(Task *task, const Reading *reading)
{
    g_autofree uint32_t *entries = g_new(uint32_t, reading->token_count);
    for (uint32_t token = 0; token < reading->token_count; token++)
        entries[token] = reading_word(reading, token)->entry;
    return buffer_from(task, entries, reading->token_count * sizeof *entries);
}

TagModel tags_train(Task *task, Reading *lesson, const uint8_t *gold, Reading *sample,
                    Tagging *unseen)
{
    TagModel model = {.dictionary = dictionary_new(sample->words, sample->word_count)};
    Trainer trainer = {.lesson = lesson,
                       .sample = sample,
                       .dictionary = &model.dictionary,
                       .examples =
                           examples_new(task, lesson->token_count, TAG_FEATURES, UPOS_COUNT),
                       .total = SURVEYS + (unseen ? FOLDS : 0) + 1};
    look_up(task, &trainer);
    trainer.entries = token_entries(task, lesson);
    trainer.profiles = profiles_new(task, sample, &model.dictionary);
    for (uint32_t i = 0; i < SURVEYS && task_ok(task); i++) {
        train(task, &trainer, gold);
        survey(task, &trainer);
    }
    if (unseen)
        *unseen = tag_unseen(task, &trainer, gold);
    train(task, &trainer, gold);
    keep_leanings(task, &trainer);
    model.weights = learner_finish(task, &trainer.learner);

    profiles_clear(&trainer.profiles);
    buffer_free(trainer.entries);
    examples_clear(&trainer.examples);
    learner_clear(&trainer.learner);
    return model;
}
