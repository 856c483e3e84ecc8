/* Finds which words have several senses, from a sample of each word's tokens.
 *
 * A word starts with its class as its only sense. Two tests can give it more, each in a group that
 * is unlike those it has:
 *
 * - Mixing: its tokens are much likelier if some of them belong to that group. This finds the verb
 *   in "work", and the name in "bush".
 * - Parting, in parting.c: it fills much of its class, and some of its tokens are just like that
 * group's. */
#include "daemon/learn/context/sense_search.h"

#include <stdlib.h>

#include "daemon/device/primitives.h"
#include "daemon/learn/counts/punctuation.h"

enum { FEWEST_TOKENS = 4 }; /* of a word that is tested */
/* Whole words of about so many tokens are tested at once. It takes many to fill a GPU. */
enum { CPU_BLOCK_ROWS = 1 << 17, GPU_BLOCK_ROWS = 1 << 20 };
static const uint32_t SAMPLED_TOKENS = 400;

/* Groups are unlike if their profiles' cosine is under this, or only one has capitals. */
static const double MOST_COSINE = 0.8;
/* What mixing must gain: so many bits, and so many more for each token. */
static const double LEAST_GAIN = 10;
static const double LEAST_GAIN_A_TOKEN = 0.08;
/* No letter case is taken to be less likely in a group than this. */
static const double LEAST_CASE_SHARE = 0.02;
/* A sense with less of its word's tokens is dropped. */
static const double LEAST_SENSE_SHARE = 0.02;

