#include "daemon/learn/context/stream.h"

#include <string.h>
#include <xxhash.h>

#include "daemon/base/parallel.h"
#include "daemon/device/primitives.h"

/* A cell has 30 bits for its symbol, and each token may be a stranger. */
enum { MAX_STREAM_TOKENS = 1 << 29 };

static Buffer *hash_new_words(Task *task, const GPtrArray *new_words)
{
    g_autofree uint64_t *hashes = g_new(uint64_t, new_words->len);
    for (guint i = 0; i < new_words->len; i++)
        hashes[i] = XXH3_64bits(new_words->pdata[i], strlen(new_words->pdata[i]));
    return buffer_from(task, hashes, new_words->len * sizeof *hashes);
}

typedef struct {
    const ContextWords *words;
    const Vocabulary *vocabulary;
    const Passage *passage;
    uint32_t count;
    const uint32_t *ids;
    Symbol *symbols;
} Strangers;

static void describe_range(void *context, uint32_t first, uint32_t end)
{
    const Strangers *strangers = context;
    const Passage *passage = strangers->passage;
    for (uint32_t i = first; i < end; i++) {
        uint32_t id = strangers->ids[i];
        const char *folded = id < passage->known_words
                                 ? strangers->vocabulary->words[id].spelling
                                 : passage->new_words->pdata[id - passage->known_words];
        strangers->symbols[i] = context_words_stranger(strangers->words, folded);
    }
}

static void describe_strangers(void *strangers)
{
    parallel_ranges(((Strangers *)strangers)->count, describe_range, strangers);
}

/* `listed` holds the number of strangers, and then their words. */
static Buffer *symbols_with_strangers(Task *task, const ContextWords *words, const Counts *counts,
                                      const Passage *passage, const Buffer *listed)
{
    size_t count = buffer_uint(task, listed, 0), known_size = words->count * sizeof(Symbol);
    if (count == 0)
        return buffer_ref(words->device_symbols);
    g_autofree uint32_t *ids = buffer_download(task, listed, (count + 1) * sizeof *ids);
    g_autofree Symbol *described = g_new(Symbol, count);
    if (!task_ok(task))
        return NULL;
    passage_aside(task, passage, describe_strangers,
                  &(Strangers){words, counts->vocabulary, passage, count, ids + 1, described});
    Buffer *symbols = buffer_new(task, known_size + count * sizeof(Symbol));
    buffer_copy(task, symbols, 0, words->device_symbols, 0, known_size);
    buffer_write(task, symbols, known_size, count * sizeof(Symbol), described);
    return symbols;
}

Stream *stream_new(Task *task, const ContextWords *words, const Counts *counts,
                   const Passage *passage)
{
    if (task_ok(task) && passage->token_count > MAX_STREAM_TOKENS)
        task_fail(task, ERROR_MEMORY, "the context model reads at most %d tokens at a time",
                  MAX_STREAM_TOKENS);
    if (!task_ok(task))
        return NULL;
    g_autoptr(Stream) stream = g_new0(Stream, 1);
    stream->length = stream_place(passage, passage->sentence_count);
    _Static_assert(BOUNDARY_CELL == 0, "the cells start as boundaries");
    stream->cells = buffer_zeroed(task, stream->length * sizeof(uint32_t));
    stream->tokens = buffer_new(task, stream->length * sizeof(uint32_t));
    g_autoptr(Buffer) new_hashes = hash_new_words(task, passage->new_words);
    g_autoptr(Buffer) strangers = buffer_new(task, (passage->token_count + 1) * sizeof(uint32_t));
    buffer_fill(task, strangers, 0, sizeof(uint32_t), 0);
    launch(task, "context/stream.lay_out", passage->token_count, passage->words, passage->marks,
           passage->token_count, passage->starts, passage->sentence_count, counts->word_hashes,
           passage->known_words, new_hashes, words->device_slots, words->slot_mask,
           words->device_hashes, words->count, stream->cells, stream->tokens, strangers);
    stream->symbols = symbols_with_strangers(task, words, counts, passage, strangers);
    return task_ok(task) ? g_steal_pointer(&stream) : NULL;
}

void stream_free(Stream *stream)
{
    if (!stream)
        return;
    buffer_free(stream->cells);
    buffer_free(stream->tokens);
    buffer_free(stream->symbols);
    g_free(stream);
}

void stream_list_run(Task *task, const Stream *stream, uint32_t first, uint32_t count,
                     uint32_t hiding_chance, uint32_t seed, Buffer *places)
{
    launch(task, "context/stream.list_run", count, stream->cells, first, count, hiding_chance, seed,
           places);
}

Buffer *stream_pick(Task *task, const Stream *stream, const ContextWords *words,
                    const Buffer *chances, uint32_t *count)
{
    uint32_t length = stream->length;
    g_autoptr(Buffer) offsets = buffer_new(task, (length + 1) * sizeof(uint32_t));
    launch(task, "context/stream.flag", length, stream->cells, length, chances, words->count,
           offsets);
    prefix_sum(task, offsets, length);
    *count = buffer_uint(task, offsets, length);
    Buffer *places = buffer_new(task, *count * sizeof(uint32_t));
    launch(task, "context/stream.collect", length, offsets, length, places);
    return places;
}
