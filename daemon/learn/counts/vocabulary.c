#include "daemon/learn/counts/vocabulary.h"

#include <stdbool.h>
#include <string.h>
#include <xxhash.h>

#include "daemon/base/parallel.h"
#include "daemon/learn/counts/punctuation.h"

enum { GROUP_FORMS = 32, LOOK_AHEAD = 8 }; /* so many cache misses overlap */

/* GHashTable would hash each spelling again, and miss the cache three times a look-up. */
typedef struct {
    const char *spelling; /* NULL when empty */
    uint32_t hash, id;
} IndexEntry;

struct SpellingIndex {
    IndexEntry *entries;
    size_t mask, used;
};

static SpellingIndex *index_new(void)
{
    SpellingIndex *index = g_new0(SpellingIndex, 1);
    index->mask = 255;
    index->entries = g_new0(IndexEntry, index->mask + 1);
    return index;
}

static SpellingIndex *index_copy(const SpellingIndex *index)
{
    SpellingIndex *copy = g_memdup2(index, sizeof *index);
    copy->entries = g_memdup2(index->entries, (index->mask + 1) * sizeof(IndexEntry));
    return copy;
}

static void index_free(SpellingIndex *index)
{
    g_free(index->entries);
    g_free(index);
}

/* The spelling's entry, or the empty one where it belongs. */
static IndexEntry *index_probe(const SpellingIndex *index, const char *spelling, uint32_t hash)
{
    for (size_t at = hash & index->mask;; at = (at + 1) & index->mask) {
        IndexEntry *entry = &index->entries[at];
        if (!entry->spelling || (entry->hash == hash && strcmp(entry->spelling, spelling) == 0))
            return entry;
    }
}

static void index_insert(SpellingIndex *index, IndexEntry added)
{
    *index_probe(index, added.spelling, added.hash) = added;
    if (++index->used * 2 <= index->mask)
        return;
    g_autofree IndexEntry *old = index->entries;
    size_t old_size = index->mask + 1;
    index->mask = old_size * 2 - 1;
    index->entries = g_new0(IndexEntry, index->mask + 1);
    parallel_touch(index->entries, (index->mask + 1) * sizeof(IndexEntry));
    for (size_t i = 0; i < old_size; i++)
        if (old[i].spelling)
            *index_probe(index, old[i].spelling, old[i].hash) = old[i];
}

static uint64_t hash_of(const char *spelling)
{
    return XXH3_64bits(spelling, strlen(spelling));
}

Vocabulary *vocabulary_new(void)
{
    Vocabulary *vocabulary = g_new0(Vocabulary, 1);
    vocabulary->word_index = index_new();
    vocabulary->form_index = index_new();
    vocabulary->strings = g_rc_box_new(GStringChunk *);
    *vocabulary->strings = g_string_chunk_new(1 << 16);
    vocabulary->references = 1;
    return vocabulary;
}

Vocabulary *vocabulary_ref(Vocabulary *vocabulary)
{
    vocabulary->references++;
    return vocabulary;
}

void vocabulary_own(Vocabulary **vocabulary)
{
    Vocabulary *shared = *vocabulary;
    if (shared->references == 1)
        return;
    Vocabulary *copy = *vocabulary = g_memdup2(shared, sizeof *shared);
    copy->words = g_memdup2(shared->words, shared->word_room * sizeof(Word));
    copy->forms = g_memdup2(shared->forms, shared->form_room * sizeof(Form));
    copy->word_index = index_copy(shared->word_index);
    copy->form_index = index_copy(shared->form_index);
    copy->strings = g_rc_box_acquire(shared->strings);
    copy->references = 1;
    shared->references--;
}

static void strings_clear(void *strings)
{
    g_string_chunk_free(*(GStringChunk **)strings);
}

void vocabulary_free(Vocabulary *vocabulary)
{
    if (!vocabulary || --vocabulary->references > 0)
        return;
    index_free(vocabulary->word_index);
    index_free(vocabulary->form_index);
    g_rc_box_release_full(vocabulary->strings, strings_clear);
    g_free(vocabulary->words);
    g_free(vocabulary->forms);
    g_free(vocabulary);
}

uint32_t vocabulary_find(const Vocabulary *vocabulary, const char *folded)
{
    const IndexEntry *entry = index_probe(vocabulary->word_index, folded, hash_of(folded));
    return entry->spelling ? entry->id : NO_ID;
}

uint64_t spelling_prefix(const char *spelling)
{
    uint64_t prefix = 0;
    memcpy(&prefix, spelling, strnlen(spelling, sizeof prefix));
    return GUINT64_FROM_BE(prefix);
}

