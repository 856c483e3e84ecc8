/* Adding text to a model, and telling a client what of its source is in. */
#include "daemon/base/log.h"
#include "daemon/learn/counts/pruning.h"
#include "daemon/server/call.h"

static uint32_t count_long_sentences(const Batch *batch)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < batch->sentence_count; i++)
        count += batch->sentence_starts[i + 1] - batch->sentence_starts[i] > MAX_PARSE_WORDS;
    return count;
}

/* The pruning is journalled, so that a restart drops the same pairs whatever its budget. */
static void prune_and_reserve(Call *call)
{
    Task *task = call->task;
    task->error = (Error){0};
    g_autoptr(Pruning) pruning = pruning_plan(task, call->model->counts, call->batch);
    if (!pruning)
        return;
    uint64_t stored = GUINT64_TO_LE(pruning->minimum_count);
    g_autoptr(GBytes) entry = g_bytes_new(&stored, sizeof stored);
    if (!call_commit_entry(call, ENTRY_PRUNING, entry, 0))
        return;
    uint32_t dropped = pruning_apply(task, call->model->counts, pruning);
    log_line(LEVEL_WARNING, "the memory budget is full: dropped %u pairs seen fewer than %lu times",
             dropped, pruning->minimum_count);
    pack_uint(call->result, "pruned_pairs", dropped);
    pack_uint(call->result, "pruned_below", pruning->minimum_count);
    model_reserve(task, call->model, call->batch);
}

static void submit(Call *call)
{
    const Batch *batch = call->batch;
    Piece piece = {
        .source = field_string(call->params, "source"),
        .hash = field_string(call->params, "source_hash"),
        .offset = field_uint(call->params, "source_offset"),
        .length = field_uint(call->params, "source_length"),
    };
    pack_uint(call->result, "sentences", batch->sentence_count);
    pack_uint(call->result, "tokens", batch->token_count);
    pack_uint(call->result, "long_sentences", count_long_sentences(batch));

    model_reserve(call->task, call->model, batch);
    if (call->task->error.code == ERROR_MEMORY && call->prune)
        prune_and_reserve(call);
    call->piece = piece.source ? &piece : NULL;
    if (call_commit_entry(call, ENTRY_BATCH, call->entry, ENTRY_FINAL))
        model_add(call->task, call->model, batch);
    call->piece = NULL;
}

static void pack_piece(const Piece *piece, void *result)
{
    pack_map(result, NULL);
    pack_uint(result, "offset", piece->offset);
    pack_uint(result, "length", piece->length);
    pack_string(result, "hash", piece->hash);
    pack_end(result);
}

static void pieces(Call *call)
{
    Store *store = call_store(call);
    pack_array(call->result, "pieces");
    if (store)
        store_visit_pieces(store, field_string(call->params, "source"), pack_piece, call->result,
                           &call->task->error);
    pack_end(call->result);
    /* The client will not send these again, so the reply acknowledges them. */
    call_sync_before_reply(call);
}

const Handler corpus_handlers[] = {
    {"submit", submit},
    {"pieces", pieces},
    {0},
};
