/* Writes a model as a shard. */
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "daemon/device/primitives.h"
#include "daemon/learn/export/sorted_rows.h"
#include "daemon/learn/shards/merged_sections.h"
#include "proto/methods/export_tables.h"

enum { BLOCK_ROWS = 1 << 24, BYTES_A_BLOCK_ROW = 128 };

typedef struct {
    Task *task;
    const Counts *counts;
    const Ranking *ranking;
    GString *bytes;
    RowSettings rows;
} Writer;

static void put_number(Writer *writer, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        g_string_append_c(writer->bytes, (char)(number | 0x80));
    g_string_append_c(writer->bytes, (char)number);
}

static void put_bytes(Writer *writer, const void *data, size_t size)
{
    put_number(writer, size);
    g_string_append_len(writer->bytes, size ? data : "", (gssize)size);
}

static void put_settings(Writer *writer, const TextRules *rules, ShardKind kind)
{
    bool is_first_format = rules->version == FIRST_RULES && kind != SHARD_OF_GRAMMAR;
    put_number(writer, is_first_format ? 1 : SHARD_FORMAT);
    put_number(writer, kind);
    put_number(writer, writer->counts->window);
    if (is_first_format)
        return;
    g_autoptr(GBytes) packed = text_rules_pack(rules);
    put_bytes(writer, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed));
    put_number(writer, writer->counts->respelled_tokens);
}