uint8_t spelling_marks(const char *spelling)
{
    uint32_t letters = 0, capitals = 0;
    uint8_t marks = 0;
    for (const char *at = spelling; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (!g_unichar_isalpha(character))
            continue;
        GUnicodeType type = g_unichar_type(character);
        bool is_capital = type == G_UNICODE_UPPERCASE_LETTER || type == G_UNICODE_TITLECASE_LETTER;
        if (letters++ == 0 && is_capital)
            marks = MARK_CAPITALISED;
        capitals += is_capital;
    }
    return punctuation_marks(spelling) | marks |
           (letters >= 2 && capitals == letters ? MARK_ALL_CAPITALS : 0);
}

/* What can be worked out about a new form while the vocabulary is only read, on any thread. */
typedef struct {
    uint64_t word_hash;
    uint32_t hash;
    uint8_t marks;
} NewForm;

static NewForm new_form_of(const char *spelling, const char *folded)
{
    return (NewForm){hash_of(folded), hash_of(spelling), spelling_marks(spelling)};
}

static uint32_t intern_word(Vocabulary *vocabulary, const char *folded, uint64_t hash,
                            const Form *first_form)
{
    const IndexEntry *entry = index_probe(vocabulary->word_index, folded, hash);
    if (entry->spelling)
        return entry->id;
    if (vocabulary->word_count == vocabulary->word_room) {
        vocabulary->word_room = MAX(vocabulary->word_room * 2, 256);
        vocabulary->words = g_renew(Word, vocabulary->words, vocabulary->word_room);
    }
    uint32_t id = vocabulary->word_count++;
    Word *word = &vocabulary->words[id];
    *word = (Word){
        .spelling = strcmp(folded, first_form->spelling) == 0
                        ? first_form->spelling
                        : g_string_chunk_insert(*vocabulary->strings, folded),
        .hash = hash,
        .usual_form = (uint32_t)(first_form - vocabulary->forms),
    };
    index_insert(vocabulary->word_index, (IndexEntry){word->spelling, word->hash, id});
    return id;
}

static uint32_t intern_form(Vocabulary *vocabulary, const char *spelling, const char *folded,
                            NewForm new)
{
    const IndexEntry *entry = index_probe(vocabulary->form_index, spelling, new.hash);
    if (entry->spelling)
        return entry->id;
    if (vocabulary->form_count == vocabulary->form_room) {
        vocabulary->form_room = MAX(vocabulary->form_room * 2, 256);
        vocabulary->forms = g_renew(Form, vocabulary->forms, vocabulary->form_room);
    }
    uint32_t id = vocabulary->form_count++;
    Form *form = &vocabulary->forms[id];
    *form = (Form){.spelling = g_string_chunk_insert(*vocabulary->strings, spelling),
                   .marks = new.marks};
    form->word = intern_word(vocabulary, folded, new.word_hash, form);
    index_insert(vocabulary->form_index, (IndexEntry){form->spelling, new.hash, id});
    return id;
}

/* A capital at a sentence's start says little. A full tie goes to the apostrophe that people can
 * type, and then to lower case, which sorts last. */
static bool is_more_usual(const Form *form, const Form *other)
{
    uint64_t inside = form->count - form->first_count;
    uint64_t other_inside = other->count - other->first_count;
    if (inside != other_inside)
        return inside > other_inside;
    if (form->count != other->count)
        return form->count > other->count;
    bool is_typed = strchr(form->spelling, '\'') != NULL;
    if (is_typed != (strchr(other->spelling, '\'') != NULL))
        return is_typed;
    return strcmp(form->spelling, other->spelling) > 0;
}

static void offer_as_usual(Vocabulary *vocabulary, uint32_t id)
{
    const Form *form = &vocabulary->forms[id];
    Word *word = &vocabulary->words[form->word];
    if (word->usual_form != id && is_more_usual(form, &vocabulary->forms[word->usual_form]))
        word->usual_form = id;
}

static void add_counts(Vocabulary *vocabulary, uint32_t id, uint64_t count, uint64_t first_count)
{
    Form *form = &vocabulary->forms[id];
    form->count += count;
    form->first_count += first_count;
    vocabulary->words[form->word].count += count;
    offer_as_usual(vocabulary, id);
}

uint32_t vocabulary_add(Vocabulary *vocabulary, const char *spelling, const char *folded,
                        uint64_t count, uint64_t first_count)
{
    uint32_t id = intern_form(vocabulary, spelling, folded, new_form_of(spelling, folded));
    add_counts(vocabulary, id, count, first_count);
    return id;
}

/* A batch goes in by two passes. The first, on all cores, counts the forms that are known. The
 * second is serial: it adds the new ones, in order of arrival, and settles the usual forms. */
