/* Reads a shard, trusting nothing in it: a checksum shows damage, but anyone can write one. */
#include <string.h>
#include <xxhash.h>

#include "daemon/learn/shards/shard.h"

/* Sums of counts, and their products with a logarithm, must stay inside 64 bits. */
static const uint64_t MAX_COUNT = (uint64_t)1 << 48;

/* After an error every read gives its least value. */
typedef struct {
    const uint8_t *at, *end;
    const char *noun; /* what the file is */
    Error *error;
} Reader;

static bool is_sound(const Reader *reader)
{
    return reader->error->code == ERROR_NONE;
}

static void refuse(Reader *reader, const char *what)
{
    error_set(reader->error, ERROR_BAD_INPUT, "the %s is malformed: it has a bad %s", reader->noun,
              what);
    reader->at = reader->end;
}

static uint64_t take_number(Reader *reader, uint64_t least, uint64_t most, const char *what)
{
    uint64_t number = 0;
    for (int shift = 0; shift < 64 && reader->at < reader->end; shift += 7) {
        uint8_t byte = *reader->at++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte >= 0x80)
            continue;
        if (number >= least && number <= most)
            return number;
        break;
    }
    refuse(reader, what);
    return least;
}

/* A number of items, which cannot be more than the bytes left have room for. */
static uint32_t take_size(Reader *reader, size_t least_bytes_each, const char *what)
{
    size_t most = (size_t)(reader->end - reader->at) / least_bytes_each;
    return (uint32_t)take_number(reader, 0, MIN(most, INT32_MAX), what);
}

static const char *take_bytes(Reader *reader, size_t *size, const char *what)
{
    *size = take_size(reader, 1, what);
    if (*size > (size_t)(reader->end - reader->at)) {
        refuse(reader, what);
        *size = 0;
    }
    reader->at += *size;
    return (const char *)reader->at - *size;
}

static const char *take_spelling(Reader *reader, GStringChunk *strings)
{
    size_t size = 0;
    const char *text = take_bytes(reader, &size, "spelling");
    bool is_word = size > 0 && g_utf8_validate_len(text, size, NULL);
    for (size_t i = 0; is_word && i < size; i++)
        is_word = !g_ascii_isspace(text[i]);
    if (!is_word)
        refuse(reader, "spelling");
    return g_string_chunk_insert_len(strings, text, is_word ? (gssize)size : 0);
}

static void take_rules(Reader *reader, Shard *shard)
{
    size_t size = 0;
    const char *data = take_bytes(reader, &size, "set of text rules");
    g_autoptr(GBytes) packed = g_bytes_new_static(data, size);
    Error cause = {0};
    shard->rules = text_rules_unpack(packed, &cause);
    if (cause.code == ERROR_VERSION)
        error_set(reader->error, cause.code, "%s", cause.message);
    if (!shard->rules)
        refuse(reader, "set of text rules");
    shard->respelled_tokens = take_number(reader, 0, MAX_COUNT, "number of respelled tokens");
}

static void take_words(Reader *reader, Shard *shard)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    shard->word_count = take_size(reader, 2, "number of words");
    shard->words = g_new0(ShardWord, shard->word_count + 1);
    if (shard->word_count == 0)
        refuse(reader, "number of words");
    for (uint32_t i = 0; i < shard->word_count && is_sound(reader); i++) {
        shard->words[i].folded = take_spelling(reader, shard->sample->strings);
        if (!g_hash_table_add(seen, (char *)shard->words[i].folded))
            refuse(reader, "word, which stands twice");
    }
}

static void take_word_counts(Reader *reader, Shard *shard)
{
    GArray *spellings = g_array_new(FALSE, FALSE, sizeof(BatchForm));
    GArray *counts = g_array_new(FALSE, FALSE, sizeof(ShardForm));
    g_autofree bool *id_is_taken = g_new0(bool, shard->word_count + 1);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    for (ShardWord *word = shard->words;
         word < shard->words + shard->word_count && is_sound(reader); word++) {
        word->left_total = take_number(reader, 0, MAX_COUNT, "marginal");
        word->right_total = take_number(reader, 0, MAX_COUNT, "marginal");
        word->id = take_number(reader, 0, shard->word_count - 1, "word id");
        word->first_form = spellings->len;
        word->form_count = take_size(reader, 4, "number of spellings");
        if (id_is_taken[word->id] || word->form_count == 0)
            refuse(reader, "word");
        id_is_taken[word->id] = true;
        for (uint32_t i = 0; i < word->form_count && is_sound(reader); i++) {
            BatchForm spelling = {take_spelling(reader, shard->sample->strings), word->folded, 0,
                                  0};
            ShardForm form = {take_number(reader, 1, MAX_COUNT - shard->token_count, "count"), 0};
            form.first_count = take_number(reader, 0, form.count, "count");
            if (!g_hash_table_add(seen, (char *)spelling.spelling))
                refuse(reader, "spelling, which stands twice");
            shard->token_count += form.count;
            shard->sentence_count += form.first_count;
            g_array_append_val(spellings, spelling);
            g_array_append_val(counts, form);
        }
    }
    shard->sample->form_count = spellings->len;
    shard->sample->forms = (BatchForm *)g_array_free(spellings, FALSE);
    shard->forms = (ShardForm *)g_array_free(counts, FALSE);
}

