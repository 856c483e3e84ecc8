/* A call's writes to the store. A change commits with the locks in hand, and its host syncs the
 * store before it answers, for many changes at once. A job commits and syncs by itself, while
 * others use the device. */
#include <inttypes.h>
#include <xxhash.h>

#include "daemon/engine/call.h"
#include "daemon/engine/replay.h"

static bool write_commit(Call *call, Store **store, const Commit *commit)
{
    Error *error = &call->task->error;
    const char *path = call->named->path;
    bool is_new = !*store;
    if (is_new)
        *store = store_create(path, call->model->counts->window, NULL, error);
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

/* Where `undo` leads from the current grammar, or NULL. */
static char *current_parent(Store *store, Error *error)
{
    g_autofree char *current = store ? store_current_grammar(store, error) : NULL;
    g_autoptr(GPtrArray) kept = current ? store_list_grammars(store, error) : NULL;
    const KeptGrammar *row = kept_grammar_find(kept, current);
    return row ? g_strdup(row->parent) : NULL;
}

static bool commit_with_grammar(Call *call, Commit commit, const Grammar *grammar, unsigned flags)
{
    Store *store = call->named->store;
    Error *error = &call->task->error;
    g_autoptr(GBytes) encoded = grammar_encode(grammar);
    g_autofree char *parent = !(flags & GRAMMAR_PUSH) ? current_parent(store, error)
                              : store                 ? store_current_grammar(store, error)
                                                      : g_strdup(STORE_NO_GRAMMAR);
    size_t size = 0;
    const void *bytes = g_bytes_get_data(encoded, &size);
    uint64_t hash = XXH3_64bits_withSeed(bytes, size, parent ? g_str_hash(parent) : 0);
    g_autofree char *id = g_strdup_printf("%012" PRIx64, hash >> 16);
    commit.added =
        &(KeptGrammar){.id = id, .parent = parent, .is_interim = !(flags & GRAMMAR_FINAL)};
    commit.grammar = encoded;
    return commit_with(call, commit, flags & GRAMMAR_FINAL);
}

bool call_commit_entry(Call *call, EntryKind kind, GBytes *entry, unsigned flags)
{
    return commit_with(call, (Commit){.entry = entry, .entry_kind = kind}, flags & ENTRY_FINAL);
}

bool call_commit_entry_and_grammar(Call *call, EntryKind kind, GBytes *entry,
                                   const Grammar *grammar)
{
    Commit commit = {.entry = entry, .entry_kind = kind};
    return commit_with_grammar(call, commit, grammar, GRAMMAR_FINAL);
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
    if (!commit_with_grammar(call, (Commit){0}, grammar, flags))
        return false;
    model_publish(call->model, g_steal_pointer(&owned));
    named_model_publish(call->named);
    return true;
}

bool call_undo_grammar(Call *call)
{
    Store *store = call->named->store;
    g_assert(!call->progress && !call->undone);
    g_autofree char *parent = current_parent(store, &call->task->error);
    g_autoptr(GBytes) stored =
        parent ? store_read_grammar(store, parent, &call->task->error) : NULL;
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
    g_autofree char *parent =
        call->undone ? current_parent(call->named->store, &call->task->error) : NULL;
    if (task_ok(call->task) && !call->is_final && call_changes(call) && has_more)
        commit_with(call, (Commit){.current = parent}, true);
    if (call->undone && !call->is_final)
        model_publish(call->model, g_steal_pointer(&call->undone));
    g_clear_pointer(&call->undone, grammar_free);
}