typedef struct {
    Vocabulary *vocabulary;
    const BatchForm *forms;
    bool with_counts;
    uint32_t *ids;      /* after the first pass, NO_ID for a new form */
    bool *is_rival;     /* it is known, but not its word's usual form */
    NewForm *new_forms; /* set for the new ones */
} Intake;

static void count_known_form(const Intake *intake, uint32_t i)
{
    Form *form = &intake->vocabulary->forms[intake->ids[i]];
    Word *word = &intake->vocabulary->words[form->word];
    intake->is_rival[i] = word->usual_form != intake->ids[i];
    if (!intake->with_counts)
        return;
    __atomic_fetch_add(&form->count, intake->forms[i].count, __ATOMIC_RELAXED);
    __atomic_fetch_add(&form->first_count, intake->forms[i].first_count, __ATOMIC_RELAXED);
    __atomic_fetch_add(&word->count, intake->forms[i].count, __ATOMIC_RELAXED);
}

/* A known form misses the cache at its slot, then at its spelling and counts, then at its word.
 * Taking each of these steps for a group of forms at once lets the misses overlap. */
static void count_known_group(const Intake *intake, uint32_t first, uint32_t end)
{
    const Vocabulary *vocabulary = intake->vocabulary;
    const SpellingIndex *index = vocabulary->form_index;
    uint32_t *ids = intake->ids, *hashes = ids; /* each id replaces its hash */
    for (uint32_t i = first; i < end; i++) {
        hashes[i] = hash_of(intake->forms[i].spelling);
        __builtin_prefetch(&index->entries[hashes[i] & index->mask]);
    }
    for (uint32_t i = first; i < end; i++) {
        size_t at = hashes[i] & index->mask;
        while (index->entries[at].spelling && index->entries[at].hash != hashes[i])
            at = (at + 1) & index->mask;
        if (index->entries[at].spelling) {
            __builtin_prefetch(index->entries[at].spelling);
            __builtin_prefetch(&vocabulary->forms[index->entries[at].id], 1);
        }
    }
    for (uint32_t i = first; i < end; i++) {
        const IndexEntry *entry = index_probe(index, intake->forms[i].spelling, hashes[i]);
        ids[i] = entry->spelling ? entry->id : NO_ID;
        if (entry->spelling)
            __builtin_prefetch(&vocabulary->words[vocabulary->forms[entry->id].word], 1);
    }
    for (uint32_t i = first; i < end; i++)
        if (ids[i] != NO_ID)
            count_known_form(intake, i);
        else
            intake->new_forms[i] = new_form_of(intake->forms[i].spelling, intake->forms[i].folded);
}

static void count_known_forms(void *intake, uint32_t first, uint32_t end)
{
    for (; first < end; first += GROUP_FORMS)
        count_known_group(intake, first, MIN(first + GROUP_FORMS, end));
}

static void add_new_forms(const Intake *intake, const uint32_t *places, uint32_t count)
{
    Vocabulary *vocabulary = intake->vocabulary;
    const SpellingIndex *forms = vocabulary->form_index, *words = vocabulary->word_index;
    for (uint32_t at = 0; at < count; at++) {
        uint32_t i = places[at], later = places[MIN(at + LOOK_AHEAD, count - 1)];
        __builtin_prefetch(&forms->entries[intake->new_forms[later].hash & forms->mask], 1);
        __builtin_prefetch(&words->entries[intake->new_forms[later].word_hash & words->mask], 1);
        __builtin_prefetch(intake->forms[later].spelling);
        const BatchForm *form = &intake->forms[i];
        intake->ids[i] =
            intern_form(vocabulary, form->spelling, form->folded, intake->new_forms[i]);
        add_counts(vocabulary, intake->ids[i], intake->with_counts ? form->count : 0,
                   intake->with_counts ? form->first_count : 0);
    }
}

void vocabulary_add_batch(Vocabulary *vocabulary, const Batch *batch, bool with_counts,
                          uint32_t *form_ids)
{
    uint32_t count = batch->form_count, new_count = 0;
    g_autofree bool *is_rival = g_new0(bool, count);
    g_autofree NewForm *new_forms = g_new(NewForm, count);
    g_autofree uint32_t *new_places = g_new(uint32_t, count);
    Intake intake = {vocabulary, batch->forms, with_counts, form_ids, is_rival, new_forms};
    parallel_ranges(count, count_known_forms, &intake);
    for (uint32_t i = 0; i < count; i++)
        if (form_ids[i] == NO_ID)
            new_places[new_count++] = i;
        else if (is_rival[i])
            offer_as_usual(vocabulary, form_ids[i]);
    add_new_forms(&intake, new_places, new_count);
}
