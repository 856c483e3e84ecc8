#include "daemon/engine/grammars.h"

#include <string.h>

#include "daemon/engine/replay.h"

Grammar *named_model_kept(Task *task, NamedModel *named, const Model *model, const char *id)
{
    if (strcmp(id, NO_GRAMMAR) == 0)
        return grammar_new();
    if (*id && strcmp(id, model->grammar->id) == 0)
        return grammar_ref(model->grammar);
    g_autoptr(GBytes) stored =
        named->store && *id ? store_read_grammar(named->store, id, &task->error) : NULL;
    if (stored)
        return replay_grammar(task, model, id, stored);
    task_fail(task, ERROR_UNKNOWN_NAME,
              "the model \"%s\" keeps no grammar \"%s\": `grammars` lists those that it does",
              named->name, id);
    return NULL;
}

Grammar *named_model_pin(Task *task, NamedModel *named, const Model *model, const char *id)
{
    PinnedGrammar *place = named->pinned;
    for (PinnedGrammar *pin = named->pinned; pin < named->pinned + MOST_PINNED; pin++) {
        /* In another lineage, words may have other ids. */
        if (pin->grammar && pin->lineage == model->counts->lineage &&
            strcmp(*pin->grammar->id ? pin->grammar->id : NO_GRAMMAR, id) == 0) {
            pin->used_at = g_get_monotonic_time();
            return grammar_ref(pin->grammar);
        }
        place = pin->used_at < place->used_at ? pin : place;
    }
    Grammar *grammar = named_model_kept(task, named, model, id);
    if (!grammar || !named->store)
        return grammar;
    grammar_unref(place->grammar);
    *place = (PinnedGrammar){grammar_ref(grammar), model->counts->lineage, g_get_monotonic_time()};
    return grammar;
}

/* Random, so that a model that is swapped in under the same name repeats none. The letter keeps a
 * spreadsheet from reading it as a number. */
void grammar_give_id(Grammar *draft)
{
    g_snprintf(draft->id, sizeof draft->id, "%c%03x%08x", 'a' + g_random_int_range(0, 6),
               g_random_int() & 0xfff, g_random_int());
}

void pack_grammar_id(Packer *packer, const char *key, const char *id)
{
    pack_string(packer, key, id && *id ? id : NULL);
}

static const char *class_name(const Classes *classes, uint32_t word)
{
    uint32_t class_id = commonest_class(classes, word);
    return class_id == NO_ID ? NULL : classes->names[class_id];
}

static void pack_changes(Packer *packer, const Classes *before, const Classes *after,
                         const Vocabulary *vocabulary)
{
    uint32_t old_words = before ? before->word_count : 0, words = after ? after->word_count : 0;
    uint64_t words_changed = 0, tokens_changed = 0;
    for (uint32_t word = 0; word < MIN(MIN(old_words, words), vocabulary->word_count); word++) {
        if (g_strcmp0(class_name(before, word), class_name(after, word)) == 0)
            continue;
        words_changed++;
        tokens_changed += vocabulary->words[word].count;
    }
    pack_uint(packer, "new_words", words - MIN(old_words, words));
    pack_uint(packer, "words_changed", words_changed);
    pack_uint(packer, "tokens_changed", tokens_changed);
}

/* It holds no word of the text, so forgetting a source need not rewrite it. */
GBytes *grammar_summary(const Grammar *grammar, const Grammar *before, const Counts *counts,
                        const char *method, bool is_background)
{
    g_autoptr(Packer) packer = packer_new();
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *time = g_date_time_format(now, "%FT%TZ");
    pack_string(packer, "made_at", time);
    pack_string(packer, "made_by", method);
    pack_bool(packer, "background", is_background);
    if (grammar->settings)
        pack_encoded(packer, "settings", grammar->settings);
    pack_uint(packer, "rounds", grammar->rounds->len);
    pack_uint(packer, "tokens", grammar->token_count);
    pack_uint(packer, "classes", grammar->classes ? grammar->classes->class_count : 0);
    pack_changes(packer, before->classes, grammar->classes, counts->vocabulary);
    return packer_finish(packer);
}
