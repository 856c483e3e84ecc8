/* The handlers of `merge` and `import`. A shard commits in one piece with the grammar that it
 * changes. */
#include <string.h>

#include "daemon/learn/shards/merge.h"
#include "daemon/learn/shards/merged_sections.h"
#include "daemon/methods/backup.h"
#include "daemon/methods/common.h"
#include "daemon/methods/pruning.h"
#include "proto/wire/counted.h"

static bool freezes(const Call *call, const Shard *shard)
{
    return field_bool(call->params, "frozen") || shard->kind == SHARD_OF_GRAMMAR;
}

static EntryKind entry_kind(const Call *call, const Shard *shard)
{
    return freezes(call, shard) ? ENTRY_FROZEN_SHARD : ENTRY_SHARD;
}

static void add_counts(Call *call, GBytes *bytes, Shard *shard)
{
    g_autoptr(Merge) merge =
        merge_reserve(call->task, call->model, shard, field_bool(call->params, "frozen"));
    call_reserve(call, merge_increase(shard));
    if (call_commit_entry(call, entry_kind(call, shard), bytes, ENTRY_FINAL))
        merge_apply(call->task, call->model, merge);
}

/* Only the merged counts can tell whether the shard's grammar is sound, so both are built beside
 * the empty model. */
static void adopt_counts_and_grammar(Call *call, GBytes *bytes, Shard *shard)
{
    Task *task = call->task;
    g_autoptr(Model) built = model_new(task, shard->window);
    if (!built)
        return;
    merge_counts(task, built, shard, freezes(call, shard));
    g_autoptr(Grammar) grammar =
        task_ok(task) ? grammar_decode(task, built->counts, shard->grammar) : NULL;
    if (task->error.code == ERROR_STORE) {
        task->error.code = ERROR_BAD_INPUT;
        error_prefix(&task->error, "the file is malformed");
    }
    if (grammar)
        memcpy(grammar->id, shard->grammar_id, sizeof(GrammarId));
    if (!grammar || !call_commit_entry_and_grammar(call, entry_kind(call, shard), bytes, grammar))
        return;
    Counts *empty = call->model->counts;
    call->model->counts = built->counts;
    built->counts = empty;
    call->model->account = built->account;
    model_changed(call->model);
    model_publish(call->model, g_steal_pointer(&grammar));
}

/* Counting before the commit shows that the sections fit the budget. */
static void add_sections(Call *call, GBytes *bytes, Shard **shard)
{
    Model *model = call->model;
    g_autoptr(SectionPool) sections = count_with_section_shard(call->task, model, *shard);
    if (!sections)
        return;
    g_autoptr(Grammar) grammar = grammar_copy(model->grammar);
    grammar->section_count = sections->count;
    if (!call_commit_entry_and_grammar(call, ENTRY_SHARD, bytes, grammar))
        return;
    model_keep_section_shard(model, g_steal_pointer(shard));
    model_publish(model, g_steal_pointer(&grammar));
}

static void describe(Call *call, const Shard *shard, bool is_merged)
{
    pack_string(call->result, "kind", shard->kind == SHARD_OF_COUNTS ? "counts" : "sections");
    pack_uint(call->result, "sentences", shard->sentence_count);
    pack_uint(call->result, "tokens", shard->token_count);
    pack_bool(call->result, "merged", is_merged);
    g_autofree char *note = g_strdup_printf("the shard lacks %s, pruned where it was made",
                                            counted(shard->pruned_pairs, "rare pair"));
    call_note(call, is_merged && shard->pruned_pairs > 0 ? note : NULL);
}

static Shard *read_upload(Call *call, bool is_grammar, GBytes **bytes)
{
    call_leave_device(call);
    *bytes = take_upload(call);
    if (*bytes && is_grammar_file(*bytes) != is_grammar)
        task_fail(call->task, ERROR_BAD_INPUT, "%s",
                  is_grammar ? "not a grammar file: `lgctl export grammar` writes them"
                             : "not a shard but a grammar file: `lgctl import` reads it");
    Shard *shard = task_ok(call->task) ? shard_read(*bytes, &call->task->error) : NULL;
    call_return_to_device(call, "read");
    return shard;
}

static void add_shard(Call *call, GBytes *bytes, Shard **shard)
{
    g_autoptr(HeldTextRules) before = text_rules_ref(call->model->rules);
    model_set_rules(call->model, (*shard)->rules);
    if ((*shard)->kind == SHARD_OF_SECTIONS)
        add_sections(call, bytes, shard);
    else if ((*shard)->grammar && call->model->counts->token_count == 0)
        adopt_counts_and_grammar(call, bytes, *shard);
    else
        add_counts(call, bytes, *shard);
    if (!call->is_final)
        model_set_rules(call->model, before);
}

static void handle_merge(Call *call)
{
    const Value *params = call->params;
    g_autoptr(GBytes) bytes = NULL;
    g_autoptr(Shard) shard = read_upload(call, false, &bytes);
    if (!shard)
        return;

    bool again = field_bool(params, "again");
    bool is_done = field_bool(params, "resume") && !again && merge_is_done(call->model, shard);
    describe(call, shard, !is_done);
    if (is_done)
        return;
    merge_check(call->task, call->model, shard, field_bool(params, "frozen"), again);
    if (task_step(call->task, "merge", 0, 1))
        add_shard(call, bytes, &shard);
}

static void handle_import(Call *call)
{
    g_autoptr(GBytes) bytes = NULL;
    g_autoptr(Shard) shard = read_upload(call, true, &bytes);
    if (call->model->counts->token_count > 0)
        task_fail(call->task, ERROR_CONFLICT,
                  "the model \"%s\" is not empty: import into a new one, which `rename` can then "
                  "put in its place",
                  call->named->name);
    if (!shard || !task_ok(call->task))
        return;
    pack_string(call->result, "model", call->named->name);
    pack_uint(call->result, "words", shard->word_count);
    add_shard(call, bytes, &shard);
}

const Handler shard_handlers[] = {
    {"merge", handle_merge, LANE_JOB, 0},
    {"import", handle_import, LANE_JOB, HANDLER_GRAMMAR_ALONE},
    {0},
};
