/* Nothing is subtracted. The journal is edited and the model built again from it, so the result is
 * by construction the model that never had the text, and the one that a restart would load.
 *
 * The edits are planned on the host, and the new model is built before anything is committed, so a
 * failure or a kill leaves the old model whole. It is built beside the old one, which answers
 * queries meanwhile, or in its place if the budget has no room for both.
 *
 * Classes name words by id, and cover the ids below some number. So the words that stay must keep
 * their order, though the sentence that first brought one may go. An entry at the journal's start
 * lists them in that order, and each kept grammar loses the words that go. */
#include "daemon/engine/forgetting.h"

#include <inttypes.h>

#include "daemon/base/batch_parts.h"
#include "daemon/base/log.h"
#include "daemon/engine/replay.h"
#include "daemon/learn/grammar_words.h"
#include "daemon/store/sources.h"

/* The number of the entry that lists the words. */
enum { BEFORE_ALL = 0 };

typedef struct {
    Call *call;
    Store *store;
    Error *error;
    GHashTable *names;

    /* The model's, as they were. They are read only, and on the host. */
    Vocabulary *vocabulary;
    GArray *token_runs; /* TokenRun */

    GArray *edits;       /* EntryEdit, by number */
    Vocabulary *staying; /* of the text that stays or comes */
    bool *stays;         /* by old word id */
    uint64_t sources, sentences, tokens, words;
} Plan;

/* Tokens that go, by their place in the old corpus. */
typedef struct {
    uint64_t first, count;
} TokenRun;

static void plan_clear(Plan *plan)
{
    g_hash_table_unref(plan->names);
    vocabulary_free(plan->vocabulary);
    g_array_unref(plan->token_runs);
    g_array_unref(plan->edits);
    vocabulary_free(plan->staying);
    g_free(plan->stays);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)

static bool goes(const Plan *plan, const char *name)
{
    return name && g_hash_table_contains(plan->names, name);
}

