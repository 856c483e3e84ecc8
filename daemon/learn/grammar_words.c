/* It works on the msgpack form, and copies all that it does not know: every other part of a grammar
 * names words by a hash, or holds only the sentences that a user has taught. */
#include "daemon/learn/grammar_words.h"

#include <string.h>

#include "daemon/learn/context/words.h"
#include "daemon/learn/edits/edits.h"
#include "proto/wire/pack.h"
#include "proto/wire/unpack.h"

/* The classes of the words that stay, if this is what classes_pack wrote; else NULL. */
static GArray *staying_classes(const Value *map, const WordRemoval *removal)
{
    size_t size = 0, words = field_uint(map, "words");
    const char *classes = field_bytes(map, "map", &size);
    if (!classes || !value_field(map, "names") || words > removal->word_count ||
        size != words * sizeof(uint32_t))
        return NULL;
    GArray *staying = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (size_t word = 0; word < words; word++)
        if (removal->stays[word])
            g_array_append_vals(staying, classes + word * sizeof(uint32_t), 1);
    return staying;
}

/* Learning tells how much of the text is new by its size. Text that has gone is taken off twice, so
 * that it counts as a change even when as much comes in its place. 0 means never, and stays. */
static uint64_t earlier_size(uint64_t tokens, const WordRemoval *removal)
{
    uint64_t staying = removal->tokens_staying(tokens, removal->context), gone = tokens - staying;
    return staying > gone ? staying - gone : MIN(tokens, 1);
}

static void copy_history(Packer *packer, const Value *history, const WordRemoval *removal)
{
    pack_map(packer, "history");
    for (uint32_t i = 0; i < history->via.map.size; i++) {
        const char *key = value_string(&history->via.map.ptr[i].key);
        uint64_t number = value_uint(&history->via.map.ptr[i].val);
        pack_uint(packer, key,
                  g_str_has_suffix(key, "tokens") ? earlier_size(number, removal) : number);
    }
    pack_end(packer);
}

/* Packs the `spellings` and `counts` of what context_words_pack wrote. A word's rows in the network
 * go by its place in the list, so one that goes keeps its place, and loses its spelling. One that
 * stays is spelled as the text that stays has it. */
static void pack_context_words(Packer *packer, const Value *map, const WordRemoval *removal)
{
    size_t size = 0, counts_size = 0;
    const char *stored = field_bytes(map, "spellings", &size);
    const void *stored_counts = field_bytes(map, "counts", &counts_size);
    g_autofree uint64_t *counts = g_memdup2(stored_counts, counts_size);
    g_autoptr(GString) old = g_string_append_c(g_string_new_len(stored, (gssize)size), '\0');
    g_autoptr(GString) spellings = g_string_new(NULL);
    for (size_t at = 0, word = 0; at < size && word < counts_size / sizeof *counts; word++) {
        const char *folded = old->str + at, *usual = folded + strlen(folded) + 1;
        at = usual + strlen(usual) + 1 - old->str;
        uint32_t id = vocabulary_find(removal->staying, folded);
        if (*folded && id == NO_ID) {
            g_string_append_len(spellings, FORGOTTEN_SPELLING "\0", sizeof FORGOTTEN_SPELLING + 1);
            counts[word] = 1;
        } else {
            usual = *folded ? vocabulary_usual_spelling(removal->staying, id) : "";
            g_string_append_c(g_string_append(spellings, folded), '\0');
            g_string_append(spellings, strcmp(usual, folded) == 0 ? "" : usual);
            g_string_append_c(spellings, '\0');
        }
    }
    pack_binary(packer, "spellings", spellings->str, spellings->len);
    pack_binary(packer, "counts", counts, counts_size);
}

/* The move of a word that goes is dropped. A name stays, without the word that it was given by. */
static void copy_edits(Packer *packer, const Value *map, const WordRemoval *removal)
{
    g_autoptr(Edits) all = edits_unpack(&(Task){0}, map);
    if (!all) {
        pack_object(packer, "edits", map);
        return;
    }
    g_autoptr(Edits) staying = edits_new(all->last_number, all->first_opened);
    for (guint i = 0; i < edits_count(all); i++) {
        Edit edit = *edits_at(all, i);
        if (edit.word && vocabulary_find(removal->staying, edit.word) == NO_ID)
            edit.word = NULL;
        if (edit.word || !edit_is_move(&edit))
            edits_add(staying, edit);
    }
    pack_map(packer, "edits");
    edits_pack(staying, packer);
    pack_end(packer);
}

/* Copies a map's fields into the open one. Returns false if some classes lose all their words. */
static bool copy_fields(Packer *packer, const Value *map, const WordRemoval *removal, bool is_root)
{
    g_autoptr(GArray) classes = staying_classes(map, removal);
    bool has_words = !classes || classes->len > 0;
    bool is_context = value_field(map, "spellings") && value_field(map, "own_rows");
    if (is_context)
        pack_context_words(packer, map, removal);
    for (uint32_t i = 0; i < map->via.map.size && has_words; i++) {
        const char *key = value_string(&map->via.map.ptr[i].key);
        const Value *value = &map->via.map.ptr[i].val;
        if (is_context && (strcmp(key, "spellings") == 0 || strcmp(key, "counts") == 0))
            continue;
        if (classes && strcmp(key, "words") == 0) {
            pack_uint(packer, key, classes->len);
        } else if (classes && strcmp(key, "map") == 0) {
            pack_binary(packer, key, classes->data, classes->len * sizeof(uint32_t));
        } else if (is_root && strcmp(key, "tokens") == 0) {
            pack_uint(packer, key, removal->tokens_staying(value_uint(value), removal->context));
        } else if (is_root && strcmp(key, "edits") == 0) {
            copy_edits(packer, value, removal);
        } else if (is_context && strcmp(key, "tokens") == 0) {
            pack_uint(packer, key, earlier_size(value_uint(value), removal));
        } else if (classes && strcmp(key, "history") == 0 && value->type == MSGPACK_OBJECT_MAP) {
            copy_history(packer, value, removal);
        } else if (value->type == MSGPACK_OBJECT_MAP) {
            pack_map(packer, key);
            has_words = copy_fields(packer, value, removal, false);
            pack_end(packer);
        } else {
            pack_object(packer, key, value);
        }
    }
    return has_words;
}

GBytes *grammar_without_words(GBytes *stored, const WordRemoval *removal)
{
    g_autoptr(Message) grammar = message_decode(stored, g_bytes_get_size(stored), &(Error){0});
    if (!grammar)
        return g_bytes_ref(stored);
    g_autoptr(Packer) packer = packer_new();
    return copy_fields(packer, message_root(grammar), removal, true) ? packer_finish(packer) : NULL;
}
