/* Numbers the values of the spelling features. */
#include "daemon/learn/classes/features.h"

enum { MAX_TABLE_CELLS = 1 << 26 };

typedef struct {
    uint32_t words, row;
} FeatureValue;

struct FeatureIndex {
    GHashTable *places; /* key -> 1 + its place in `values` */
    GArray *values;     /* FeatureValue */
    uint32_t row_count;
};

/* Keys are hashes already, and fit a pointer. */
static guint key_hash(gconstpointer key)
{
    return (guint)(GPOINTER_TO_SIZE(key) >> 32);
}

static uint32_t find_place(const FeatureIndex *index, uint64_t key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(index->places, GSIZE_TO_POINTER(key))) - 1;
}

static uint32_t count_value(FeatureIndex *index, uint64_t key)
{
    uint32_t place = find_place(index, key);
    if (place == NO_ID) {
        FeatureValue value = {.row = NO_ID};
        place = index->values->len;
        g_array_append_val(index->values, value);
        g_hash_table_insert(index->places, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(place + 1));
    }
    g_array_index(index->values, FeatureValue, place).words++;
    return place;
}

static uint32_t values_with_at_least(const FeatureIndex *index, uint32_t words)
{
    uint32_t count = 0;
    for (guint place = 0; place < index->values->len; place++)
        count += g_array_index(index->values, FeatureValue, place).words >= words;
    return count;
}

/* The first value is FEATURE_ANY's, which keeps row 0 even in a vocabulary of one word. */
static void assign_rows(FeatureIndex *index, uint32_t class_count)
{
    uint32_t fewest_words = 2;
    while (values_with_at_least(index, fewest_words) > MAX_TABLE_CELLS / CLASS_STRIDE(class_count))
        fewest_words += 1 + fewest_words / 8;
    for (guint place = 0; place < index->values->len; place++) {
        FeatureValue *value = &g_array_index(index->values, FeatureValue, place);
        if (place == 0 || value->words >= fewest_words)
            value->row = index->row_count++;
    }
}

static uint32_t row_at(const FeatureIndex *index, uint32_t place)
{
    return place == NO_ID ? NO_ID : g_array_index(index->values, FeatureValue, place).row;
}

FeatureIndex *feature_index_new(const uint64_t *keys, uint32_t word_count, uint32_t class_count,
                                uint32_t *rows)
{
    FeatureIndex *index = g_new0(FeatureIndex, 1);
    index->places = g_hash_table_new(key_hash, NULL);
    index->values = g_array_new(FALSE, FALSE, sizeof(FeatureValue));
    for (size_t word = 0; word < word_count; word++)
        for (uint32_t feature = 0; feature < FEATURE_COUNT; feature++) {
            uint64_t key = feature < FEATURE_RELATIVE ? keys[word * FEATURE_RELATIVE + feature] : 0;
            rows[word * FEATURE_COUNT + feature] = key ? count_value(index, key) : NO_ID;
        }
    assign_rows(index, class_count);
    for (size_t at = 0; at < (size_t)word_count * FEATURE_COUNT; at++)
        rows[at] = row_at(index, rows[at]);
    return index;
}

void feature_index_free(FeatureIndex *index)
{
    if (!index)
        return;
    g_hash_table_unref(index->places);
    g_array_unref(index->values);
    g_free(index);
}

uint32_t feature_index_row_count(const FeatureIndex *index)
{
    return index->row_count;
}

void feature_index_find(const FeatureIndex *index, const uint64_t *keys, uint32_t *rows)
{
    for (uint32_t feature = 0; feature < FEATURE_COUNT; feature++)
        rows[feature] =
            feature < FEATURE_RELATIVE ? row_at(index, find_place(index, keys[feature])) : NO_ID;
}