static Plan plan_new(Call *call, const char *const *names)
{
    const Counts *counts = call->model->counts;
    Plan plan = {.call = call,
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
    Plan *plan = context;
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

static void check_sources(Plan *plan, const char *const *names, bool may_be_absent)
{
    if (plan->store)
        store_visit_sources(plan->store, check_source, plan, plan->error);
    for (; *names && !(may_be_absent && plan->store); names++)
        if (!g_hash_table_lookup(plan->names, *names))
            error_set(plan->error, ERROR_UNKNOWN_NAME,
                      "the model holds no source \"%s\"; `sources` lists those it has", *names);
}

static void check_kinds(Plan *plan, const GArray *heads)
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

static void note_staying(Plan *plan, const Batch *batch)
{
    g_autofree uint32_t *form_ids = g_new(uint32_t, batch->form_count + 1);
    vocabulary_add_batch(plan->staying, batch, true, form_ids);
}

static void add_edit(Plan *plan, uint64_t number, GBytes *data)
{
    g_array_append_vals(plan->edits, &(EntryEdit){number, ENTRY_BATCH, data}, 1);
}

static void plan_entry(Plan *plan, uint64_t number)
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

static void plan_stage(Plan *plan, const char *stage, uint64_t pieces, uint64_t last_number)
{
    g_autoptr(GPtrArray) entries = store_read_stage(plan->store, stage, plan->error);
    if (entries && entries->len != pieces)
        error_set(plan->error, ERROR_CONFLICT,
                  "only %u of the new text's %" PRIu64 " pieces are there, after a restart of lgd "
                  "or another change to the source",
                  entries->len, pieces);
    for (guint i = 0; plan->error->code == ERROR_NONE && i < entries->len; i++) {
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
static void plan_word_order(Plan *plan)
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

static void make_plan(Plan *plan, const char *stage, uint64_t staged_pieces)
{
    g_autoptr(GArray) heads = store_list_entries(plan->store, plan->error);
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
    const GArray *runs = ((const Plan *)context)->token_runs;
    uint64_t staying = tokens;
    for (guint i = 0; i < runs->len; i++) {
        TokenRun run = g_array_index(runs, TokenRun, i);
        staying -= MIN(run.count, tokens - MIN(run.first, tokens));
    }
    return staying;
}

static GBytes *revise_grammar(GBytes *stored, void *context)
{
    const Plan *plan = context;
    WordRemoval removal = {plan->stays, plan->vocabulary->word_count, tokens_staying, plan};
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

/* Nobody may see the model while it is missing, so this takes no step. */
static Model *build_in_place(Call *call, const Commit *commit, Error *error)
{
    Task alone = {.device = call->task->device};
    g_clear_pointer(&call->named->model, model_free);
    g_clear_pointer(&call->grammar_before, grammar_unref);
    call->model = NULL;
    Model *model = replay_finish(&alone, replay_start_after(call->named->store, commit));
    *error = alone.error;
    return model;
}

static Model *build(Call *call, const Commit *commit)
{
    Model *model = replay_finish(call->task, replay_start_after(call->named->store, commit));
    return call->task->error.code == ERROR_MEMORY ? build_in_place(call, commit, &call->task->error)
                                                  : model;
}

static void bring_back(Call *call)
{
    Error error = {0};
    call->named->model = call->model = build_in_place(call, &(Commit){0}, &error);
    if (call->model)
        return;
    error_prefix(&error, "the model \"%s\" needs a restart of lgd", call->named->name);
    named_model_unload(call->named, &error);
}

static void pack_result(const Plan *plan, const Model *model)
{
    Call *call = plan->call;
    g_autofree char *digest = g_strdup_printf("%016" PRIx64, model->counts->digest);
    pack_uint(call->result, "sources", plan->sources);
    pack_uint(call->result, "sentences", plan->sentences);
    pack_uint(call->result, "tokens", plan->tokens);
    pack_uint(call->result, "words", plan->words);
    pack_string(call->result, "digest", digest);
    g_autoptr(GPtrArray) grammars = store_list_grammars(plan->store, plan->error);
    if (grammars && grammars->len > 0)
        call_note(call, "the kept grammars hold no sentence of the old text, but what they learned "
                        "from it stays, as do words in names, moves and taught sentences; `learn "
                        "--fresh` learns without it");
    call_note(call, "backups, copies and exports that were made earlier still hold the old text");
}

static void scrub(Call *call)
{
    Error error = {0};
    Store *store = call->named->store;
    call_leave_device(call);
    bool is_scrubbed = store_scrub(store, &error);
    call_return_to_device(call, "scrub");
    if (is_scrubbed)
        return;
    g_clear_pointer(&call->answer, g_bytes_unref);
    call->is_final = false;
    task_fail(call->task, error.code,
              "the text is out of the counts, but may stay in the file until lgd is restarted: %s",
              error.message);
}

void call_forget(Call *call, const char *const *names, const char *stage, uint64_t staged_pieces)
{
    g_auto(Plan) plan = plan_new(call, names);
    call_leave_device(call);
    check_sources(&plan, names, stage != NULL);
    if (task_ok(call->task))
        make_plan(&plan, stage, staged_pieces);
    call_return_to_device(call, "plan");
    if (!task_ok(call->task))
        return;

    Forgetting forgetting = {names, stage, revise_grammar, quotes_text, &plan};
    Commit commit = {.edits = plan.edits, .forgetting = &forgetting};
    g_autoptr(Model) built = build(call, &commit);
    if (built)
        pack_result(&plan, built);
    if (!built || !call_commit_alone(call, plan.store, commit)) {
        g_clear_pointer(&built, model_free);
        if (!call->named->model)
            bring_back(call);
        return;
    }
    call->model = built;
    named_model_put(call->named, g_steal_pointer(&built), store_ref(plan.store));
    log_line(LEVEL_INFO, "took %" PRIu64 " tokens out of the model %s", plan.tokens,
             call->named->name);
    scrub(call);
}
