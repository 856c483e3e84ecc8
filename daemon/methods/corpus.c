/* Adding text to a model, and telling a client what of its source is in. */
#include "daemon/methods/pruning.h"

static uint32_t count_long_sentences(const Batch *batch)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < batch->sentence_count; i++)
        count += batch->sentence_starts[i + 1] - batch->sentence_starts[i] > MAX_PARSE_WORDS;
    return count;
}

static void reserve(Call *call)
{
    Counts *counts = call->model->counts;
    if (counts->is_frozen)
        counts_reserve(call->task, counts, call->batch);
    else
        call_reserve(call, counts_increase(counts, call->batch));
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

    reserve(call);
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
    Store *store = call->named->store;
    pack_array(call->result, "pieces");
    if (store)
        store_visit_pieces(store, field_string(call->params, "source"), pack_piece, call->result,
                           &call->task->error);
    pack_end(call->result);
    /* The client will not send these again, so the reply acknowledges them. */
    call_sync_before_reply(call);
}

const Handler corpus_handlers[] = {
    {"submit", submit, LANE_CHANGE, HANDLER_ADDS_TEXT},
    {"pieces", pieces, LANE_QUERY, HANDLER_AFTER_CHANGES},
    {0},
};