static void take_pairs(Reader *reader, ShardPairs *pairs, uint32_t last_symbol)
{
    uint32_t left = 0, right = 0;
    pairs->count = take_size(reader, 3, "number of pairs");
    pairs->keys = g_try_new(uint64_t, pairs->count + 1);
    pairs->counts = g_try_new(uint64_t, pairs->count + 1);
    if (!pairs->keys || !pairs->counts) {
        error_set(reader->error, ERROR_MEMORY, "the host has no room for the shard's %zu pairs",
                  pairs->count);
        reader->at = reader->end;
        return;
    }
    for (size_t i = 0; i < pairs->count && is_sound(reader); i++) {
        uint32_t step = take_number(reader, 0, last_symbol - left, "pair");
        left += step;
        right = step > 0 ? 0 : right;
        right += take_number(reader, step == 0 && i > 0, last_symbol - right, "pair");
        pairs->keys[i] = PAIR_KEY(left, right);
        pairs->counts[i] = take_number(reader, 1, MAX_COUNT, "count");
    }
}

static void take_sample(Reader *reader, Batch *sample)
{
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    sample->sentence_count = take_size(reader, 2, "number of sentences");
    sample->sentence_starts = g_new0(uint32_t, sample->sentence_count + 1);
    sample->documents = g_new0(uint32_t, sample->sentence_count + 1);
    for (uint32_t i = 0; i < sample->sentence_count && is_sound(reader); i++) {
        for (uint64_t left = take_number(reader, 1, MAX_PARSE_WORDS, "sentence"); left > 0;
             left--) {
            uint32_t form = take_number(reader, 0, sample->form_count - 1, "sentence");
            g_array_append_val(tokens, form);
        }
        sample->sentence_starts[i + 1] = tokens->len;
        sample->documents[i] = i;
    }
    sample->token_count = tokens->len;
    sample->tokens = (uint32_t *)g_array_free(tokens, FALSE);
}

static void take_words_and_pairs(Reader *reader, Shard *shard)
{
    take_word_counts(reader, shard);
    take_pairs(reader, &shard->pairs, shard->word_count - 1);
    for (size_t i = 0; i < shard->pairs.count && is_sound(reader); i++)
        if (shard->pairs.counts[i] > shard->words[PAIR_LEFT(shard->pairs.keys[i])].left_total ||
            shard->pairs.counts[i] > shard->words[PAIR_RIGHT(shard->pairs.keys[i])].right_total)
            refuse(reader, "pair, which counts more than its marginal");
}

static void take_grammar(Reader *reader, Shard *shard)
{
    size_t size = 0;
    const char *grammar = take_bytes(reader, &size, "grammar");
    shard->grammar = size > 0 ? g_bytes_new(grammar, size) : NULL;
}

static void take_counts(Reader *reader, Shard *shard)
{
    shard->pruned_pairs = take_number(reader, 0, MAX_COUNT, "number of pruned pairs");
    take_words_and_pairs(reader, shard);
    take_pairs(reader, &shard->bigrams, shard->word_count);
    take_sample(reader, shard->sample);
    take_grammar(reader, shard);
}

static void take_grammar_alone(Reader *reader, Shard *shard)
{
    take_words_and_pairs(reader, shard);
    take_grammar(reader, shard);
    shard->sample->sentence_starts = g_new0(uint32_t, 1);
    size_t size = 0;
    const char *id = take_bytes(reader, &size, "id");
    memcpy(shard->grammar_id, id, MIN(size, sizeof(GrammarId) - 1));
    if (!shard->grammar || size != sizeof(GrammarId) - 1 ||
        strspn(shard->grammar_id, "0123456789abcdef") != size)
        refuse(reader, "grammar");
}

