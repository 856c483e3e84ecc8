/* Senses in memory and in store, and tagging by them. */
#include "daemon/learn/context/senses.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/learn/context/profiles.h"

struct Senses {
    ContextModel *model;
    uint32_t word_count;
    WordSenses *words;    /* by rising symbol; each has two senses or more, the commonest first */
    uint8_t *is_silenced; /* for each of those */
    uint32_t silenced_count;
    float factors[CELL_CASES][CONTEXT_GROUPS]; /* see kernels/context/senses.cl */
    Buffer *device_words, *device_factors;
    Buffer *entries, *chances; /* for each symbol: its index in `words`; ALWAYS if it has one */
};

/* `is_silenced` is NULL if no word is. */
static Senses *senses_make(Task *task, ContextModel *model, const WordSenses *words,
                           uint32_t word_count, const float *factors, const uint8_t *is_silenced)
{
    if (word_count == 0 || !task_ok(task))
        return NULL;
    g_autoptr(Senses) senses = g_atomic_rc_box_new0(Senses);
    senses->model = context_model_ref(model);
    senses->word_count = word_count;
    senses->words = g_memdup2(words, word_count * sizeof *words);
    senses->is_silenced = g_new(uint8_t, word_count);
    memcpy(senses->factors, factors, sizeof senses->factors);

    size_t size = model->words->count * sizeof(uint32_t);
    g_autofree uint32_t *entries = g_malloc0(size), *chances = g_malloc0(size);
    for (uint32_t i = 0; i < word_count; i++) {
        entries[words[i].symbol] = i;
        senses->is_silenced[i] = is_silenced && is_silenced[i];
        senses->silenced_count += senses->is_silenced[i];
        chances[words[i].symbol] = senses->is_silenced[i] ? 0 : ALWAYS;
    }
    senses->device_words = buffer_from(task, words, word_count * sizeof *words);
    senses->device_factors = buffer_from(task, factors, sizeof senses->factors);
    senses->entries = buffer_from(task, entries, size);
    senses->chances = buffer_from(task, chances, size);
    return task_ok(task) ? g_steal_pointer(&senses) : NULL;
}

Senses *senses_new(Task *task, ContextModel *model, const WordSenses *words, uint32_t word_count,
                   const float *factors)
{
    return senses_make(task, model, words, word_count, factors, NULL);
}

Senses *senses_with_words(Task *task, const Senses *senses, const WordSenses *words,
                          uint32_t word_count)
{
    return senses_new(task, senses->model, words, word_count, *senses->factors);
}

Senses *senses_ref(Senses *senses)
{
    return senses ? g_atomic_rc_box_acquire(senses) : NULL;
}

static void senses_clear(void *data)
{
    Senses *senses = data;
    context_model_unref(senses->model);
    g_free(senses->words);
    g_free(senses->is_silenced);
    buffer_free(senses->device_words);
    buffer_free(senses->device_factors);
    buffer_free(senses->entries);
    buffer_free(senses->chances);
}

void senses_unref(Senses *senses)
{
    if (senses)
        g_atomic_rc_box_release_full(senses, senses_clear);
}

const ContextModel *senses_model(const Senses *senses)
{
    return senses->model;
}

uint32_t senses_word_count(const Senses *senses)
{
    return senses ? senses->word_count - senses->silenced_count : 0;
}

Senses *senses_follow(Task *task, const Senses *senses, const Classes *before, const Classes *after)
{
    if (!senses || !task_ok(task))
        return NULL;
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal); /* from 1 */
    for (uint32_t id = 0; id < after->class_count; id++)
        g_hash_table_insert(numbers, after->names[id], GUINT_TO_POINTER(id + 1));
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof(WordSenses));
    for (uint32_t i = 0; i < senses->word_count; i++) {
        WordSenses word = senses->words[i];
        bool is_whole = !senses->is_silenced[i];
        for (Sense *sense = word.senses; sense < word.senses + sense_count(&word); sense++) {
            const char *name = before->names[sense->class_id];
            sense->class_id = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, name)) - 1;
            is_whole &= sense->class_id != NO_ID;
        }
        if (is_whole)
            g_array_append_val(kept, word);
    }
    return senses_new(task, senses->model, (WordSenses *)kept->data, kept->len, *senses->factors);
}

static int by_symbol(const void *key, const void *word)
{
    uint32_t wanted = *(const uint32_t *)key, symbol = ((const WordSenses *)word)->symbol;
    return (wanted > symbol) - (wanted < symbol);
}

