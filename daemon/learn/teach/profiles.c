#include "daemon/learn/teach/profiles.h"

#include <math.h>
#include <string.h>

enum { GROUP_SLOTS = NO_GROUP + 2, BOUNDARY_SLOT = NO_GROUP + 1, TAG_SLOTS = UPOS_NONE + 1 };

typedef struct {
    bool is_suffix;
    unsigned length;
} Affix;
static const Affix AFFIXES[] = {{true, 1}, {true, 2}, {true, 3}, {false, 1}, {false, 4}};
/* A rare word's neighbours are smoothed with those of the words that share this. */
static const Affix SMOOTHING_AFFIX = {true, 3};

/* The profile's layout. */
enum {
    LEFT_GROUPS = 0,
    RIGHT_GROUPS = LEFT_GROUPS + GROUP_SLOTS,
    LEFT_TAGS = RIGHT_GROUPS + GROUP_SLOTS,
    RIGHT_TAGS = LEFT_TAGS + TAG_SLOTS,
    AFFIX_TAGS = RIGHT_TAGS + TAG_SLOTS,
    FREQUENCY = AFFIX_TAGS + G_N_ELEMENTS(AFFIXES) * UPOS_COUNT, /* one of FREQUENCY_BANDS is set */
    FREQUENCY_BANDS = 8,
    CAPITALS = FREQUENCY + FREQUENCY_BANDS, /* inside sentences: unseen, never, always, at times */
};
G_STATIC_ASSERT(CAPITALS + 4 <= PROFILE_LENGTH);

/* A larger value is learned from faster. */
static const float NEIGHBOUR_SCALE = 2 * PROFILE_ONE, AFFIX_SCALE = 1.5f * PROFILE_ONE;
enum { COMMON_WORD_TOKENS = 1000 }; /* a common word stands more than once in so many */

static int8_t *profile_of(const Profiles *profiles, uint32_t word)
{
    return profiles->values + (size_t)profiles->sample->words[word].entry * PROFILE_LENGTH;
}

/* For each word, the mean over its tokens of `width` counts; and the sums of those means over the
 * words that have an affix, with the number of such words after them. */
typedef struct {
    const Profiles *profiles;
    const uint32_t *rows;
    size_t stride, width;
    float unit; /* what one token counts as */
    uint32_t *families;
    float *sums;
} Means;

static float own_mean(const Means *means, uint32_t word, size_t column)
{
    return (float)means->rows[word * means->stride + column] /
           (means->unit * (float)means->profiles->counts[word]);
}

static float *family_sums(const Means *means, uint32_t word)
{
    return means->sums + means->families[word] * (means->width + 1);
}

static void means_clear(Means *means)
{
    g_clear_pointer(&means->families, g_free);
    g_clear_pointer(&means->sums, g_free);
}

static void sum_by_affix(Means *means, Affix affix)
{
    const Reading *sample = means->profiles->sample;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    means->families = g_new(uint32_t, sample->word_count);
    for (uint32_t word = 0; word < sample->word_count; word++) {
        const TeachWord *spelled = &sample->words[word];
        void *key = GUINT_TO_POINTER(
            (affix.is_suffix ? spelled->suffixes : spelled->prefixes)[affix.length - 1]);
        if (!g_hash_table_contains(numbers, key))
            g_hash_table_insert(numbers, key, GUINT_TO_POINTER(g_hash_table_size(numbers)));
        means->families[word] = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
    }
    means->sums = g_new0(float, g_hash_table_size(numbers) * (means->width + 1));
    for (uint32_t word = 0; word < sample->word_count; word++) {
        float *sums = family_sums(means, word);
        for (size_t column = 0; column < means->width; column++)
            sums[column] += own_mean(means, word, column);
        sums[means->width]++;
    }
}

/* The root of each neighbour's share, less that in the whole sample. */
static void set_neighbours(Means means, size_t place)
{
    const Profiles *profiles = means.profiles;
    const Reading *sample = profiles->sample;
    g_autofree double *overall = g_new0(double, means.width);
    for (uint32_t word = 0; word < sample->word_count; word++)
        for (size_t column = 0; column < means.width; column++)
            overall[column] += means.rows[word * means.stride + column];
    for (size_t column = 0; column < means.width; column++)
        overall[column] = sqrt(overall[column] / means.unit / MAX(sample->token_count, 1));

    sum_by_affix(&means, SMOOTHING_AFFIX);
    for (uint32_t word = 0; word < sample->word_count; word++) {
        const float *sums = family_sums(&means, word), count = (float)profiles->counts[word];
        for (size_t column = 0; column < means.width; column++) {
            float own = own_mean(&means, word, column) * count;
            float share = (own + sums[column] / sums[means.width]) / (count + 1);
            profile_of(profiles, word)[place + column] =
                (int8_t)lrint(NEIGHBOUR_SCALE * (sqrtf(share) - overall[column]));
        }
    }
    means_clear(&means);
}

