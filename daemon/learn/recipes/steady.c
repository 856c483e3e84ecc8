/* Steering bounds how many tokens' words move to another class, but senses that are found anew
 * rename tokens too. So a round's result is measured: a sample is tagged by it and by the standing
 * grammar. While too many tokens differ, the words with the most of them get back the class and the
 * senses that they had. Their changes wait for a later step. */
#include "daemon/learn/recipes/steady.h"

#include <string.h>

#include "daemon/learn/context/training.h"

/* About 100,000 tokens of prose. */
enum { MEASURED_SENTENCES = 5000 };

struct Steadier {
    Model *standing;
    Passage *sample;
    uint32_t *words, *tags; /* of the sample's tokens, by the standing grammar */
    uint32_t allowance;     /* in those tokens */
};

static uint32_t *download_tokens(Task *task, const Passage *sample, const Buffer *values)
{
    return buffer_download(task, values, sample->token_count * sizeof(uint32_t));
}

Steadier *steadier_new(Task *task, const Model *standing, double allowance)
{
    g_autoptr(Passage) sample = passage_sample(task, standing->counts, MEASURED_SENTENCES);
    if (!sample || sample->token_count == 0)
        return NULL;
    Steadier *steadier = g_new0(Steadier, 1);
    steadier->standing = model_snapshot(standing, NULL, false);
    g_autoptr(Buffer) tags = model_tag(task, steadier->standing, sample);
    steadier->tags = download_tokens(task, sample, tags);
    steadier->words = download_tokens(task, sample, sample->words);
    steadier->allowance = (uint32_t)(allowance * sample->token_count);
    steadier->sample = g_steal_pointer(&sample);
    return steadier;
}

void steadier_free(Steadier *steadier)
{
    if (!steadier)
        return;
    model_free(steadier->standing);
    passage_free(steadier->sample);
    g_free(steadier->words);
    g_free(steadier->tags);
    g_free(steadier);
}

/* The taking back of one round's changes. */
typedef struct {
    Task *task;
    const Steadier *steadier;
    const Vocabulary *vocabulary;
    uint32_t *heirs;   /* for each standing class: the round's of that name, or NO_ID */
    uint32_t *renamed; /* for each word: its tokens in the sample that have another name */
    bool *is_restored; /* for each word */
} Reversal;

/* Returns by how many tokens the allowance is passed. */
static int64_t measure(const Reversal *reversal, const Classes *classes, const Senses *senses)
{
    Task *task = reversal->task;
    const Steadier *steadier = reversal->steadier;
    const Counts *counts = steadier->standing->counts;
    g_autoptr(Buffer) device_tags = classes_tag(task, counts, classes, steadier->sample);
    senses_tag(task, senses, counts, steadier->sample, device_tags);
    g_autofree uint32_t *tags = download_tokens(task, steadier->sample, device_tags);
    memset(reversal->renamed, 0, classes->word_count * sizeof *reversal->renamed);
    int64_t excess = -(int64_t)steadier->allowance;
    for (uint32_t token = 0; token < steadier->sample->token_count && task_ok(task); token++) {
        bool is_renamed = tags[token] != reversal->heirs[steadier->tags[token]];
        reversal->renamed[steadier->words[token]] += is_renamed;
        excess += is_renamed;
    }
    return excess;
}

/* The word's standing senses, in the round's classes. It has none if one of them has no heir. */
static WordSenses former_senses(const Reversal *reversal, uint32_t word)
{
    WordSenses all = word_senses(reversal->steadier->standing->grammar, reversal->vocabulary, word);
    for (Sense *sense = all.senses; sense < all.senses + sense_count(&all); sense++)
        if ((sense->class_id = reversal->heirs[sense->class_id]) == NO_ID)
            return only_sense(NO_ID);
    return all;
}