static const WordSenses *find_word(const Senses *senses, uint64_t hash)
{
    uint32_t symbol = context_words_find(senses->model->words, hash);
    return bsearch(&symbol, senses->words, senses->word_count, sizeof(WordSenses), by_symbol);
}

const WordSenses *senses_of(const Senses *senses, uint64_t hash)
{
    const WordSenses *word = senses ? find_word(senses, hash) : NULL;
    return word && !senses->is_silenced[word - senses->words] ? word : NULL;
}

Senses *senses_silencing(Task *task, Senses *senses, const GArray *hashes)
{
    if (!senses)
        return NULL;
    uint32_t count = senses->word_count;
    g_autofree uint8_t *is_silenced = g_new0(uint8_t, count);
    for (guint i = 0; hashes && i < hashes->len; i++) {
        const WordSenses *word = find_word(senses, g_array_index(hashes, uint64_t, i));
        if (word)
            is_silenced[word - senses->words] = true;
    }
    if (memcmp(is_silenced, senses->is_silenced, count * sizeof *is_silenced) == 0)
        return senses_ref(senses);
    return senses_make(task, senses->model, senses->words, count, *senses->factors, is_silenced);
}

void senses_tag(Task *task, const Senses *senses, const Counts *counts, const Passage *passage,
                Buffer *tags)
{
    if (!senses)
        return;
    const ContextModel *model = senses->model;
    g_autoptr(Stream) stream = stream_new(task, model->words, counts, passage);
    if (!stream)
        return;
    uint32_t count = 0;
    g_autoptr(Buffer) places = stream_pick(task, stream, model->words, senses->chances, &count);
    uint32_t capacity = pass_good_capacity(task, &model->network, count);
    g_autoptr(Pass) pass = pass_new(task, &model->network, capacity, 0);
    g_autoptr(Buffer) fits = buffer_new(task, capacity * sizeof(float[CONTEXT_GROUPS]));
    for (uint32_t first = 0; first < count && task_ok(task); first += capacity) {
        uint32_t rows = MIN(capacity, count - first);
        measure_places(task, pass, stream, places, first, rows, senses->device_factors, fits, NULL);
        launch(task, "context/senses.assign", rows, stream->cells, stream->tokens, places, first,
               rows, fits, senses->entries, senses->device_words, tags);
    }
}

void senses_pack(const Senses *senses, Packer *packer)
{
    pack_binary(packer, "entries", senses->words, senses->word_count * sizeof(WordSenses));
    pack_binary(packer, "factors", senses->factors, sizeof senses->factors);
    if (senses->silenced_count > 0)
        pack_binary(packer, "silenced", senses->is_silenced, senses->word_count);
}

/* The kernels index by these without checking. */
static bool is_sound(const WordSenses *word, const Classes *classes)
{
    bool holds = sense_count(word) > 1;
    for (uint32_t i = 0; i < MAX_SENSES; i++) {
        const Sense *sense = &word->senses[i];
        holds &= sense->group < CONTEXT_GROUPS && sense->class_id < classes->class_count &&
                 sense->share >= 0 && sense->share <= 1 &&
                 (i < sense_count(word) ? isfinite(sense->weight) : sense->weight == 0);
    }
    return holds;
}

bool senses_fit(const Senses *senses, const Classes *classes)
{
    for (uint32_t i = 0; senses && i < senses->word_count; i++)
        if (!is_sound(&senses->words[i], classes))
            return false;
    return true;
}

Senses *senses_unpack(Task *task, ContextModel *model, const Classes *classes, const Value *map)
{
    enum { FACTORS = CELL_CASES * CONTEXT_GROUPS };
    size_t size = 0;
    field_bytes(map, "entries", &size);
    size_t count = size / sizeof(WordSenses);
    g_autofree WordSenses *words = field_copy(map, "entries", count * sizeof *words);
    g_autofree float *factors = field_copy(map, "factors", FACTORS * sizeof *factors);
    g_autofree uint8_t *is_silenced = field_copy(map, "silenced", count);
    bool holds = model && classes && !classes->is_partial && count && words && factors &&
                 (is_silenced || !value_field(map, "silenced"));
    for (size_t i = 0; holds && i < count; i++)
        holds = is_sound(&words[i], classes) && words[i].symbol < model->words->count &&
                words[i].symbol > (i ? words[i - 1].symbol : BOUNDARY_SYMBOL);
    for (size_t i = 0; holds && i < FACTORS; i++)
        holds = isfinite(factors[i]) && factors[i] >= 0;
    if (!holds) {
        task_fail(task, ERROR_STORE, "the stored senses are damaged");
        return NULL;
    }
    return senses_make(task, model, words, count, factors, is_silenced);
}
