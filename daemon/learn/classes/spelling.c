/* A word's spelling features: as keys for counting, and as people read them. */
#include "daemon/learn/classes/spelling.h"

#include <xxhash.h>

#include "daemon/base/parallel.h"
#include "daemon/learn/classes/classes.h"

static bool is_letter(gunichar character)
{
    if (character < 0x80)
        return g_ascii_isalpha(character);
    return g_unichar_isalpha(character) || g_unichar_ismark(character);
}

static bool is_digit(gunichar character)
{
    if (character < 0x80)
        return g_ascii_isdigit(character);
    return g_unichar_isalnum(character) && !g_unichar_isalpha(character);
}

/* `letters` is the shape that a word of letters alone would have. */
static uint8_t shape_of(const char *spelling, uint8_t letters)
{
    bool has_letter = false, has_digit = false;
    for (const char *rest = spelling; *rest; rest = g_utf8_next_char(rest)) {
        gunichar character = g_utf8_get_char(rest);
        has_letter |= is_letter(character);
        has_digit |= is_digit(character);
    }
    if (!has_letter && !has_digit)
        return SHAPE_PUNCTUATION;
    return (has_digit ? SHAPE_DIGITS : letters) + (strchr(spelling, '-') ? SHAPE_HYPHENATED : 0);
}

uint8_t spelling_shape(const char *spelling)
{
    return shape_of(spelling, SHAPE_LOWER_CASE);
}

/* How a word is written inside sentences. */
typedef struct {
    uint64_t count, capitalised;
} Usage;

static void usage_add(Usage *usage, const Form *form)
{
    usage->count += form->count - form->first_count;
    if (form->marks & MARK_CAPITALISED)
        usage->capitalised += form->count - form->first_count;
}

static uint8_t shape_in_use(const char *spelling, Usage usage)
{
    if (!usage.count)
        return shape_of(spelling, SHAPE_ONLY_FIRST);
    return shape_of(spelling,
                    2 * usage.capitalised > usage.count ? SHAPE_CAPITALISED : SHAPE_LOWER_CASE);
}

typedef struct {
    const Word *words;
    const Usage *usages;
    uint8_t *shapes;
} Shaping;

static void find_shapes(void *context, uint32_t first, uint32_t end)
{
    const Shaping *work = context;
    for (uint32_t word = first; word < end; word++)
        work->shapes[word] = shape_in_use(work->words[word].spelling, work->usages[word]);
}

uint8_t *vocabulary_shapes(const Vocabulary *vocabulary)
{
    g_autofree Usage *usages = g_new0(Usage, vocabulary->word_count);
    for (uint32_t form = 0; form < vocabulary->form_count; form++)
        usage_add(&usages[vocabulary->forms[form].word], &vocabulary->forms[form]);
    uint8_t *shapes = g_new(uint8_t, vocabulary->word_count);
    parallel_ranges(vocabulary->word_count, find_shapes,
                    &(Shaping){vocabulary->words, usages, shapes});
    return shapes;
}

/* A letter's script; any other character is a digit, punctuation or a symbol. */
static uint32_t character_kind(const char *place)
{
    gunichar character = g_utf8_get_char(place);
    if (is_letter(character))
        return 3 + (uint32_t)g_unichar_get_script(character);
    if (is_digit(character))
        return 0;
    GUnicodeType type = g_unichar_type(character);
    return type >= G_UNICODE_CONNECT_PUNCTUATION && type <= G_UNICODE_OPEN_PUNCTUATION ? 1 : 2;
}

/* The shortest length of the band that holds `length`. */
static uint64_t length_band(glong length)
{
    if (length < 5)
        return length;
    return length < 7 ? 5 : length < 10 ? 7 : 10;
}

static uint64_t text_key(uint32_t feature, const void *start, size_t size)
{
    return XXH3_64bits_withSeed(start, size, feature) | 1;
}

static uint64_t number_key(uint32_t feature, uint64_t number)
{
    return text_key(feature, &number, sizeof number);
}