static int rising(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void put_parts(Writer *writer, GArray *parts)
{
    g_array_sort(parts, rising);
    put_number(writer, parts->len);
    for (guint i = 0; i < parts->len; i++)
        put_number(writer, g_array_index(parts, uint64_t, i));
}

static int by_word_then_spelling(const void *a, const void *b, void *ranks)
{
    const Form *first = *(const Form *const *)a, *second = *(const Form *const *)b;
    if (first->word == second->word)
        return strcmp(first->spelling, second->spelling);
    return ((const uint32_t *)ranks)[first->word] < ((const uint32_t *)ranks)[second->word] ? -1
                                                                                            : 1;
}

/* `ids` has the id to write for each word, or is NULL for the model's own. Fills `form_places` with
 * each form's place in the file. */
static void put_word_counts(Writer *writer, const uint32_t *ids, uint32_t *form_places)
{
    const Vocabulary *vocabulary = writer->counts->vocabulary;
    const PairPool *pairs = writer->counts->pairs;
    size_t size = vocabulary->word_count * sizeof(uint64_t);
    g_autofree uint64_t *left = buffer_download(writer->task, pairs->left_totals, size);
    g_autofree uint64_t *right = buffer_download(writer->task, pairs->right_totals, size);
    g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(vocabulary->form_count);
    for (uint32_t form = 0; form < vocabulary->form_count; form++)
        g_ptr_array_add(sorted, &vocabulary->forms[form]);
    g_ptr_array_sort_with_data(sorted, by_word_then_spelling, writer->ranking->ranks);

    Form *const *forms = (Form *const *)sorted->pdata;
    for (uint32_t rank = 0, place = 0; rank < vocabulary->word_count; rank++) {
        uint32_t word = writer->ranking->words[rank], end = place;
        while (end < sorted->len && forms[end]->word == word)
            end++;
        put_number(writer, left[word]);
        put_number(writer, right[word]);
        put_number(writer, ids ? ids[word] : word);
        put_number(writer, end - place);
        for (; place < end; place++) {
            put_bytes(writer, forms[place]->spelling, strlen(forms[place]->spelling));
            put_number(writer, forms[place]->count);
            put_number(writer, forms[place]->first_count);
            form_places[forms[place] - vocabulary->forms] = place;
        }
    }
}

static void put_pairs(Writer *writer, const PairTable *table)
{
    if (table->distinct > INT32_MAX)
        task_fail(writer->task, ERROR_MEMORY, "a shard holds at most %d pairs", INT32_MAX);
    g_autoptr(GBytes) sorted =
        task_ok(writer->task) ? sorted_pair_rows(writer->task, table, &writer->rows) : NULL;
    if (!sorted)
        return;
    size_t size = 0;
    const PairRow *rows = g_bytes_get_data(sorted, &size);
    PairRow before = {0};
    put_number(writer, size / sizeof *rows);
    for (size_t i = 0; i < size / sizeof *rows; before = rows[i++]) {
        put_number(writer, rows[i].left - before.left);
        put_number(writer, rows[i].right - (rows[i].left == before.left ? before.right : 0));
        put_number(writer, rows[i].count);
    }
}

static void put_sample(Writer *writer, const uint32_t *form_places)
{
    g_autoptr(GArray) sentences = sample_sentences(writer->task, writer->counts, SAMPLE_SENTENCES);
    put_number(writer, sentences->len);
    for (guint i = 0; i < sentences->len && task_ok(writer->task); i++) {
        uint32_t length = 0;
        const uint32_t *forms = corpus_sentence_forms(
            writer->counts->corpus, g_array_index(sentences, uint32_t, i), &length);
        put_number(writer, length);
        for (uint32_t token = 0; token < length; token++)
            put_number(writer, form_places[forms[token]]);
    }
}

/* What was taught travels; the annotated sentences stay at home. */
static void put_grammar(Writer *writer, const Grammar *grammar)
{
    g_autoptr(Grammar) sent = grammar_copy(grammar);
    g_clear_pointer(&sent->lesson, lesson_unref);
    g_autoptr(GBytes) encoded = grammar->classes ? grammar_encode(sent) : g_bytes_new(NULL, 0);
    put_bytes(writer, g_bytes_get_data(encoded, NULL), g_bytes_get_size(encoded));
}

/* A model numbers words as they first come, so its ids would spell out its first sentences. These
 * go by rank. A map of classes covers the first so many ids, so no word crosses the end of one. */
static void number_by_rank(const Writer *writer, const Grammar *grammar, uint32_t *new_ids,
                           uint32_t *old_ids)
{
    const Classes *own = grammar->classes;
    const Classes *linked = grammar->linker.classes ? grammar->linker.classes : own;
    uint32_t word_count = writer->counts->vocabulary->word_count, next = 0;
    uint64_t ends[] = {classes_learned_words(own), own->word_count, classes_learned_words(linked),
                       linked->word_count, word_count};
    qsort(ends, G_N_ELEMENTS(ends), sizeof *ends, rising);
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        for (uint32_t rank = 0, first = next; next < ends[i]; rank++) {
            uint32_t word = writer->ranking->words[rank];
            if (word >= first && word < ends[i]) {
                new_ids[word] = next;
                old_ids[next++] = word;
            }
        }
}

static Grammar *renumbered(Task *task, const Grammar *grammar, const uint32_t *old_ids)
{
    Linker linker = grammar->linker;
    g_autoptr(Classes) own = classes_renumbered(task, grammar->classes, old_ids);
    g_autoptr(Classes) linked = linker.classes == grammar->classes
                                    ? classes_ref(own)
                                    : classes_renumbered(task, linker.classes, old_ids);
    linker.classes = linked;
    Grammar *draft = grammar_copy(grammar);
    grammar_set_classes(draft, own);
    grammar_set_linker(draft, linker);
    grammar_set_proposal(draft, NULL);
    return draft;
}

static void put_grammar_alone(Writer *writer, const Grammar *grammar)
{
    const Vocabulary *vocabulary = writer->counts->vocabulary;
    g_autofree uint32_t *form_places = g_new(uint32_t, vocabulary->form_count);
    g_autofree uint32_t *new_ids = g_new(uint32_t, vocabulary->word_count);
    g_autofree uint32_t *old_ids = g_new(uint32_t, vocabulary->word_count);
    number_by_rank(writer, grammar, new_ids, old_ids);
    put_word_counts(writer, new_ids, form_places);
    /* Without a link model, parsing reads the pairs. */
    if (grammar->linker.model)
        put_number(writer, 0);
    else
        put_pairs(writer, &writer->counts->pairs->table);
    g_autoptr(Grammar) sent = renumbered(writer->task, grammar, old_ids);
    put_grammar(writer, sent);
    put_bytes(writer, grammar->id, strlen(grammar->id));
}

static void put_counts(Writer *writer, const Grammar *grammar)
{
    const Counts *counts = writer->counts;
    g_autofree uint32_t *form_places = g_new(uint32_t, counts->vocabulary->form_count);
    put_number(writer, counts->pruned_pairs);
    put_word_counts(writer, grammar->classes ? NULL : writer->ranking->ranks, form_places);
    put_pairs(writer, &counts->pairs->table);

    PairTable bigrams = counts_bigram_table(writer->task, counts, counts->vocabulary->word_count);
    put_pairs(writer, &bigrams);
    pair_table_clear(&bigrams);

    put_sample(writer, form_places);
    put_grammar(writer, grammar);
}

static void put_sections(Writer *writer, Model *model)
{
    const SectionPool *pool = model_sections(writer->task, model);
    g_autoptr(GBytes) sorted = pool ? sorted_section_rows(writer->task, pool, &writer->rows) : NULL;
    if (!sorted)
        return;
    const char *at = g_bytes_get_data(sorted, NULL);
    put_number(writer, model_parse_basis(model));
    put_number(writer, model_sentences_in_sections(model));
    put_number(writer, pool->count);
    for (uint32_t i = 0; i < pool->count; i++) {
        const SectionRow *row = (const SectionRow *)at;
        put_number(writer, row->head);
        put_number(writer, section_row_count(row));
        put_number(writer, row->length);
        for (uint32_t connector = 0; connector < row->length; connector++)
            put_number(writer, row->connectors[connector]);
        at += section_row_size(row);
    }
}

/* Each word's rank, and after them the boundary's. */
static Buffer *places_with_boundary(Task *task, const Ranking *ranking, uint32_t word_count)
{
    Buffer *places = buffer_sequence(task, word_count + 1);
    buffer_copy(task, places, 0, ranking->device_ranks, 0, word_count * sizeof(uint32_t));
    return places;
}

GBytes *shard_write(Task *task, Model *model, ShardKind kind)
{
    const Counts *counts = model->counts;
    uint32_t word_count = counts->vocabulary->word_count;
    if (kind == SHARD_OF_GRAMMAR)
        model_needs_classes(task, model);
    else if (counts->is_frozen != (kind == SHARD_OF_SECTIONS))
        task_fail(task, ERROR_NOT_READY, "%s",
                  counts->is_frozen
                      ? "a frozen model has no counts of its own: export its section-shard"
                      : "section shards come from a model made by `merge --frozen`");
    Writer writer = {.task = task, .counts = counts, .ranking = counts_ranking(task, counts)};
    if (!writer.ranking)
        return NULL;
    g_autoptr(Buffer) places = places_with_boundary(task, writer.ranking, word_count);
    g_autoptr(GArray) parts = kind == SHARD_OF_GRAMMAR ? g_array_new(FALSE, FALSE, sizeof(uint64_t))
                                                       : model_parts(model, kind);
    g_autoptr(GString) bytes = writer.bytes =
        g_string_new(kind == SHARD_OF_GRAMMAR ? GRAMMAR_FILE_MAGIC : SHARD_MAGIC);
    writer.rows = (RowSettings){places, word_count + 1, 1,
                                CLAMP(buffer_room(task) / BYTES_A_BLOCK_ROW, 1024, BLOCK_ROWS)};

    put_settings(&writer, model->rules, kind);
    put_parts(&writer, parts);
    put_number(&writer, word_count);
    for (uint32_t rank = 0; rank < word_count; rank++) {
        const char *folded = counts->vocabulary->words[writer.ranking->words[rank]].spelling;
        put_bytes(&writer, folded, strlen(folded));
    }
    if (kind == SHARD_OF_COUNTS)
        put_counts(&writer, model->grammar);
    else if (kind == SHARD_OF_GRAMMAR)
        put_grammar_alone(&writer, model->grammar);
    else
        put_sections(&writer, model);

    XXH128_canonical_t checksum;
    XXH128_canonicalFromHash(&checksum, XXH3_128bits(bytes->str, bytes->len));
    g_string_append_len(bytes, (const char *)checksum.digest, sizeof checksum.digest);
    return task_ok(task) ? g_string_free_to_bytes(g_steal_pointer(&bytes)) : NULL;
}
