/* Names follow classes. Pairs of an old and a new class are taken by falling weight in common, and
 * a name passes when neither of the pair is spoken for. */
#include "daemon/learn/classes/names.h"

/* Words are folded, so a name with a capital is never mistaken for one. */
#define NAME_PREFIX "C"

enum {
    /* A name would mislead if the two had less than this part of the smaller one in common. */
    LEAST_PART = 4,
    /* Users' names with higher numbers are left out of the count, which so never overflows. */
    HIGHEST_COUNTED_NAME = 1 << 30,
};

typedef struct {
    uint32_t old_class, new_class;
    uint64_t weight;
} Overlap;

static int by_classes(const void *one, const void *other)
{
    const Overlap *first = one, *second = other;
    uint64_t first_key = PAIR_KEY(first->new_class, first->old_class);
    uint64_t second_key = PAIR_KEY(second->new_class, second->old_class);
    return (first_key > second_key) - (first_key < second_key);
}

static int by_falling_weight(const void *one, const void *other)
{
    const Overlap *first = one, *second = other;
    if (first->weight != second->weight)
        return first->weight > second->weight ? -1 : 1;
    return by_classes(one, other);
}

/* Each pair of classes that share words, the heaviest first. */
static GArray *find_overlaps(const Succession *succession)
{
    GArray *overlaps = g_array_new(FALSE, FALSE, sizeof(Overlap));
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL); /* pair -> 1 + its place */
    for (uint32_t word = 0; word < succession->word_count; word++) {
        Overlap pair = {succession->old_classes[word], succession->new_classes[word], 0};
        if (pair.old_class == NO_ID || pair.new_class == NO_ID)
            continue;
        void *key =
            GSIZE_TO_POINTER((size_t)pair.old_class * succession->new_count + pair.new_class);
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, key));
        if (!place) {
            place = g_array_append_val(overlaps, pair)->len;
            g_hash_table_insert(places, key, GUINT_TO_POINTER(place));
        }
        g_array_index(overlaps, Overlap, place - 1).weight += succession->weights[word];
    }
    g_array_sort(overlaps, by_falling_weight);
    return overlaps;
}

static uint32_t *no_classes(uint32_t count)
{
    return memset(g_new(uint32_t, count + 1), 0xff, count * sizeof(uint32_t));
}

uint32_t *succession_namesakes(const Succession *succession)
{
    g_autoptr(GArray) overlaps = find_overlaps(succession);
    g_autofree uint64_t *old_weights = g_new0(uint64_t, succession->old_count);
    g_autofree uint64_t *new_weights = g_new0(uint64_t, succession->new_count);
    for (guint i = 0; i < overlaps->len; i++) {
        Overlap overlap = g_array_index(overlaps, Overlap, i);
        old_weights[overlap.old_class] += overlap.weight;
        new_weights[overlap.new_class] += overlap.weight;
    }
    g_autofree bool *has_heir = g_new0(bool, succession->old_count);
    uint32_t *namesakes = no_classes(succession->new_count);
    for (guint i = 0; i < overlaps->len; i++) {
        Overlap overlap = g_array_index(overlaps, Overlap, i);
        uint64_t smaller = MIN(old_weights[overlap.old_class], new_weights[overlap.new_class]);
        if (has_heir[overlap.old_class] || namesakes[overlap.new_class] != NO_ID ||
            overlap.weight < smaller / LEAST_PART)
            continue;
        has_heir[overlap.old_class] = true;
        namesakes[overlap.new_class] = overlap.old_class;
    }
    return namesakes;
}

char *class_name_new(uint32_t number)
{
    return g_strdup_printf(NAME_PREFIX "%u", number);
}

uint32_t classes_first_unused_number(const Classes *classes)
{
    uint32_t unused = MIN(classes->history.next_name, HIGHEST_COUNTED_NAME);
    for (char **name = classes->names; *name; name++) {
        guint64 number;
        if (g_str_has_prefix(*name, NAME_PREFIX) &&
            g_ascii_string_to_unsigned(*name + strlen(NAME_PREFIX), 10, unused,
                                       HIGHEST_COUNTED_NAME, &number, NULL))
            unused = MIN(number + 1, HIGHEST_COUNTED_NAME);
    }
    return unused;
}

static char *unused_name(const Classes *standing, uint32_t *number)
{
    for (;;) {
        g_autofree char *name = class_name_new((*number)++);
        if (!g_strv_contains((const char *const *)standing->names, name))
            return g_steal_pointer(&name);
    }
}

void classes_inherit_names(Classes *classes, const Classes *standing, const uint32_t *namesakes)
{
    uint32_t number = classes_first_unused_number(standing);
    for (uint32_t id = 0; id < classes->class_count; id++) {
        g_free(classes->names[id]);
        classes->names[id] = namesakes[id] == NO_ID ? unused_name(standing, &number)
                                                    : g_strdup(standing->names[namesakes[id]]);
    }
    classes->history.next_name = number;
}

void classes_name_after(Classes *classes, const Counts *counts, const Classes *standing)
{
    if (!standing)
        return;
    uint32_t word_count = MIN(classes->word_count, standing->word_count);
    g_autofree uint64_t *weights = g_new(uint64_t, word_count);
    for (uint32_t word = 0; word < word_count; word++)
        weights[word] = counts->vocabulary->words[word].count;
    Succession succession = {word_count,
                             standing->class_count,
                             classes->class_count,
                             standing->word_classes,
                             classes->word_classes,
                             weights};
    g_autofree uint32_t *namesakes = succession_namesakes(&succession);
    classes_inherit_names(classes, standing, namesakes);
}