/* Such a syllable is as long as an ending of two or three letters, which would count as several
 * suffixes. In a word of one or two it is more often a part of the stem. */
static uint64_t syllable_key(gunichar last, glong length)
{
    return length > 2 && g_unichar_iswide(last) ? number_key(FEATURE_SYLLABLE, last) : 0;
}

void spelling_keys(const char *spelling, uint8_t shape, uint64_t count, uint64_t *keys)
{
    const char *end = spelling + strlen(spelling), *suffix = end;
    uint64_t scripts = PAIR_KEY(character_kind(spelling), character_kind(g_utf8_prev_char(end)));
    glong length = g_utf8_strlen(spelling, -1);
    keys[FEATURE_ANY] = number_key(FEATURE_ANY, 0);
    keys[FEATURE_SHAPE] = number_key(FEATURE_SHAPE, shape);
    keys[FEATURE_SCRIPTS] = number_key(FEATURE_SCRIPTS, scripts);
    keys[FEATURE_PREFIX] =
        text_key(FEATURE_PREFIX, spelling, g_utf8_next_char(spelling) - spelling);
    keys[FEATURE_LENGTH] = number_key(FEATURE_LENGTH, length_band(length));
    keys[FEATURE_FREQUENCY] =
        count ? number_key(FEATURE_FREQUENCY, (g_bit_storage(count) - 1) / 2) : 0;
    keys[FEATURE_SYLLABLE] = syllable_key(g_utf8_get_char(g_utf8_prev_char(end)), length);
    keys[FEATURE_ENDINGS] = 0;
    for (uint32_t feature = FEATURE_SUFFIX; feature < FEATURE_SUFFIX + SUFFIX_COUNT; feature++) {
        keys[feature] = 0;
        if (suffix == spelling)
            continue;
        suffix = g_utf8_prev_char(suffix);
        keys[feature] = text_key(feature, suffix, end - suffix);
    }
}

uint64_t spelling_endings_key(const char *spelling, const char *sibling)
{
    while (*spelling && g_utf8_get_char(spelling) == g_utf8_get_char(sibling)) {
        spelling = g_utf8_next_char(spelling);
        sibling = g_utf8_next_char(sibling);
    }
    uint64_t endings[] = {XXH3_64bits(spelling, strlen(spelling)),
                          XXH3_64bits(sibling, strlen(sibling))};
    return text_key(FEATURE_ENDINGS, endings, sizeof endings);
}

GStrv classes_spelling_features(const Counts *counts, uint32_t word)
{
    static const char *const shape_names[] = {"punctuation", "has a digit", "lower case",
                                              "capitalised", "only seen first"};
    const Vocabulary *vocabulary = counts->vocabulary;
    const char *spelling = vocabulary->words[word].spelling;
    Usage usage = {0};
    for (uint32_t form = 0; form < vocabulary->form_count; form++)
        if (vocabulary->forms[form].word == word)
            usage_add(&usage, &vocabulary->forms[form]);
    uint8_t shape = shape_in_use(spelling, usage);

    GPtrArray *features = g_ptr_array_new();
    g_ptr_array_add(features, g_strdup(shape_names[shape % SHAPE_HYPHENATED]));
    if (shape >= SHAPE_HYPHENATED)
        g_ptr_array_add(features, g_strdup("has a hyphen"));
    int first_size = (int)(g_utf8_next_char(spelling) - spelling);
    g_ptr_array_add(features, g_strdup_printf("prefix %.*s-", first_size, spelling));
    const char *suffix = spelling + strlen(spelling);
    for (uint32_t length = 0; length < SUFFIX_COUNT && suffix > spelling; length++) {
        suffix = g_utf8_prev_char(suffix);
        g_ptr_array_add(features, g_strdup_printf("suffix -%s", suffix));
    }
    g_ptr_array_add(features, NULL);
    return (GStrv)g_ptr_array_free(features, FALSE);
}