static void search_clear(Search *search)
{
    g_free(search->groups);
    buffer_free(search->device_factors);
    buffer_free(search->places);
    g_array_unref(search->words);
    g_array_unref(search->starts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Search, search_clear)

static bool are_unlike(const LabelProfile *one, const LabelProfile *other)
{
    return profile_cosine(one->profile, other->profile, NO_ID) < MOST_COSINE ||
           (label_capitals(one) > 0.5) != (label_capitals(other) > 0.5);
}

static void describe_group(Search *search, uint32_t group)
{
    const LabelProfile *label = &search->groups[group];
    double share = search->shares[group] =
        (label_tokens(label) + 1) / search->text->passage->token_count;
    double capitals = CLAMP(label_capitals(label), LEAST_CASE_SHARE, 1 - LEAST_CASE_SHARE);
    search->factors[CELL_FIRST][group] = (float)(1 / share);
    search->factors[CELL_CAPITALISED][group] = (float)(capitals / share);
    search->factors[CELL_LOWER_CASE][group] = (float)((1 - capitals) / share);
    for (uint32_t other = 0; other < CONTEXT_GROUPS; other++)
        if (other != group && label_tokens(&search->groups[other]) > 0 &&
            are_unlike(label, &search->groups[other]))
            search->unlike_groups[group] |= 1ULL << other;
}

static void describe_groups(Search *search)
{
    Task *task = search->task;
    const Classes *classes = search->text->classes;
    g_autoptr(Buffer) labels = tagged_text_groups(task, search->text);
    search->groups = profiles_of_labels(task, search->model, search->text, search->stream, labels,
                                        CONTEXT_GROUPS);
    if (!search->groups)
        return;
    g_autofree uint32_t *groups = context_groups(classes);
    for (uint32_t id = classes->class_count; id-- > 0;)
        search->classes[groups[id]] = id;
    for (uint32_t group = 0; group < CONTEXT_GROUPS; group++)
        describe_group(search, group);
    search->device_factors = buffer_from(task, search->factors, sizeof search->factors);
}

static uint32_t word_id(const Search *search, uint32_t symbol)
{
    return vocabulary_find(search->text->counts->vocabulary,
                           search->model->words->list[symbol].folded);
}

static void take_sample(Search *search)
{
    Task *task = search->task;
    const ContextWords *words = search->model->words;
    uint32_t count = 0;
    search->places = sample_places(task, search->model, search->text, search->stream, FEWEST_TOKENS,
                                   SAMPLED_TOKENS, &count);
    g_autoptr(Buffer) keys = buffer_new(task, count * sizeof(uint64_t));
    g_autoptr(Buffer) counted = buffer_zeroed(task, words->count * sizeof(uint32_t));
    launch(task, "context/stream.key_by_symbol", count, search->stream->cells, search->places,
           count, keys, counted);
    sort_by_key(task, keys, search->places, count, g_bit_storage(words->count));
    g_autofree uint32_t *totals = buffer_download(task, counted, words->count * sizeof *totals);

    uint32_t start = 0;
    g_array_append_val(search->starts, start);
    for (uint32_t symbol = 0; symbol < words->count; symbol++) {
        if (totals[symbol] == 0)
            continue;
        uint32_t class_id = search->text->classes->word_classes[word_id(search, symbol)];
        WordSenses word = {symbol, {{words->symbols[symbol].group, class_id, .weight = 1}}};
        start += totals[symbol];
        g_array_append_val(search->words, word);
        g_array_append_val(search->starts, start);
    }
}

uint64_t search_open_groups(const Search *search, const WordSenses *word)
{
    uint32_t count = sense_count(word);
    if (count == MAX_SENSES || punctuation_marks(search->model->words->list[word->symbol].folded))
        return 0;
    uint64_t open = UINT64_MAX;
    for (uint32_t i = 0; i < count; i++)
        open &= search->unlike_groups[word->senses[i].group];
    return open;
}

void search_add_sense(const Search *search, WordSenses *word, uint32_t group, float weight)
{
    word->senses[sense_count(word)] = (Sense){group, search->classes[group], .weight = weight};
}

static void upload_words(Task *task, const Block *block)
{
    buffer_write(task, block->device_words, 0, block->count * sizeof(WordSenses), block->words);
}

static void mix_in(const Search *search, WordSenses *word, uint32_t tokens, const float *gains,
                   const float *weights)
{
    uint64_t open = search_open_groups(search, word);
    double best_gain = LEAST_GAIN + LEAST_GAIN_A_TOKEN * tokens;
    uint32_t best = NO_ID;
    for (uint32_t group = 0; group < CONTEXT_GROUPS; group++) {
        if (open >> group & 1 && gains[group] > best_gain) {
            best = group;
            best_gain = gains[group];
        }
    }
    if (best == NO_ID)
        return;
    for (uint32_t i = 0; i < MAX_SENSES; i++)
        word->senses[i].weight *= 1 - weights[best];
    search_add_sense(search, word, best, weights[best]);
}

static void try_mixing(const Search *search, const Block *block)
{
    enum { LANES = 16 };
    Task *task = search->task;
    size_t cells = (size_t)block->count * CONTEXT_GROUPS, size = cells * sizeof(float);
    g_autoptr(Buffer) found_gains = buffer_new(task, size);
    g_autoptr(Buffer) found_weights = buffer_new(task, size);
    upload_words(task, block);
    launch(task, "context/senses.try_senses", cells / LANES, block->device_words, block->count,
           block->device_starts, block->fits, found_gains, found_weights);
    g_autofree float *gains = buffer_download(task, found_gains, size);
    g_autofree float *weights = buffer_download(task, found_weights, size);
    for (size_t i = 0; i < block->count; i++)
        mix_in(search, &block->words[i], block->starts[i + 1] - block->starts[i],
               gains + i * CONTEXT_GROUPS, weights + i * CONTEXT_GROUPS);
}

static void test_block(const Search *search, Pass *pass, uint32_t first, uint32_t count)
{
    Task *task = search->task;
    const uint32_t *starts = &g_array_index(search->starts, uint32_t, first);
    uint32_t rows = starts[count] - starts[0];
    g_autoptr(Buffer) words = buffer_new(task, count * sizeof(WordSenses));
    g_autoptr(Buffer) device_starts = buffer_from(task, starts, (count + 1) * sizeof *starts);
    g_autoptr(Buffer) fits = buffer_new(task, rows * sizeof(float[CONTEXT_GROUPS]));
    g_autoptr(Buffer) profiles = buffer_new(task, rows * sizeof(float[CONTEXT_GROUPS]));
    Block block = {&g_array_index(search->words, WordSenses, first),
                   starts,
                   count,
                   words,
                   device_starts,
                   fits,
                   profiles};
    measure_places(task, pass, search->stream, search->places, starts[0], rows,
                   search->device_factors, fits, profiles);
    for (uint32_t sense = 1; sense < MAX_SENSES; sense++)
        try_mixing(search, &block);
    search_part_words(search, &block);
    upload_words(task, &block);
    launch(task, "context/senses.share_senses", count, words, count, device_starts, fits);
    buffer_read(task, words, 0, count * sizeof(WordSenses), block.words);
}

static void test_words(const Search *search)
{
    Task *task = search->task;
    const uint32_t *starts = (const uint32_t *)search->starts->data;
    uint32_t count = search->words->len;
    size_t block_rows = device_info(task->device)->is_gpu ? GPU_BLOCK_ROWS : CPU_BLOCK_ROWS;
    const Network *network = &search->model->network;
    g_autoptr(Pass) pass =
        pass_new(task, network, pass_good_capacity(task, network, starts[count]), 0);
    /* Most of the room stays free for the requests that run between the steps. */
    size_t most_rows = MIN(block_rows, buffer_room(task) / 8 / sizeof(float[CONTEXT_GROUPS]));
    for (uint32_t first = 0, end = 1; first < count && task_step(task, "senses", first, count);
         first = end++) {
        while (end < count && starts[end + 1] - starts[first] <= most_rows)
            end++;
        test_block(search, pass, first, end - first);
    }
}

static int commonest_first(const void *one, const void *other)
{
    const Sense *first = one, *second = other;
    if (first->share != second->share)
        return first->share < second->share ? 1 : -1;
    return (first->group > second->group) - (first->group < second->group);
}

/* Sorts the senses, and drops the rare ones. */
static void tidy(WordSenses *word)
{
    qsort(word->senses, sense_count(word), sizeof(Sense), commonest_first);
    float total = 0;
    for (Sense *sense = word->senses; sense < word->senses + MAX_SENSES; sense++) {
        if (sense->share < LEAST_SENSE_SHARE)
            *sense = (Sense){0};
        total += sense->share;
    }
    for (Sense *sense = word->senses; sense < word->senses + MAX_SENSES; sense++)
        sense->share /= total;
}

/* Moves each word to its commonest sense's class, and leaves the words that have several. A class's
 * last word stays as it was. Returns the map, or NULL if no word has moved. */
static uint32_t *settle(Search *search)
{
    const Classes *classes = search->text->classes;
    g_autofree uint32_t *map = g_memdup2(classes->word_classes, classes->word_count * sizeof *map);
    g_autofree uint32_t *sizes = g_new0(uint32_t, classes->class_count);
    for (uint32_t id = 0; id < classes->word_count; id++)
        sizes[map[id]]++;
    WordSenses *words = (WordSenses *)search->words->data;
    uint32_t kept = 0, moved = 0;
    for (guint i = 0; i < search->words->len; i++) {
        uint32_t *home = &map[word_id(search, words[i].symbol)];
        tidy(&words[i]);
        uint32_t commonest = words[i].senses[0].class_id;
        if (commonest != *home && sizes[*home] == 1)
            continue;
        moved += commonest != *home;
        sizes[*home]--;
        sizes[ *home = commonest]++;
        if (sense_count(&words[i]) > 1)
            words[kept++] = words[i];
    }
    g_array_set_size(search->words, kept);
    return moved ? g_steal_pointer(&map) : NULL;
}

Senses *senses_find(Task *task, ContextModel *model, const TaggedText *text, Classes **classes)
{
    *classes = NULL;
    g_autoptr(Stream) stream = stream_new(task, model->words, text->counts, text->passage);
    if (!stream)
        return NULL;
    g_auto(Search) search = {task,
                             model,
                             text,
                             stream,
                             .words = g_array_new(FALSE, FALSE, sizeof(WordSenses)),
                             .starts = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    describe_groups(&search);
    take_sample(&search);
    test_words(&search);
    if (!task_ok(task))
        return NULL;
    uint32_t *map = settle(&search);
    *classes = map ? classes_with_map(task, text->classes, map, text->classes->word_count)
                   : classes_ref((Classes *)text->classes);
    return senses_new(task, model, (WordSenses *)search.words->data, search.words->len,
                      *search.factors);
}
