/* Classes name words by id, and cover the ids below some number. So the words that stay must keep
 * their order, though the sentence that first brought one may go. An entry at the journal's start
 * lists them in that order, and each kept grammar loses the words that go. */
#include "daemon/engine/forgetting_plan.h"

#include <inttypes.h>

#include "daemon/base/batch_parts.h"
#include "daemon/learn/grammar_words.h"
#include "daemon/store/sources.h"

/* The number of the entry that lists the words. */
enum { BEFORE_ALL = 0 };

/* Tokens that go, by their place in the old corpus. */
typedef struct {
    uint64_t first, count;
} TokenRun;

void forgetting_plan_clear(ForgettingPlan *plan)
{
    g_hash_table_unref(plan->names);
    vocabulary_free(plan->vocabulary);
    g_array_unref(plan->token_runs);
    g_array_unref(plan->edits);
    vocabulary_free(plan->staying);
    g_free(plan->stays);
}

static bool goes(const ForgettingPlan *plan, const char *name)
{
    return name && g_hash_table_contains(plan->names, name);
}

ForgettingPlan forgetting_plan_new(Call *call, const char *const *names, const char *stage)
{
    const Counts *counts = call->model->counts;
    ForgettingPlan plan = {.forgetting = {.names = names, .stage = stage},
                           .call = call,
                           .store = call->named->store,
                           .error = &call->task->error,
                           .names = g_hash_table_new(g_str_hash, g_str_equal),
                           .vocabulary = vocabulary_ref(counts->vocabulary),
                           .token_runs = g_array_new(FALSE, FALSE, sizeof(TokenRun)),
                           .edits = entry_edits_new(),
                           .staying = vocabulary_new(),
                           .stays = g_new0(bool, counts->vocabulary->word_count + 1)};
    for (; *names; names++)
        g_hash_table_insert(plan.names, (char *)*names, GINT_TO_POINTER(false));
    for (guint i = 0; i < counts->corpus->segments->len; i++) {
        const Segment *segment = &g_array_index(counts->corpus->segments, Segment, i);
        if (!segment->source || !goes(&plan, segment->source->name))
            continue;
        TokenRun run = {corpus_starts(counts->corpus)[segment->first_sentence],
                        segment_tokens(counts->corpus, segment)};
        g_array_append_val(plan.token_runs, run);
        plan.sentences += segment->sentence_count;
        plan.tokens += run.count;
    }
    return plan;
}

static void check_source(const SourceRecord *source, void *context)
{
    ForgettingPlan *plan = context;
    void *name = NULL;
    if (!g_hash_table_lookup_extended(plan->names, source->name, &name, NULL))
        return;
    g_hash_table_insert(plan->names, name, GINT_TO_POINTER(true));
    plan->sources++;
    if (source->untraced_pieces > 0)
        error_set(plan->error, ERROR_CONFLICT,
                  "\"%s\" cannot be forgotten exactly: an earlier release stored it, and did not "
                  "record which sentences are its own. Submit the other sources to a new model",
                  source->name);
}

static void check_sources(ForgettingPlan *plan, const char *const *names, bool may_be_absent)
{
    if (plan->store)
        store_visit_sources(plan->store, check_source, plan, plan->error);
    for (; *names && !(may_be_absent && plan->store); names++)
        if (!g_hash_table_lookup(plan->names, *names))
            error_set(plan->error, ERROR_UNKNOWN_NAME,
                      "the model holds no source \"%s\"; `sources` lists those it has", *names);
}

static void check_kinds(ForgettingPlan *plan, const GArray *heads)
{
    for (guint i = 0; i < heads->len; i++) {
        const EntryType *type = entry_type(g_array_index(heads, EntryHead, i).kind);
        if (type && type->bars_forgetting)
            error_set(plan->error, ERROR_CONFLICT,
                      "no source can be taken out of this model exactly, since %s. Submit the text "
                      "that should stay to a new model, and rename it over this one",
                      type->bars_forgetting);
    }
}

static void note_staying(ForgettingPlan *plan, const Batch *batch)
{
    g_autofree uint32_t *form_ids = g_new(uint32_t, batch->form_count + 1);
    vocabulary_add_batch(plan->staying, batch, true, form_ids);
}

static void add_edit(ForgettingPlan *plan, uint64_t number, GBytes *data)
{
    g_array_append_vals(plan->edits, &(EntryEdit){number, ENTRY_BATCH, data}, 1);
}

static void plan_entry(ForgettingPlan *plan, uint64_t number)
{
    g_autoptr(Batch) batch = entry_read_batch(plan->store, number, plan->error);
    if (!batch)
        return;
    g_autoptr(GArray) excerpts = g_array_new(FALSE, FALSE, sizeof(Excerpt));
    for (uint32_t i = 0, first = 0; i < batch->part_count;
         first += batch->parts[i++].sentence_count)
        if (!goes(plan, batch->parts[i].name))
            g_array_append_vals(excerpts, &(Excerpt){first, batch->parts[i]}, 1);
    if (excerpts->len == batch->part_count) {
        note_staying(plan, batch);
        return;
    }
    g_autoptr(Batch) rest = batch_select(batch, (Excerpt *)excerpts->data, excerpts->len);
    note_staying(plan, rest);
    add_edit(plan, number, excerpts->len > 0 ? batch_encode(rest) : NULL);
}

