#include "daemon/learn/counts/vocabulary.h"

#include <stdbool.h>
#include <string.h>
#include <xxhash.h>

#include "daemon/base/parallel.h"
#include "daemon/learn/counts/punctuation.h"

enum { LOOK_AHEAD = 16 }; /* so many cache misses overlap */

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

/* What can be worked out about a form while the vocabulary is only read, on any thread. */
typedef struct {
    uint32_t id, word; /* NO_ID if the vocabulary lacks the form, or its word too */
    uint32_t hash;
    uint8_t marks;      /* only of a new form */
    uint64_t word_hash; /* likewise */
} FormLookup;

static FormLookup look_up(const Vocabulary *vocabulary, const char *spelling, const char *folded)
{
    FormLookup found = {.id = NO_ID, .hash = hash_of(spelling)};
    const IndexEntry *entry = index_probe(vocabulary->form_index, spelling, found.hash);
    if (entry->spelling)
        return (FormLookup){.id = entry->id, .word = vocabulary->forms[entry->id].word};
    found.marks = spelling_marks(spelling);
    found.word_hash = hash_of(folded);
    entry = index_probe(vocabulary->word_index, folded, found.word_hash);
    found.word = entry->spelling ? entry->id : NO_ID;
    return found;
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

/* The form or its word may have been added since the look-up. */
static uint32_t intern_form(Vocabulary *vocabulary, const BatchForm *given, const FormLookup *found)
{
    const IndexEntry *entry = index_probe(vocabulary->form_index, given->spelling, found->hash);
    if (entry->spelling)
        return entry->id;
    if (vocabulary->form_count == vocabulary->form_room) {
        vocabulary->form_room = MAX(vocabulary->form_room * 2, 256);
        vocabulary->forms = g_renew(Form, vocabulary->forms, vocabulary->form_room);
    }
    uint32_t id = vocabulary->form_count++;
    Form *form = &vocabulary->forms[id];
    *form = (Form){.spelling = g_string_chunk_insert(*vocabulary->strings, given->spelling),
                   .word = found->word,
                   .marks = found->marks};
    if (form->word == NO_ID)
        form->word = intern_word(vocabulary, given->folded, found->word_hash, form);
    index_insert(vocabulary->form_index, (IndexEntry){form->spelling, found->hash, id});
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

static uint32_t add_found(Vocabulary *vocabulary, const BatchForm *given, const FormLookup *found,
                          uint64_t count, uint64_t first_count)
{
    uint32_t id = found->id != NO_ID ? found->id : intern_form(vocabulary, given, found);
    Form *form = &vocabulary->forms[id];
    Word *word = &vocabulary->words[form->word];
    form->count += count;
    form->first_count += first_count;
    word->count += count;
    if (word->usual_form != id && is_more_usual(form, &vocabulary->forms[word->usual_form]))
        word->usual_form = id;
    return id;
}

uint32_t vocabulary_add(Vocabulary *vocabulary, const char *spelling, const char *folded,
                        uint64_t count, uint64_t first_count)
{
    FormLookup found = look_up(vocabulary, spelling, folded);
    return add_found(vocabulary, &(BatchForm){.spelling = spelling, .folded = folded}, &found,
                     count, first_count);
}

typedef struct {
    const Vocabulary *vocabulary;
    const BatchForm *forms;
    FormLookup *found;
} BatchLookup;

static void prefetch_slot(const SpellingIndex *index, uint64_t hash)
{
    __builtin_prefetch(&index->entries[hash & index->mask]);
}

static void look_up_range(void *context, uint32_t first, uint32_t end)
{
    const BatchLookup *work = context;
    const BatchForm *forms = work->forms;
    for (uint32_t i = first; i < end; i++) {
        if (i + LOOK_AHEAD < end)
            prefetch_slot(work->vocabulary->form_index, hash_of(forms[i + LOOK_AHEAD].spelling));
        work->found[i] = look_up(work->vocabulary, forms[i].spelling, forms[i].folded);
    }
}

static void prefetch_for_adding(const Vocabulary *vocabulary, const FormLookup *found)
{
    if (found->id != NO_ID)
        __builtin_prefetch(&vocabulary->forms[found->id]);
    else
        prefetch_slot(vocabulary->form_index, found->hash);
    if (found->word != NO_ID)
        __builtin_prefetch(&vocabulary->words[found->word]);
    else
        prefetch_slot(vocabulary->word_index, found->word_hash);
}

/* Only the adding is serial, which keeps the ids in order of arrival. */
void vocabulary_add_batch(Vocabulary *vocabulary, const Batch *batch, bool with_counts,
                          uint32_t *form_ids)
{
    g_autofree FormLookup *found = g_new(FormLookup, batch->form_count);
    parallel_ranges(batch->form_count, look_up_range,
                    &(BatchLookup){vocabulary, batch->forms, found});
    for (uint32_t i = 0; i < batch->form_count; i++) {
        const BatchForm *form = &batch->forms[i];
        if (i + LOOK_AHEAD < batch->form_count)
            prefetch_for_adding(vocabulary, &found[i + LOOK_AHEAD]);
        form_ids[i] = add_found(vocabulary, form, &found[i], with_counts ? form->count : 0,
                                with_counts ? form->first_count : 0);
    }
}
