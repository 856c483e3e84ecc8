/* The classes of late words: those that came after the grammar was made.
 *
 * model_tag takes a late word for an unseen one, so that no tag depends on the text that came
 * later. Where one class a word is wanted, a late word has the one that its tokens in the corpus
 * get most often, and the first of those on a tie. These votes follow new text, and do not depend
 * on its order or its batches. */
#include "daemon/learn/derived.h"

typedef struct {
    uint32_t class_id, votes;
} Leader;

typedef struct {
    GHashTable *votes; /* PAIR_KEY(class, late word) -> tokens */
    GArray *leaders;   /* Leader, from the first late word on */
} Ballot;

static void *ballot_new(Task *task G_GNUC_UNUSED, Model *model G_GNUC_UNUSED)
{
    Ballot *ballot = g_new(Ballot, 1);
    *ballot = (Ballot){g_hash_table_new(NULL, NULL), g_array_new(FALSE, TRUE, sizeof(Leader))};
    return ballot;
}

static void ballot_free(void *data)
{
    Ballot *ballot = data;
    g_hash_table_unref(ballot->votes);
    g_array_unref(ballot->leaders);
    g_free(ballot);
}

static void copy_vote(void *key, void *votes, void *table)
{
    g_hash_table_insert(table, key, votes);
}

static void *ballot_copy(Task *task, const void *data)
{
    const Ballot *ballot = data;
    Ballot *copy = ballot_new(task, NULL);
    g_hash_table_foreach(ballot->votes, copy_vote, copy->votes);
    g_array_append_vals(copy->leaders, ballot->leaders->data, ballot->leaders->len);
    return copy;
}

static void vote(Ballot *ballot, uint32_t late_word, uint32_t class_id)
{
    /* GLib hashes a pointer by its low half, so the word goes there. */
    void *key = GSIZE_TO_POINTER(PAIR_KEY(class_id, late_word));
    uint32_t votes = GPOINTER_TO_UINT(g_hash_table_lookup(ballot->votes, key)) + 1;
    g_hash_table_insert(ballot->votes, key, GUINT_TO_POINTER(votes));
    g_array_set_size(ballot->leaders, MAX(ballot->leaders->len, late_word + 1));
    Leader *leader = &g_array_index(ballot->leaders, Leader, late_word);
    if (votes > leader->votes || (votes == leader->votes && class_id < leader->class_id))
        *leader = (Leader){class_id, votes};
}

static uint32_t count_votes(Task *task, Model *model, void *ballot, uint32_t first)
{
    const Corpus *corpus = model->counts->corpus;
    uint32_t count = chart_sentences_that_fit(task, corpus_starts(corpus) + first,
                                              corpus->sentence_count - first);
    g_autoptr(Passage) passage = passage_from_corpus(task, model->counts, first, count);
    if (!passage)
        return 0;
    uint32_t known = model->grammar->classes->word_count, token = 0;
    size_t bytes = passage->token_count * sizeof(uint32_t);
    g_autofree uint32_t *words = buffer_download(task, passage->words, bytes);
    while (token < passage->token_count && words[token] < known)
        token++;
    if (token == passage->token_count)
        return count;

    g_autoptr(Buffer) device_tags = model_tag(task, model, passage);
    g_autofree uint32_t *tags = buffer_download(task, device_tags, bytes);
    for (; token < passage->token_count; token++)
        if (words[token] >= known)
            vote(ballot, words[token] - known, tags[token]);
    return count;
}

static void *extend_classes(Task *task, Model *model)
{
    static const DerivedKind kind = {.is_alike = grammar_tags_alike,
                                     .start = ballot_new,
                                     .follow = count_votes,
                                     .copy = ballot_copy,
                                     .free = ballot_free,
                                     .stage = "tagging"};
    Classes *classes = model->grammar->classes;
    if (classes->is_partial)
        return classes_extend(task, model->counts, classes);
    const Ballot *ballot = model_derive(task, model, &kind);
    if (!ballot)
        return NULL;
    uint32_t known = classes->word_count, word_count = model->counts->vocabulary->word_count;
    g_autofree uint32_t *map = g_new(uint32_t, word_count);
    memcpy(map, classes->word_classes, known * sizeof *map);
    const Leader *leaders = (const Leader *)ballot->leaders->data;
    for (uint32_t late = 0; known + late < word_count; late++) {
        /* A shard brings words without their text, and then only its counts can place them. */
        if (late >= ballot->leaders->len || leaders[late].votes == 0)
            return classes_extend(task, model->counts, classes);
        map[known + late] = leaders[late].class_id;
    }
    return classes_with_map(task, classes, g_steal_pointer(&map), word_count);
}

const Classes *model_classes(Task *task, Model *model)
{
    static const DerivedKind kind = {.is_alike = grammar_tags_alike,
                                     .make = extend_classes,
                                     .free = (GDestroyNotify)classes_unref};
    if (!model_needs_classes(task, model))
        return NULL;
    return model_has_late_words(model) ? model_derive(task, model, &kind) : model->grammar->classes;
}