static void plan_stage(ForgettingPlan *plan, const char *stage, uint64_t pieces,
                       uint64_t last_number)
{
    g_autoptr(GPtrArray) entries = store_read_stage(plan->store, stage, plan->error);
    if (entries && entries->len != pieces)
        error_set(plan->error, ERROR_CONFLICT,
                  "only %u of the new text's %" PRIu64 " pieces are there, after a restart of lgd "
                  "or another change to the source",
                  entries->len, pieces);
    for (guint i = 0; entries && i < entries->len && plan->error->code == ERROR_NONE; i++) {
        g_autoptr(Batch) batch = batch_decode(entries->pdata[i], plan->error);
        if (!batch || batch->part_count == 0)
            continue;
        if (!goes(plan, batch->parts[0].name))
            error_set(plan->error, ERROR_USAGE, "the stage holds \"%s\", which `sources` lacks",
                      batch->parts[0].name);
        note_staying(plan, batch);
        add_edit(plan, ++last_number, g_bytes_ref(entries->pdata[i]));
    }
}

/* The list is a batch without sentences, with one spelling of each word. */
static void plan_word_order(ForgettingPlan *plan)
{
    const Vocabulary *old = plan->vocabulary;
    g_autofree BatchForm *forms = g_new0(BatchForm, old->word_count + 1);
    Batch list = {.forms = forms, .sentence_starts = (uint32_t[]){0}};
    for (uint32_t word = 0; word < old->word_count; word++) {
        uint32_t id = vocabulary_find(plan->staying, old->words[word].spelling);
        plan->stays[word] = id != NO_ID;
        if (id != NO_ID)
            forms[list.form_count++] =
                (BatchForm){.spelling = vocabulary_usual_spelling(plan->staying, id),
                            .folded = old->words[word].spelling};
    }
    plan->words = old->word_count - list.form_count;
    EntryEdit edit = {BEFORE_ALL, ENTRY_WORDS, list.form_count ? batch_encode(&list) : NULL};
    g_array_prepend_val(plan->edits, edit);
}

void forgetting_plan_make(ForgettingPlan *plan, uint64_t staged_pieces)
{
    const char *stage = plan->forgetting.stage;
    check_sources(plan, plan->forgetting.names, stage != NULL);
    g_autoptr(GArray) heads =
        plan->error->code == ERROR_NONE ? store_list_entries(plan->store, plan->error) : NULL;
    if (!heads)
        return;
    check_kinds(plan, heads);
    uint64_t number = 0;
    for (guint i = 0; i < heads->len && plan->error->code == ERROR_NONE; i++) {
        number = g_array_index(heads, EntryHead, i).number;
        if (plan->call->cancelled)
            error_set(plan->error, ERROR_CANCELLED, "the job was cancelled");
        else if (g_array_index(heads, EntryHead, i).kind == ENTRY_BATCH)
            plan_entry(plan, number);
    }
    if (stage)
        plan_stage(plan, stage, staged_pieces, number);
    plan_word_order(plan);
}

static uint64_t tokens_staying(uint64_t tokens, const void *context)
{
    const GArray *runs = ((const ForgettingPlan *)context)->token_runs;
    uint64_t staying = tokens;
    for (guint i = 0; i < runs->len; i++) {
        TokenRun run = g_array_index(runs, TokenRun, i);
        staying -= MIN(run.count, tokens - MIN(run.first, tokens));
    }
    return staying;
}

static GBytes *revise_grammar(GBytes *stored, void *context)
{
    const ForgettingPlan *plan = context;
    WordRemoval removal = {plan->stays, plan->vocabulary->word_count, tokens_staying, plan,
                           plan->staying};
    return grammar_without_words(stored, &removal);
}

/* Jobs' results hold words only in lists, as the members of a proposed class are. */
static bool has_listed_string(const Value *value, bool is_in_list)
{
    bool found = is_in_list && value_string(value);
    for (size_t i = 0; !found && i < value_length(value); i++)
        found = has_listed_string(value_item(value, i), true);
    for (uint32_t i = 0; !found && value->type == MSGPACK_OBJECT_MAP && i < value->via.map.size;
         i++)
        found = has_listed_string(&value->via.map.ptr[i].val, is_in_list);
    return found;
}

static bool quotes_text(GBytes *stored, void *context G_GNUC_UNUSED)
{
    g_autoptr(Message) result = message_decode(stored, g_bytes_get_size(stored), &(Error){0});
    return result && has_listed_string(message_root(result), false);
}

Commit forgetting_plan_commit(ForgettingPlan *plan)
{
    plan->forgetting.revise_grammar = revise_grammar;
    plan->forgetting.quotes_text = quotes_text;
    plan->forgetting.context = plan;
    return (Commit){.edits = plan->edits, .forgetting = &plan->forgetting};
}
