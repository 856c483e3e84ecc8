/* The reader of shards. Each input is also tried under a right checksum, as anyone can write one.
 * Every symbol in an accepted shard is one of its words. */
#include <xxhash.h>

#include "daemon/learn/shards/shard.h"
#include "tests/fuzz/fuzz.h"

static void check_pairs(const ShardPairs *pairs, uint32_t symbols)
{
    for (size_t i = 0; i < pairs->count; i++) {
        g_assert(PAIR_LEFT(pairs->keys[i]) < symbols && PAIR_RIGHT(pairs->keys[i]) < symbols);
        g_assert(pairs->counts[i] > 0 && (i == 0 || pairs->keys[i - 1] < pairs->keys[i]));
    }
}

static void read_shard(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) bytes = g_bytes_new(data, size);
    Error error = {0};
    g_autoptr(Shard) shard = shard_read(bytes, &error);
    if (!shard) {
        g_assert(error.code == ERROR_BAD_INPUT || error.code == ERROR_VERSION);
        return;
    }
    check_pairs(&shard->pairs, shard->word_count);
    check_pairs(&shard->bigrams, shard->word_count + 1);
    for (uint32_t i = 0; i < shard->sample->token_count; i++)
        g_assert(shard->sample->tokens[i] < shard->sample->form_count);
    for (guint i = 0; shard->heads && i < shard->heads->len; i++)
        g_assert(g_array_index(shard->heads, uint32_t, i) < shard->word_count);
    for (guint i = 0; shard->connectors && i < shard->connectors->len; i++)
        g_assert(g_array_index(shard->connectors, uint32_t, i) / 2 < shard->word_count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_shard(data, size);
    if (size < SHARD_CHECKSUM_BYTES)
        return 0;
    g_autofree uint8_t *sealed = g_memdup2(data, size);
    size_t body = size - SHARD_CHECKSUM_BYTES;
    XXH128_canonicalFromHash((XXH128_canonical_t *)(sealed + body), XXH3_128bits(data, body));
    read_shard(sealed, size);
    return 0;
}
