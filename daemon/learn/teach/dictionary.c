#include "daemon/learn/teach/dictionary.h"

#include <stdlib.h>

static int by_value(const void *first, const void *second)
{
    uint64_t one = *(const uint64_t *)first, other = *(const uint64_t *)second;
    return (one > other) - (one < other);
}

Dictionary dictionary_new(const TeachWord *words, uint32_t count)
{
    Dictionary dictionary = {
        .count = count, .hashes = g_new(uint64_t, count + 1), .entries = g_new(Entry, count + 1)};
    for (uint32_t word = 0; word < count; word++) {
        dictionary.hashes[word] = words[word].hash;
        dictionary.entries[word] = (Entry){.usual_tag = UPOS_NONE};
    }
    qsort(dictionary.hashes, count, sizeof *dictionary.hashes, by_value);
    return dictionary;
}

void dictionary_clear(Dictionary *dictionary)
{
    g_clear_pointer(&dictionary->hashes, g_free);
    g_clear_pointer(&dictionary->entries, g_free);
    g_clear_pointer(&dictionary->leanings, buffer_free);
}

void dictionary_upload(Task *task, Dictionary *dictionary)
{
    size_t size = (size_t)dictionary->count * TAG_STRIDE;
    g_autofree int16_t *leanings = g_new0(int16_t, size + 1);
    for (size_t entry = 0; entry < dictionary->count; entry++)
        for (unsigned tag = 0; tag < UPOS_COUNT; tag++)
            leanings[entry * TAG_STRIDE + tag] = CLAMP(
                dictionary->entries[entry].leanings[tag] * LEANING_UNIT, INT16_MIN, INT16_MAX);
    buffer_free(dictionary->leanings);
    dictionary->leanings = buffer_from(task, leanings, size * sizeof *leanings);
}

uint32_t dictionary_find(const Dictionary *dictionary, uint64_t hash)
{
    const uint64_t *found = dictionary->count ? bsearch(&hash, dictionary->hashes,
                                                        dictionary->count, sizeof hash, by_value)
                                              : NULL;
    return found ? (uint32_t)(found - dictionary->hashes) : NO_ID;
}

void dictionary_pack(const Dictionary *dictionary, const char *key, Packer *packer)
{
    pack_map(packer, key);
    pack_binary(packer, "hashes", dictionary->hashes, dictionary->count * sizeof(uint64_t));
    pack_binary(packer, "entries", dictionary->entries, dictionary->count * sizeof(Entry));
    pack_end(packer);
}

Dictionary dictionary_unpack(Task *task, const Value *map)
{
    size_t size = 0;
    field_bytes(map, "hashes", &size);
    Dictionary dictionary = {.count = size / sizeof(uint64_t)};
    dictionary.hashes = field_copy(map, "hashes", dictionary.count * sizeof(uint64_t));
    dictionary.entries = field_copy(map, "entries", dictionary.count * sizeof(Entry));
    bool is_sound = size == 0 || (dictionary.hashes && dictionary.entries);
    for (uint32_t entry = 0; is_sound && entry < dictionary.count; entry++)
        is_sound = dictionary.entries[entry].usual_tag <= UPOS_NONE &&
                   (entry == 0 || dictionary.hashes[entry - 1] <= dictionary.hashes[entry]);
    if (is_sound)
        dictionary_upload(task, &dictionary);
    else
        task_fail(task, ERROR_STORE, "the stored dictionary of what was taught is damaged");
    return dictionary;
}
