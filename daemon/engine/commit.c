/* A call's writes to the store. A change commits with the locks in hand, and its host syncs the
 * store before it answers, for many changes at once. A job commits and syncs by itself, while
 * others use the device. */
#include "daemon/engine/call.h"
#include "daemon/engine/replay.h"

static bool write_commit(Call *call, Store **store, const Commit *commit)
{
    Error *error = &call->task->error;
    const char *path = call->named->path;
    bool is_new = !*store;
    if (is_new)
        *store = store_create(path, call->model->counts->window, error);
    if (*store && store_commit(*store, commit, error)) {
        if (call->progress)
            sync_or_exit(*store);
        return true;
    }
    if (is_new && *store) {
        store_remove(*store, path, error);
        g_clear_pointer(store, store_unref);
    }
    return false;
}

static bool commit_with(Call *call, Commit commit, bool is_final)
{
    g_assert(call_changes(call) && !call->is_final);
    if (!task_finish(call->task))
        return false;
    Receipt receipt = {.id = call->frame.id, .hash = call->frame.hash};
    if (is_final) {
        receipt.result = call_answer(call);
        commit.receipt = receipt.id ? &receipt : NULL;
        commit.piece = call->piece;
    }

    Store *store = call->named->store;
    call_leave_device(call);
    bool written = write_commit(call, &store, &commit);
    call_return_to_device(call, "commit");
    call->named->store = store;
    call->is_final = written && is_final;
    call->has_entry |= written && commit.entry;
    return written;
}

bool call_commit_entry(Call *call, EntryKind kind, GBytes *entry, unsigned flags)
{
    return commit_with(call, (Commit){.entry = entry, .entry_kind = kind}, flags & ENTRY_FINAL);
}

bool call_commit_entry_and_grammar(Call *call, EntryKind kind, GBytes *entry,
                                   const Grammar *grammar)
{
    g_autoptr(GBytes) encoded = grammar_encode(grammar);
    Commit commit = {
        .entry = entry, .entry_kind = kind, .stack = STACK_REPLACE, .grammar = encoded};
    return commit_with(call, commit, true);
}

bool call_commit_grammar(Call *call, Grammar *grammar, unsigned flags)
{
    g_autoptr(Grammar) owned = grammar;
    if (!task_ok(call->task))
        return false;
    /* Until a background job's last round the text counts as unlearned, so that after a restart,
     * or after giving way to a client, the job runs again. */
    if (call->is_background)
        grammar->token_count = flags & GRAMMAR_FINAL ? call->model->counts->token_count
                                                     : call->model->grammar->token_count;
    g_autoptr(GBytes) encoded = grammar_encode(grammar);
    Commit commit = {.stack = flags & GRAMMAR_PUSH ? STACK_PUSH : STACK_REPLACE,
                     .grammar = encoded};
    if (!commit_with(call, commit, flags & GRAMMAR_FINAL))
        return false;
    model_publish(call->model, g_steal_pointer(&owned));
    named_model_publish(call->named);
    return true;
}

bool call_undo_grammar(Call *call)
{
    Store *store = call->named->store;
    g_assert(!call->progress && !call->undone);
    g_autoptr(GBytes) stored = store ? store_read_grammar(store, 1, &call->task->error) : NULL;
    if (!stored)
        return task_fail(call->task, ERROR_NOT_READY, "there is nothing to undo");
    Grammar *grammar = replay_grammar(call->task, call->model, stored);
    if (!grammar)
        return false;
    call->undone = grammar_copy(call->model->grammar);
    model_publish(call->model, grammar);
    return true;
}

void call_commit_rest(Call *call)
{
    bool has_more = call->frame.id || call->undone || !call->named->store;
    if (task_ok(call->task) && !call->is_final && call_changes(call) && has_more)
        commit_with(call, (Commit){.stack = call->undone ? STACK_POP : STACK_KEEP}, true);
    if (call->undone && !call->is_final)
        model_publish(call->model, g_steal_pointer(&call->undone));
    g_clear_pointer(&call->undone, grammar_free);
}
