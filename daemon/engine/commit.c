/* A call's writes to the store. A change commits with the locks in hand, and its host syncs the
 * store before it answers, for many changes at once. A job commits and syncs by itself, while
 * others use the device. */
#include "daemon/engine/call.h"
#include "daemon/engine/grammars.h"

static bool write_commit(Call *call, Store **store, const Commit *commit)
{
    Error *error = &call->task->error;
    if (!*store) {
        *store = store_create(call->named->path, call->model->counts->window, commit, error);
        return *store != NULL;
    }
    bool written = store_commit(*store, commit, error);
    if (written && call->progress)
        sync_or_exit(*store);
    return written;
}

static bool commit_with(Call *call, Commit commit, bool is_final)
{
    g_assert(call_changes(call) && !call->is_final);
    if (!task_finish(call->task))
        return false;
    commit.grammars_kept = call->settings.grammars_kept;
    Receipt receipt = {.id = call->frame.id, .hash = call->frame.hash};
    if (is_final) {
        receipt.result = call_answer(call);
        commit.receipt = receipt.id ? &receipt : NULL;
        commit.piece = call->piece;
    }

    /* The text rules can change until text comes, and then commit with it. */
    const Model *model = call->named->model;
    bool is_empty = model && model->counts->token_count == 0;
    g_autoptr(GBytes) rules = is_empty ? text_rules_pack(model->rules) : NULL;
    const ModelSetting settings[] = {{TEXT_RULES_SETTING, rules}, {0}};
    if (rules && !commit.settings)
        commit.settings = settings;

    Store *store = call->named->store;
    if (call->progress)
        call_leave_device(call);
    bool written = write_commit(call, &store, &commit);
    if (call->progress)
        call_return_to_device(call, "commit");
    call->named->store = store;
    call->is_final = written && is_final;
    call->has_entry |= written && commit.entry;
    return written;
}

bool call_commit(Call *call, Commit commit)
{
    return commit_with(call, commit, true);
}

bool call_commit_alone(Call *call, Store *store, Commit commit)
{
    if (!task_finish(call->task))
        return false;
    Receipt receipt = {call->frame.id, call->frame.hash, call_answer(call)};
    commit.receipt = receipt.id ? &receipt : NULL;
    call->keeps_model = true;
    call_leave_device(call);
    call->is_final = store_commit(store, &commit, &call->task->error);
    if (call->is_final)
        sync_or_exit(store);
    call_return_to_device(call, "commit");
    call->keeps_model = false;
    return call->is_final;
}

bool call_commit_entry(Call *call, EntryKind kind, GBytes *entry, unsigned flags)
{
    return commit_with(call, (Commit){.entry = entry, .entry_kind = kind}, flags & ENTRY_FINAL);
}

static bool commit_with_grammar(Call *call, Commit commit, Grammar *draft, unsigned flags)
{
    Store *store = call->named->store;
    Grammar *current = call->model->grammar;
    g_autoptr(GPtrArray) kept = store ? store_list_grammars(store, &call->task->error) : NULL;
    const KeptGrammar *replaced =
        flags & GRAMMAR_PUSH ? NULL : kept_grammar_find(kept, current->id);
    bool is_same = replaced && grammar_tags_and_parses_alike(draft, current) &&
                   draft->context == current->context;
    if (is_same)
        g_strlcpy(draft->id, current->id, sizeof draft->id);
    else if (*current->id || !*draft->id) /* a grammar file brings its own */
        grammar_give_id(draft);
    if (flags & GRAMMAR_FINAL)
        pack_grammar_id(call->result, "grammar", draft->id);

    /* Only a job that published it knows more of a grammar than its first summary said. */
    g_autoptr(GBytes) summary =
        is_same && current == call->grammar_before
            ? g_bytes_ref(replaced->summary)
            : grammar_summary(draft, call->grammar_before, call->model->counts,
                              call->frame.method->name, call->is_background);
    g_autoptr(GBytes) encoded = grammar_encode(draft);
    char *parent = flags & GRAMMAR_PUSH ? current->id : replaced ? replaced->parent : NULL;
    commit.added = &(KeptGrammar){draft->id, parent, !(flags & GRAMMAR_FINAL), summary};
    commit.grammar = encoded;
    return commit_with(call, commit, flags & GRAMMAR_FINAL);
}

bool call_commit_entry_and_grammar(Call *call, EntryKind kind, GBytes *entry, Grammar *draft)
{
    Commit commit = {.entry = entry, .entry_kind = kind};
    return commit_with_grammar(call, commit, draft, GRAMMAR_FINAL);
}

bool call_commit_grammar(Call *call, Grammar *grammar, unsigned flags)
{
    g_autoptr(Grammar) owned = grammar;
    if (!task_ok(call->task))
        return false;
    /* Until a background job's last round the text counts as unlearned, so that after a restart,
     * or after giving way to a client, the job runs again. */
    if (call->is_background && !(flags & GRAMMAR_FINAL))
        grammar->token_count = call->model->grammar->token_count;
    if (!commit_with_grammar(call, (Commit){0}, grammar, flags))
        return false;
    model_publish(call->model, g_steal_pointer(&owned));
    call_publish(call);
    return true;
}

void call_commit_rest(Call *call)
{
    if (task_ok(call->task) && !call->is_final && call_changes(call) &&
        (call->frame.id || !call->named->store))
        call_commit(call, (Commit){0});
}