static void set_affix_tags(Means means, Affix affix, size_t place)
{
    sum_by_affix(&means, affix);
    for (uint32_t word = 0; word < means.profiles->sample->word_count; word++) {
        const float *sums = family_sums(&means, word);
        for (size_t tag = 0; tag < UPOS_COUNT; tag++)
            profile_of(means.profiles, word)[place + tag] = (int8_t)lrintf(
                AFFIX_SCALE * (sums[tag] - own_mean(&means, word, tag)) / sums[UPOS_COUNT]);
    }
    means_clear(&means);
}

static void set_neighbouring_groups(const Profiles *profiles, int offset, size_t place)
{
    const Reading *sample = profiles->sample;
    g_autofree uint32_t *rows = g_new0(uint32_t, (size_t)sample->word_count * GROUP_SLOTS);
    for (uint32_t i = 0; i < sample->token_count; i++) {
        const TeachToken *token = &sample->tokens[i];
        bool is_inside =
            i + offset < sample->token_count && token[offset].sentence == token->sentence;
        rows[(size_t)token->word * GROUP_SLOTS +
             (is_inside ? token[offset].groups[CUT_FINE] : BOUNDARY_SLOT)]++;
    }
    set_neighbours((Means){profiles, rows, GROUP_SLOTS, GROUP_SLOTS, .unit = 1}, place);
}

static void set_capitals(const Profiles *profiles)
{
    enum { SEEN_SMALL = 1, SEEN_CAPITAL = 2 };
    const Reading *sample = profiles->sample;
    g_autofree uint8_t *seen = g_new0(uint8_t, sample->word_count);
    for (const TeachToken *token = sample->tokens; token < sample->tokens + sample->token_count;
         token++)
        if (!(token->marks & MARK_CAPITALISED))
            seen[token->word] |= SEEN_SMALL;
        else if (!(token->marks & MARK_FIRST))
            seen[token->word] |= SEEN_CAPITAL;
    for (uint32_t word = 0; word < sample->word_count; word++)
        profile_of(profiles, word)[CAPITALS + seen[word]] = PROFILE_ONE;
}

static void upload(Task *task, Profiles *profiles)
{
    buffer_free(profiles->device_values);
    profiles->device_values =
        buffer_from(task, profiles->values, (size_t)profiles->sample->word_count * PROFILE_LENGTH);
}

Profiles profiles_new(Task *task, const Reading *sample, Dictionary *dictionary)
{
    Profiles profiles = {.sample = sample,
                         .counts = g_new0(uint32_t, sample->word_count),
                         .values = g_malloc0_n(sample->word_count + 1, PROFILE_LENGTH)};
    for (uint32_t token = 0; token < sample->token_count; token++)
        profiles.counts[sample->tokens[token].word]++;
    for (uint32_t word = 0; word < sample->word_count; word++) {
        uint32_t count = profiles.counts[word], band = MIN(g_bit_storage(count), FREQUENCY_BANDS);
        profile_of(&profiles, word)[FREQUENCY + band - 1] = PROFILE_ONE;
        dictionary->entries[sample->words[word].entry].is_common =
            count > sample->token_count / COMMON_WORD_TOKENS;
    }
    set_neighbouring_groups(&profiles, -1, LEFT_GROUPS);
    set_neighbouring_groups(&profiles, 1, RIGHT_GROUPS);
    set_capitals(&profiles);
    upload(task, &profiles);
    return profiles;
}

void profiles_clear(Profiles *profiles)
{
    g_free(profiles->counts);
    g_free(profiles->values);
    g_free(profiles->survey);
    buffer_free(profiles->device_values);
}

static Means survey_columns(const Profiles *profiles, size_t first, size_t width)
{
    return (Means){profiles, profiles->survey + first, SURVEY_WIDTH, width, .unit = WHOLE_SHARE};
}

static uint8_t usual_tag(const Profiles *profiles, uint32_t word)
{
    const uint32_t *shares = profiles->survey + (size_t)word * SURVEY_WIDTH + SURVEY_OWN;
    uint8_t best = 0;
    for (unsigned tag = 1; tag < UPOS_COUNT; tag++)
        best = shares[tag] > shares[best] ? tag : best;
    return best;
}

void profiles_add_tags(Task *task, Profiles *profiles, const Buffer *shares, Dictionary *dictionary)
{
    const Reading *sample = profiles->sample;
    size_t size = (size_t)sample->word_count * SURVEY_WIDTH * sizeof(uint32_t);
    g_autoptr(Buffer) rows = buffer_zeroed(task, size);
    launch(task, "teach/tags.survey", sample->token_count, sample->device_tokens,
           sample->token_count, shares, rows);
    g_free(profiles->survey);
    profiles->survey = buffer_download(task, rows, size);

    set_neighbours(survey_columns(profiles, SURVEY_LEFT, TAG_SLOTS), LEFT_TAGS);
    set_neighbours(survey_columns(profiles, SURVEY_RIGHT, TAG_SLOTS), RIGHT_TAGS);
    for (size_t i = 0; i < G_N_ELEMENTS(AFFIXES); i++)
        set_affix_tags(survey_columns(profiles, SURVEY_OWN, UPOS_COUNT), AFFIXES[i],
                       AFFIX_TAGS + i * UPOS_COUNT);
    for (uint32_t word = 0; word < sample->word_count; word++)
        dictionary->entries[sample->words[word].entry].usual_tag = usual_tag(profiles, word);
    upload(task, profiles);
}
