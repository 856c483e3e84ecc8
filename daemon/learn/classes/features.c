/* Numbers the values of the spelling features. Each feature is counted on a thread of its own. */
#include "daemon/learn/classes/features.h"

#include "daemon/base/parallel.h"

enum { MAX_TABLE_CELLS = 1 << 26 };

typedef struct {
    uint32_t words, row;
} FeatureValue;

typedef struct {
    GHashTable *places; /* key -> 1 + its place in `values` */
    GArray *values;     /* FeatureValue */
} Feature;

struct FeatureIndex {
    Feature features[FEATURE_RELATIVE];
    uint32_t row_count;
};

typedef struct {
    FeatureIndex *index;
    const uint64_t *keys;
    size_t word_count;
    uint32_t *places; /* by feature and then word, so that threads share no cache line */
    uint32_t *rows;
} Numbering;

/* Keys are hashes already, and fit a pointer. */
static guint key_hash(gconstpointer key)
{
    return (guint)(GPOINTER_TO_SIZE(key) >> 32);
}

static uint32_t find_place(const Feature *feature, uint64_t key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(feature->places, GSIZE_TO_POINTER(key))) - 1;
}

static uint32_t count_value(const Feature *feature, uint64_t key)
{
    uint32_t place = find_place(feature, key);
    if (place == NO_ID) {
        FeatureValue value = {.row = NO_ID};
        place = feature->values->len;
        g_array_append_val(feature->values, value);
        g_hash_table_insert(feature->places, GSIZE_TO_POINTER(key), GUINT_TO_POINTER(place + 1));
    }
    g_array_index(feature->values, FeatureValue, place).words++;
    return place;
}

static void count_values(void *context, uint32_t first, uint32_t end)
{
    const Numbering *work = context;
    for (uint32_t number = first; number < end; number++) {
        Feature feature = {g_hash_table_new(key_hash, NULL),
                           g_array_new(FALSE, FALSE, sizeof(FeatureValue))};
        uint32_t *places = work->places + number * work->word_count;
        for (size_t word = 0; word < work->word_count; word++) {
            uint64_t key = work->keys[word * FEATURE_RELATIVE + number];
            places[word] = key ? count_value(&feature, key) : NO_ID;
        }
        work->index->features[number] = feature;
    }
}

static uint32_t values_with_at_least(const FeatureIndex *index, uint32_t words)
{
    uint32_t count = 0;
    for (uint32_t number = 0; number < FEATURE_RELATIVE; number++) {
        const GArray *values = index->features[number].values;
        for (guint place = 0; place < values->len; place++)
            count += g_array_index(values, FeatureValue, place).words >= words;
    }
    return count;
}

/* FEATURE_ANY's one value keeps row 0 even in a vocabulary of one word. */
static void assign_rows(FeatureIndex *index, uint32_t class_count)
{
    uint32_t fewest_words = 2;
    while (values_with_at_least(index, fewest_words) > MAX_TABLE_CELLS / CLASS_STRIDE(class_count))
        fewest_words += 1 + fewest_words / 8;
    for (uint32_t number = 0; number < FEATURE_RELATIVE; number++) {
        GArray *values = index->features[number].values;
        for (guint place = 0; place < values->len; place++) {
            FeatureValue *value = &g_array_index(values, FeatureValue, place);
            if (number == FEATURE_ANY || value->words >= fewest_words)
                value->row = index->row_count++;
        }
    }
}

static uint32_t row_at(const Feature *feature, uint32_t place)
{
    return place == NO_ID ? NO_ID : g_array_index(feature->values, FeatureValue, place).row;
}

static void write_rows(void *context, uint32_t first, uint32_t end)
{
    const Numbering *work = context;
    for (size_t word = first; word < end; word++)
        for (uint32_t number = 0; number < FEATURE_COUNT; number++)
            work->rows[word * FEATURE_COUNT + number] =
                number < FEATURE_RELATIVE ? row_at(&work->index->features[number],
                                                   work->places[number * work->word_count + word])
                                          : NO_ID;
}

FeatureIndex *feature_index_new(const uint64_t *keys, uint32_t word_count, uint32_t class_count,
                                uint32_t *rows)
{
    g_autofree uint32_t *places = g_new(uint32_t, ((size_t)word_count + 1) * FEATURE_RELATIVE);
    Numbering work = {g_new0(FeatureIndex, 1), keys, word_count, places, rows};
    parallel_each(FEATURE_RELATIVE, count_values, &work);
    assign_rows(work.index, class_count);
    parallel_ranges(word_count, write_rows, &work);
    return work.index;
}

void feature_index_free(FeatureIndex *index)
{
    for (uint32_t number = 0; index && number < FEATURE_RELATIVE; number++) {
        g_hash_table_unref(index->features[number].places);
        g_array_unref(index->features[number].values);
    }
    g_free(index);
}

uint32_t feature_index_row_count(const FeatureIndex *index)
{
    return index->row_count;
}

void feature_index_find(const FeatureIndex *index, const uint64_t *keys, uint32_t *rows)
{
    for (uint32_t number = 0; number < FEATURE_RELATIVE; number++) {
        const Feature *feature = &index->features[number];
        rows[number] = row_at(feature, find_place(feature, keys[number]));
    }
    for (uint32_t number = FEATURE_RELATIVE; number < FEATURE_COUNT; number++)
        rows[number] = NO_ID;
}
