/* A handler's writes to the store. A change commits with the turn in hand, and its sync follows in
 * a group (journal.c). A job commits and syncs while queries use the device. */

#include "daemon/engine/replay.h"
#include "daemon/server/jobs.h"
#include "daemon/server/journal.h"

static void complete_result(Request *request)
{
    g_autoptr(GBytes) result = packer_finish(request->call.result);
    packer_free(request->call.result);
    request->call.result = packer_new();
    request->result = request->job ? job_add_timings(request->job, result) : g_bytes_ref(result);
}

static bool write_commit(Request *request, Store **store, const Commit *commit)
{
    Error *error = &request->task.error;
    const Slot *slot = request->slot;
    bool is_new = !*store;
    if (is_new)
        *store = store_create(slot->path, request->call.model->counts->window, error);
    if (*store && store_commit(*store, commit, error)) {
        if (request->job)
            journal_sync(*store);
        return true;
    }
    if (is_new && *store) {
        store_remove(*store, slot->path, error);
        g_clear_pointer(store, store_unref);
    }
    return false;
}

static bool commit_with(Request *request, Commit commit, bool is_final)
{
    g_assert(request_changes(request) && !request->is_final);
    if (!task_finish(&request->task))
        return false;
    Receipt receipt = {.id = request->frame.id, .hash = request->frame.hash};
    if (is_final) {
        complete_result(request);
        receipt.result = request->result;
        commit.receipt = receipt.id ? &receipt : NULL;
        commit.piece = request->call.piece;
    }

    Store *store = request->slot->store;
    if (request->job)
        job_leave_device(request->job);
    bool written = write_commit(request, &store, &commit);
    if (request->job)
        job_resume(request->job, "commit");
    request->slot->store = store;
    request->is_final = written && is_final;
    request->has_entry |= written && commit.entry;
    return written;
}

bool call_commit_entry(Call *call, EntryKind kind, GBytes *entry, unsigned flags)
{
    Commit commit = {.entry = entry, .entry_kind = kind};
    return commit_with((Request *)call, commit, flags & ENTRY_FINAL);
}

bool call_commit_entry_and_grammar(Call *call, EntryKind kind, GBytes *entry,
                                   const Grammar *grammar)
{
    g_autoptr(GBytes) encoded = grammar_encode(grammar);
    Commit commit = {
        .entry = entry, .entry_kind = kind, .stack = STACK_REPLACE, .grammar = encoded};
    return commit_with((Request *)call, commit, true);
}

bool call_commit_grammar(Call *call, Grammar *grammar, unsigned flags)
{
    Request *request = (Request *)call;
    g_autoptr(Grammar) owned = grammar;
    if (!task_ok(call->task))
        return false;
    /* Until a background job's last round the text counts as unlearned, so that after a restart,
     * or after giving way to a client, the job runs again. */
    if (request->job && request->job->is_background)
        grammar->token_count = flags & GRAMMAR_FINAL ? call->model->counts->token_count
                                                     : call->model->grammar->token_count;

    g_autoptr(GBytes) encoded = grammar_encode(grammar);
    Commit commit = {.stack = flags & GRAMMAR_PUSH ? STACK_PUSH : STACK_REPLACE,
                     .grammar = encoded};
    if (!commit_with(request, commit, flags & GRAMMAR_FINAL))
        return false;
    model_publish(call->model, g_steal_pointer(&owned));
    slot_publish(request->slot);
    return true;
}

bool call_undo_grammar(Call *call)
{
    Request *request = (Request *)call;
    Store *store = request->slot->store;
    g_assert(!request->job && !request->undone);
    g_autoptr(GBytes) stored = store ? store_read_grammar(store, 1, &call->task->error) : NULL;
    if (!stored)
        return task_fail(call->task, ERROR_NOT_READY, "there is nothing to undo");
    Grammar *grammar = replay_grammar(call->task, call->model, stored);
    if (!grammar)
        return false;
    request->undone = grammar_copy(call->model->grammar);
    model_publish(call->model, grammar);
    return true;
}

void commit_finish(Request *request)
{
    bool has_more = request->frame.id || request->undone || !request->slot->store;
    if (task_ok(&request->task) && !request->is_final) {
        if (request_changes(request) && has_more)
            commit_with(request, (Commit){.stack = request->undone ? STACK_POP : STACK_KEEP}, true);
        else
            complete_result(request);
    }
    if (request->undone && !request->is_final)
        model_publish(request->call.model, g_steal_pointer(&request->undone));
    g_clear_pointer(&request->undone, grammar_free);
}
