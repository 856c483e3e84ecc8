#include "daemon/learn/context/words.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "daemon/base/parallel.h"

enum {
    MAX_WORDS = 1 << 17,
    MAX_OWN_ROWS = 24576,
    /* One in so many of the words seen once stays a stranger, so that training meets some. */
    STRANGER_PERIOD = 4,
    CHANCE_PASSES = 8,
};
static const uint32_t LEAST_OWN_COUNT = 10;

/* A stranger counts as half a token. */
static const float STRANGER_LOG_COUNT = -1;

/* Which of digits, hyphens and letters a word has. */
static uint32_t kinds_of_character(const char *spelling)
{
    uint32_t kinds = 0;
    for (const char *rest = spelling; *rest; rest = g_utf8_next_char(rest)) {
        gunichar character = g_utf8_get_char(rest);
        kinds |= g_unichar_isalpha(character)   ? 1
                 : g_unichar_isalnum(character) ? 2
                 : character == '-'             ? 4
                                                : 0;
    }
    return kinds;
}

/* The spelling features are the last one, two and three characters. The first of them also tells
 * which kinds of character the word has. */
Symbol context_words_stranger(const ContextWords *words, const char *folded)
{
    Symbol symbol = {.rows = {[ROW_WORD] = SHARED_WORD_ROW, [ROW_GROUP] = CONTEXT_GROUPS},
                     .group = CONTEXT_GROUPS,
                     .log_count = STRANGER_LOG_COUNT};
    const char *end = folded + strlen(folded), *suffix = end;
    for (uint32_t feature = ROW_FIRST_SUFFIX; feature < WORD_FEATURES; feature++) {
        suffix = suffix > folded ? g_utf8_prev_char(suffix) : suffix;
        uint32_t kinds = feature == ROW_FIRST_SUFFIX ? kinds_of_character(folded) : 0;
        uint64_t key = XXH3_64bits_withSeed(suffix, end - suffix, PAIR_KEY(feature, kinds));
        symbol.rows[feature] = FIRST_BUCKET_ROW + key % words->buckets;
    }
    return symbol;
}

/* Fills in all of each symbol but its group, which it has. */
static void describe_words(void *context, uint32_t first, uint32_t end)
{
    ContextWords *words = context;
    for (uint32_t i = first; i < end; i++) {
        const ContextWord *word = &words->list[i];
        Symbol symbol = context_words_stranger(words, word->folded);
        symbol.rows[ROW_GROUP] = symbol.group = words->symbols[i].group;
        if (i < words->own_count)
            symbol.rows[ROW_WORD] = FIRST_BUCKET_ROW + words->buckets + i;
        symbol.log_count = log2f((float)MAX(word->count, 1));
        words->symbols[i] = symbol;
        words->hashes[i] = XXH3_64bits(word->folded, strlen(word->folded));
    }
}

static uint32_t *slot_for(const ContextWords *words, uint64_t hash)
{
    uint32_t slot = hash & words->slot_mask;
    while (words->slots[slot] != NO_ID && words->hashes[words->slots[slot]] != hash)
        slot = (slot + 1) & words->slot_mask;
    return &words->slots[slot];
}

uint32_t context_words_find(const ContextWords *words, uint64_t hash)
{
    return *slot_for(words, hash);
}

/* A word's chance to be a candidate follows its count to the power 3/4, up to certainty. The scale
 * nears from below the one at which the chances fill all the places. */
static uint32_t *candidate_bounds(const ContextWords *words, uint32_t candidates)
{
    g_autofree double *weights = g_new(double, words->count);
    double total = 0;
    for (uint32_t i = 0; i < words->count; i++) {
        double root = sqrt((double)MAX(words->list[i].count, 1));
        total += weights[i] = root * sqrt(root);
    }
    double scale = words->count <= candidates ? 1 : candidates / total;
    for (uint32_t pass = 0; pass < CHANCE_PASSES && words->count > candidates; pass++) {
        total = 0;
        for (uint32_t i = 0; i < words->count; i++)
            total += MIN(weights[i] * scale, 1);
        scale *= candidates / total;
    }
    uint32_t *bounds = g_new0(uint32_t, words->count + 1);
    for (uint32_t i = 0; i < words->count; i++)
        bounds[i + 1] = bounds[i] + (uint32_t)(MIN(weights[i] * scale, 1) * CANDIDATE_UNIT);
    return bounds;
}

/* Completes words that have their list and their groups. */
static void index_words(Task *task, ContextWords *words, uint32_t candidates)
{
    size_t count = words->count, slot_count = (size_t)2 << g_bit_storage(count);
    words->hashes = g_new(uint64_t, count);
    parallel_ranges(count, describe_words, words);
    words->slot_mask = slot_count - 1;
    words->slots = g_new(uint32_t, slot_count);
    memset(words->slots, 0xff, slot_count * sizeof *words->slots);
    for (uint32_t i = BOUNDARY_SYMBOL + 1; i < count; i++)
        *slot_for(words, words->hashes[i]) = i;

    g_autofree uint32_t *bounds = candidate_bounds(words, candidates);
    words->device_symbols = buffer_from(task, words->symbols, count * sizeof(Symbol));
    words->device_hashes = buffer_from(task, words->hashes, count * sizeof(uint64_t));
    words->device_slots = buffer_from(task, words->slots, slot_count * sizeof(uint32_t));
    words->device_bounds = buffer_from(task, bounds, (count + 1) * sizeof *bounds);
}