static void take_sections(Reader *reader, Shard *shard)
{
    shard->basis = take_number(reader, 0, UINT64_MAX, "fingerprint");
    shard->sentence_count = take_number(reader, 0, MAX_COUNT, "number of sentences");
    uint32_t count = take_size(reader, 3, "number of sections");
    shard->heads = g_array_sized_new(FALSE, FALSE, sizeof(uint32_t), count);
    shard->counts = g_array_sized_new(FALSE, FALSE, sizeof(uint64_t), count);
    shard->starts = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uint32_t)), 1);
    shard->connectors = g_array_new(FALSE, FALSE, sizeof(uint32_t));

    for (uint32_t i = 0; i < count && is_sound(reader); i++) {
        uint32_t head = take_number(reader, 0, shard->word_count - 1, "section");
        uint64_t seen = take_number(reader, 1, MAX_COUNT - shard->token_count, "count");
        for (uint64_t left = take_number(reader, 0, MAX_PARSE_WORDS - 1, "section"); left > 0;
             left--) {
            uint32_t connector = take_number(reader, 0, shard->word_count * 2ul - 1, "connector");
            g_array_append_val(shard->connectors, connector);
        }
        if (shard->connectors->len > UINT32_MAX - MAX_PARSE_WORDS)
            refuse(reader, "number of connectors");
        shard->token_count += seen;
        g_array_append_val(shard->heads, head);
        g_array_append_val(shard->counts, seen);
        g_array_append_val(shard->starts, shard->connectors->len);
    }
}

static bool has_magic(const uint8_t *data, size_t size, const char *magic)
{
    return size >= SHARD_MAGIC_BYTES && memcmp(data, magic, SHARD_MAGIC_BYTES) == 0;
}

static bool has_its_checksum(const uint8_t *data, size_t size)
{
    if (size <= SHARD_MAGIC_BYTES + SHARD_CHECKSUM_BYTES)
        return false;
    XXH128_canonical_t checksum;
    XXH128_canonicalFromHash(&checksum, XXH3_128bits(data, size - SHARD_CHECKSUM_BYTES));
    return memcmp(checksum.digest, data + size - SHARD_CHECKSUM_BYTES, SHARD_CHECKSUM_BYTES) == 0;
}

bool is_grammar_file(GBytes *bytes)
{
    return has_magic(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), GRAMMAR_FILE_MAGIC);
}

Shard *shard_read(GBytes *bytes, Error *error)
{
    size_t size = 0;
    const uint8_t *data = g_bytes_get_data(bytes, &size);
    bool is_grammar = is_grammar_file(bytes);
    const char *noun = is_grammar ? "grammar file" : "shard";
    if (!is_grammar && !has_magic(data, size, SHARD_MAGIC))
        error_set(error, ERROR_BAD_INPUT, "not a shard: `lgctl export shard` writes them");
    else if (!has_its_checksum(data, size))
        error_set(error, ERROR_BAD_INPUT, "the %s is damaged or cut short: its checksum is wrong",
                  noun);
    if (error->code != ERROR_NONE)
        return NULL;
    Reader reader = {data + SHARD_MAGIC_BYTES, data + size - SHARD_CHECKSUM_BYTES, noun, error};
    uint64_t format = take_number(&reader, 1, UINT64_MAX, "format");
    if (format > SHARD_FORMAT) {
        error_set(error, ERROR_VERSION, "the %s has format %lu, and this lgd reads up to %d", noun,
                  format, SHARD_FORMAT);
        return NULL;
    }

    g_autoptr(Shard) shard = g_new0(Shard, 1);
    shard->sample = g_new0(Batch, 1);
    shard->sample->strings = g_string_chunk_new(1 << 16);
    shard->parts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    shard->kind = (ShardKind)take_number(&reader, is_grammar ? SHARD_OF_GRAMMAR : SHARD_OF_COUNTS,
                                         is_grammar ? SHARD_OF_GRAMMAR : SHARD_OF_SECTIONS, "kind");
    shard->window = take_number(&reader, 1, MAX_WINDOW, "window");
    if (format == 1)
        shard->rules = text_rules_ref(text_rules_plain(FIRST_RULES));
    else
        take_rules(&reader, shard);
    for (uint32_t left = take_size(&reader, 1, "number of fingerprints"); left > 0; left--) {
        uint64_t part = take_number(&reader, 0, UINT64_MAX, "fingerprint");
        g_array_append_val(shard->parts, part);
    }
    take_words(&reader, shard);
    if (shard->kind == SHARD_OF_COUNTS)
        take_counts(&reader, shard);
    else if (is_grammar)
        take_grammar_alone(&reader, shard);
    else
        take_sections(&reader, shard);
    if (reader.at != reader.end)
        refuse(&reader, "end");
    return is_sound(&reader) ? g_steal_pointer(&shard) : NULL;
}

void shard_free(Shard *shard)
{
    if (!shard)
        return;
    GArray *arrays[] = {shard->parts, shard->heads, shard->starts, shard->connectors,
                        shard->counts};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_clear_pointer(&arrays[i], g_array_unref);
    batch_free(shard->sample);
    text_rules_unref(shard->rules);
    g_bytes_unref(shard->grammar);
    g_free(shard->words);
    g_free(shard->forms);
    g_free(shard->pairs.keys);
    g_free(shard->pairs.counts);
    g_free(shard->bigrams.keys);
    g_free(shard->bigrams.counts);
    g_free(shard);
}