static int most_renamed_first(const void *one, const void *other, void *context)
{
    const Reversal *reversal = context;
    uint32_t first = *(const uint32_t *)one, second = *(const uint32_t *)other;
    if (reversal->renamed[first] != reversal->renamed[second])
        return reversal->renamed[first] < reversal->renamed[second] ? 1 : -1;
    const Word *words = reversal->vocabulary->words;
    return strcmp(words[first].spelling, words[second].spelling);
}

/* Restores words until they make up the excess; a class's last word stays. Returns the map, or NULL
 * if no word could be restored. */
static uint32_t *restore_words(Reversal *reversal, const Classes *classes, int64_t excess)
{
    g_autofree uint32_t *map = g_memdup2(classes->word_classes, classes->word_count * sizeof *map);
    g_autofree uint32_t *sizes = g_new0(uint32_t, classes->class_count);
    g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t word = 0; word < classes->word_count; word++) {
        sizes[map[word]]++;
        if (reversal->renamed[word] > 0 && !reversal->is_restored[word])
            g_array_append_val(words, word);
    }
    g_array_sort_with_data(words, most_renamed_first, reversal);
    int64_t regained = 0;
    for (guint i = 0; i < words->len && regained < excess; i++) {
        uint32_t word = g_array_index(words, uint32_t, i);
        uint32_t home = former_senses(reversal, word).senses[0].class_id;
        if (home == NO_ID || (home != map[word] && sizes[map[word]] == 1))
            continue;
        sizes[map[word]]--;
        sizes[home]++;
        map[word] = home;
        reversal->is_restored[word] = true;
        regained += reversal->renamed[word];
    }
    return regained > 0 ? g_steal_pointer(&map) : NULL;
}

/* The round's senses, in which the restored words have their former ones. */
static Senses *restore_senses(const Reversal *reversal, const Classes *classes,
                              const Senses *senses)
{
    const ContextWords *known = senses_model(senses)->words;
    g_autofree uint32_t *groups = context_groups(classes);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(WordSenses));
    for (uint32_t symbol = BOUNDARY_SYMBOL + 1; symbol < known->count; symbol++) {
        uint32_t word = vocabulary_find(reversal->vocabulary, known->list[symbol].folded);
        const WordSenses *found = senses_of(senses, known->hashes[symbol]);
        WordSenses entry = found ? *found : only_sense(NO_ID);
        if (reversal->is_restored[word])
            entry = former_senses(reversal, word);
        entry.symbol = symbol;
        for (Sense *sense = entry.senses; sense < entry.senses + sense_count(&entry); sense++)
            sense->group = groups[sense->class_id];
        if (sense_count(&entry) > 1)
            g_array_append_val(entries, entry);
    }
    return senses_with_words(reversal->task, senses, (WordSenses *)entries->data, entries->len);
}

void steadier_hold_back(Task *task, const Steadier *steadier, Classes **classes, Senses **senses)
{
    if (!steadier || !task_ok(task))
        return;
    const Classes *standing = steadier->standing->grammar->classes;
    uint32_t word_count = (*classes)->word_count;
    g_autofree uint32_t *heirs = g_new(uint32_t, standing->class_count);
    g_autofree uint32_t *renamed = g_new(uint32_t, word_count);
    g_autofree bool *is_restored = g_new0(bool, word_count);
    for (uint32_t id = 0; id < standing->class_count; id++)
        heirs[id] = classes_find(*classes, standing->names[id]);
    Reversal reversal = {task,  steadier, steadier->standing->counts->vocabulary,
                         heirs, renamed,  is_restored};
    /* The network has changed, so a word's former senses need not give all its former tags. */
    while (task_ok(task)) {
        uint32_t *map = restore_words(&reversal, *classes, measure(&reversal, *classes, *senses));
        if (!map)
            return;
        g_autoptr(Classes) classes_before = *classes;
        g_autoptr(Senses) senses_before = *senses;
        *classes = classes_with_map(task, classes_before, map, word_count);
        *senses = senses_before ? restore_senses(&reversal, classes_before, senses_before) : NULL;
    }
}
