/* Adding text to a model, and telling a client what of its source is in. The daemon decides what is
 * new: clients that send one file at once, in whatever pieces, count it once between them. */
#include <string.h>

#include "daemon/base/batch_parts.h"
#include "daemon/engine/compaction.h"
#include "daemon/learn/counts/origins.h"
#include "daemon/methods/pruning.h"
#include "daemon/store/sources.h"
#include "daemon/text/text.h"

static Piece piece_of(const Value *params)
{
    const char *source = field_string(params, "source"),
               *name = field_string(params, "source_name");
    return (Piece){.source = source,
                   .name = name ? name : source,
                   .hash = field_string(params, "source_hash"),
                   .offset = field_uint(params, "source_offset"),
                   .length = field_uint(params, "source_length")};
}

static bool check_piece(Call *call, const Piece *piece)
{
    const char *epoch = field_string(call->params, "epoch");
    if (!piece->source && (epoch || piece->name || value_field(call->params, "stage")))
        return task_fail(call->task, ERROR_USAGE, "epoch, stage and source_name need a source");
    if (epoch && !store_check_epoch(call->named->store, epoch, piece->name, &call->task->error))
        return false;
    GHashTable *sources = call->model->counts->corpus->sources;
    const TextSource *known = piece->source ? g_hash_table_lookup(sources, piece->source) : NULL;
    return !known || strcmp(known->name, piece->name) == 0 ||
           task_fail(call->task, ERROR_CONFLICT, "the source is in the model under the name \"%s\"",
                     known->name);
}

/* Where each sentence starts in the source, in which a sentence's links follow its words. NULL if
 * the piece's length is in some other unit than those bytes. */
static uint64_t *sentence_offsets(const Call *call, const Piece *piece)
{
    const Batch *batch = call->batch;
    size_t size = 0, links_size = 0, links_used = 0;
    const char *text = field_bytes(call->params, "text", &size);
    const char *links = field_bytes(call->params, "links", &links_size);
    if (piece->length != size + links_size)
        return NULL;
    g_autofree WordPlace *places = text_locate(batch, text, size);
    uint64_t *offsets = g_new(uint64_t, batch->sentence_count);
    for (uint32_t i = 0; i < batch->sentence_count; i++) {
        offsets[i] = piece->offset + places[batch->sentence_starts[i]].byte + links_used;
        const char *end =
            links_size ? memchr(links + links_used, '\n', links_size - links_used) : NULL;
        links_used = end ? (size_t)(end + 1 - links) : links_size;
    }
    return offsets;
}

/* The batch without what the model holds, or NULL if it holds none of it. */
static Batch *without_held(Call *call, const Piece *piece)
{
    const Counts *counts = call->model->counts;
    Store *store = call->named->store;
    if (store && piece->hash && piece->length > 0 &&
        store_holds_piece(store, piece, &call->task->error))
        return batch_select(call->batch, NULL, 0);
    if (!corpus_reaches(counts->corpus, call->batch->parts))
        return NULL;
    g_autofree uint64_t *offsets = sentence_offsets(call, piece);
    return offsets ? corpus_leave_out_held(counts->corpus, counts->vocabulary, call->batch, offsets)
                   : NULL;
}

static void keep_what_is_new(Call *call, const Piece *piece)
{
    BatchPart *part = call->batch->parts;
    const char *key = corpus_continued_document(call->model->counts->corpus, part);
    if (key)
        part->first_document_key = g_string_chunk_insert(call->batch->strings, key);
    Batch *rest = without_held(call, piece);
    if (rest) {
        batch_free(call->batch);
        call->batch = rest;
    }
    if (rest || key) {
        g_bytes_unref(call->entry);
        call->entry = batch_encode(call->batch);
    }
}

static void pack_sizes(Call *call, uint32_t sentences_sent)
{
    const Batch *batch = call->batch;
    uint32_t long_sentences = 0;
    for (uint32_t i = 0; i < batch->sentence_count; i++)
        long_sentences +=
            batch->sentence_starts[i + 1] - batch->sentence_starts[i] > MAX_PARSE_WORDS;
    pack_uint(call->result, "sentences", batch->sentence_count);
    pack_uint(call->result, "tokens", batch->token_count);
    pack_uint(call->result, "long_sentences", long_sentences);
    pack_uint(call->result, "cut_sentences", batch->cut_sentences);
    pack_uint(call->result, "held_sentences", sentences_sent - batch->sentence_count);
}

static void reserve(Call *call)
{
    Counts *counts = call->model->counts;
    if (counts->is_frozen)
        counts_reserve(call->task, counts, call->batch);
    else
        call_reserve(call, counts_increase(counts, call->batch));
}

static void count(Call *call, const Piece *piece)
{
    reserve(call);
    call->piece = piece->source ? piece : NULL;
    if (call_commit_entry(call, ENTRY_BATCH, call->entry, ENTRY_FINAL))
        model_add(call->task, call->model, call->batch);
    call->piece = NULL;
    if (!task_ok(call->task))
        return;
    call_leave_device(call);
    compact_journal_end(call->named->store);
    call_return_to_device(call, "compact");
}

/* A stage does not outlast a restart, and so a staged piece gets no receipt. */
static void stage(Call *call, const Piece *piece, const char *name)
{
    if (!call->named->store)
        model_fail_unknown(call->named->name, &call->task->error);
    else
        call->is_final =
            store_stage(call->named->store, name, piece, call->entry, &call->task->error);
}

static void submit(Call *call)
{
    Piece piece = piece_of(call->params);
    const char *stage_name = field_string(call->params, "stage");
    uint32_t sentences_sent = call->batch->sentence_count;
    if (!check_piece(call, &piece))
        return;
    if (!stage_name && call->batch->part_count > 0)
        keep_what_is_new(call, &piece);
    pack_sizes(call, sentences_sent);
    if (stage_name)
        stage(call, &piece, stage_name);
    else
        count(call, &piece);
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
    Error *error = &call->task->error;
    pack_array(call->result, "pieces");
    if (store)
        store_visit_pieces(store, field_string(call->params, "source"), pack_piece, call->result,
                           error);
    pack_end(call->result);
    g_autofree char *epoch = store ? store_epoch(store, error) : NULL;
    pack_string(call->result, "epoch", epoch);
    /* The client will not send these again, so the reply acknowledges them. */
    call_sync_before_reply(call);
}

const Handler corpus_handlers[] = {
    {"submit", submit, LANE_CHANGE, HANDLER_ADDS_TEXT},
    {"pieces", pieces, LANE_QUERY, HANDLER_AFTER_CHANGES},
    {0},
};