static ContextWords *words_with_room(size_t room, uint32_t buckets)
{
    ContextWords *words = g_new0(ContextWords, 1);
    words->buckets = buckets;
    words->list = g_new(ContextWord, room);
    words->symbols = g_new0(Symbol, room);
    words->strings = g_string_chunk_new(1 << 14);
    return words;
}

static void append(ContextWords *words, ContextWord word, uint32_t group)
{
    bool is_plain = strcmp(word.folded, word.usual) == 0;
    word.folded = g_string_chunk_insert(words->strings, word.folded);
    word.usual = is_plain ? word.folded : g_string_chunk_insert(words->strings, word.usual);
    words->list[words->count] = word;
    words->symbols[words->count++].group = group;
}

ContextWords *context_words_new(Task *task, const Counts *counts, const uint32_t *word_groups,
                                uint32_t buckets, uint32_t candidates)
{
    const Vocabulary *vocabulary = counts->vocabulary;
    const Ranking *ranking = counts_ranking(task, counts);
    if (!ranking)
        return NULL;
    g_autoptr(ContextWords) words =
        words_with_room(MIN(vocabulary->word_count + 1, MAX_WORDS), buckets);
    append(words, (ContextWord){"", "", counts->sentence_count}, CONTEXT_GROUPS);
    words->own_count = 1;
    for (uint32_t rank = 0; rank < vocabulary->word_count && words->count < MAX_WORDS; rank++) {
        uint32_t id = ranking->words[rank];
        const Word *word = &vocabulary->words[id];
        if (word->count == 1 && rank >= candidates && rank % STRANGER_PERIOD == 0)
            continue;
        append(
            words,
            (ContextWord){word->spelling, vocabulary_usual_spelling(vocabulary, id), word->count},
            word_groups[id]);
        words->own_count += word->count >= LEAST_OWN_COUNT && words->own_count < MAX_OWN_ROWS;
    }
    index_words(task, words, candidates);
    return task_ok(task) ? g_steal_pointer(&words) : NULL;
}

void context_words_free(ContextWords *words)
{
    if (!words)
        return;
    g_free(words->list);
    g_free(words->symbols);
    g_free(words->hashes);
    g_free(words->slots);
    buffer_free(words->device_symbols);
    buffer_free(words->device_hashes);
    buffer_free(words->device_slots);
    buffer_free(words->device_bounds);
    g_string_chunk_free(words->strings);
    g_free(words);
}

/* Each word has two spellings that end in NUL. The usual one is empty if it is the folded one. */
void context_words_pack(const ContextWords *words, Packer *packer)
{
    g_autoptr(GString) spellings = g_string_new(NULL);
    g_autofree uint64_t *counts = g_new(uint64_t, words->count);
    g_autofree uint8_t *groups = g_new(uint8_t, words->count);
    for (uint32_t i = 0; i < words->count; i++) {
        const ContextWord *word = &words->list[i];
        g_string_append_c(g_string_append(spellings, word->folded), '\0');
        g_string_append(spellings, word->usual == word->folded ? "" : word->usual);
        g_string_append_c(spellings, '\0');
        counts[i] = word->count;
        groups[i] = words->symbols[i].group;
    }
    pack_uint(packer, "words", words->count);
    pack_uint(packer, "own_rows", words->own_count);
    pack_binary(packer, "spellings", spellings->str, spellings->len);
    pack_binary(packer, "counts", counts, words->count * sizeof *counts);
    pack_binary(packer, "groups", groups, words->count);
}

/* The next spelling before `end`, or NULL if there is no sound one. */
static const char *take_spelling(const char **rest, const char *end)
{
    const char *spelling = *rest, *stop = memchr(spelling, '\0', end - spelling);
    if (!stop || !g_utf8_validate(spelling, -1, NULL) || strpbrk(spelling, " \t\r\n"))
        return NULL;
    *rest = stop + 1;
    return spelling;
}

ContextWords *context_words_unpack(Task *task, const Value *map, uint32_t buckets,
                                   uint32_t candidates)
{
    uint64_t count = field_uint(map, "words"), own_count = field_uint(map, "own_rows");
    size_t size = 0;
    const char *rest = field_bytes(map, "spellings", &size);
    if (!rest || count < 2 || count > MAX_WORDS || own_count > MIN(count, MAX_OWN_ROWS))
        return NULL;
    const char *end = rest + size;
    g_autofree uint64_t *counts = field_copy(map, "counts", count * sizeof *counts);
    g_autofree uint8_t *groups = field_copy(map, "groups", count);
    g_autoptr(ContextWords) words = words_with_room(count, buckets);
    words->own_count = own_count;
    for (uint32_t i = 0; i < count; i++) {
        const char *folded = take_spelling(&rest, end), *usual = take_spelling(&rest, end);
        bool is_boundary = i == BOUNDARY_SYMBOL;
        if (!counts || !groups || !folded || !usual || is_boundary != !*folded ||
            groups[i] >= CONTEXT_GROUPS + is_boundary)
            return NULL;
        append(words, (ContextWord){folded, *usual ? usual : folded, counts[i]}, groups[i]);
    }
    index_words(task, words, candidates);
    return task_ok(task) && rest == end ? g_steal_pointer(&words) : NULL;
}
