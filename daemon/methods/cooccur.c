/* Handlers for the co-occurrence of words in documents. */
#include "daemon/methods/cooccur.h"

#include <string.h>

#include "daemon/learn/documents/cooccur.h"
#include "daemon/methods/common.h"
#include "daemon/text/text.h"

enum { CELLS_A_PAGE = 4000000 };

void pack_short_page(Call *call, uint64_t total, uint64_t first, uint64_t count)
{
    pack_uint(call->result, "total", total);
    if (first + count < total)
        pack_uint(call->result, "next", first + count);
    else
        pack_nil(call->result, "next");
    pack_uint(call->result, "version", call->model->version);
}

static Measure chosen_measure(const Call *call)
{
    const char *name = field_string(call->params, "measure");
    if (strcmp(name, "both") == 0)
        return MEASURE_BOTH;
    return strcmp(name, "jaccard") == 0 ? MEASURE_JACCARD : MEASURE_PHI;
}

static void pack_measures(Packer *result, const Postings *postings, uint32_t word, uint32_t other,
                          uint32_t both)
{
    pack_uint(result, "both", both);
    pack_double(result, "jaccard", cooccur_measure(postings, MEASURE_JACCARD, word, other, both));
    pack_double(result, "phi", cooccur_measure(postings, MEASURE_PHI, word, other, both));
}

void handle_cooccur(Call *call)
{
    uint32_t word = call_word(call, field_string(call->params, "word"));
    uint32_t other = call_word(call, field_string(call->params, "other"));
    const Postings *postings = model_postings(call->task, call->model);
    if (!postings)
        return;
    pack_string(call->result, "word", model_symbol_name(call->model, word));
    pack_string(call->result, "other", model_symbol_name(call->model, other));
    pack_measures(call->result, postings, word, other,
                  cooccur_pair(call->task, postings, word, other));
    pack_uint(call->result, "word_documents", postings_of(postings, word));
    pack_uint(call->result, "other_documents", postings_of(postings, other));
    pack_uint(call->result, "documents", postings->document_count);
}

void handle_cooccur_partners(Call *call)
{
    const Value *params = call->params;
    uint32_t word = call_word(call, field_string(params, "word")), total = 0;
    const Postings *postings = model_postings(call->task, call->model);
    const Ranking *ranking = counts_ranking(call->task, call->model->counts);
    g_autoptr(GArray) partners = cooccur_partners(
        call->task, postings, ranking, word, chosen_measure(call), field_uint(params, "min_count"),
        field_uint(params, "offset"), field_uint(params, "limit"), &total);
    if (!partners)
        return;

    pack_string(call->result, "word", model_symbol_name(call->model, word));
    pack_uint(call->result, "word_documents", postings_of(postings, word));
    pack_uint(call->result, "documents", postings->document_count);
    call_page(call, total);
    pack_array(call->result, "partners");
    for (guint i = 0; i < partners->len; i++) {
        Partner partner = g_array_index(partners, Partner, i);
        pack_map(call->result, NULL);
        pack_string(call->result, "word", model_symbol_name(call->model, partner.word));
        pack_measures(call->result, postings, word, partner.word, partner.both);
        pack_uint(call->result, "documents", postings_of(postings, partner.word));
        pack_end(call->result);
    }
    pack_end(call->result);
}

/* Every page checks the whole list, so that an unknown word is refused before any row is given. */
static uint32_t *word_ids(Call *call, const Value *list)
{
    bool allows_unknown = field_bool(call->params, "allow_unknown");
    uint32_t *words = g_new0(uint32_t, value_length(list));
    for (size_t i = 0; i < value_length(list); i++) {
        const char *spelling = value_string(value_item(list, i));
        g_autofree char *folded = allows_unknown ? text_fold(call->model->rules, spelling) : NULL;
        words[i] = folded ? vocabulary_find(call->model->counts->vocabulary, folded)
                          : call_word(call, spelling);
    }
    return words;
}

static void pack_cells(Call *call, const Postings *postings, uint32_t word, WordList columns,
                       const uint32_t *both)
{
    Measure measure = chosen_measure(call);
    pack_array(call->result, "cells");
    for (uint32_t i = 0; i < columns.count; i++) {
        if (measure == MEASURE_BOTH)
            pack_uint(call->result, NULL, both[i]);
        else
            pack_double(call->result, NULL,
                        cooccur_measure(postings, measure, word, columns.words[i], both[i]));
    }
    pack_end(call->result);
}

void handle_cooccur_matrix(Call *call)
{
    const Value *row_names = value_field(call->params, "rows");
    const Value *column_names = value_field(call->params, "columns");
    g_autofree uint32_t *row_words = word_ids(call, row_names);
    g_autofree uint32_t *column_words = word_ids(call, column_names);
    WordList columns = {column_words, value_length(column_names)};
    size_t total = value_length(row_names), first = MIN(field_uint(call->params, "offset"), total);
    size_t limit = MIN(field_uint(call->params, "limit"), CELLS_A_PAGE / columns.count);
    WordList rows = {row_words + first, MIN(limit, total - first)};

    const Postings *postings = model_postings(call->task, call->model);
    g_autofree uint32_t *both = cooccur_matrix(call->task, postings, rows, columns);
    if (!both)
        return;
    pack_uint(call->result, "documents", postings->document_count);
    pack_short_page(call, total, first, rows.count);
    pack_array(call->result, "rows");
    for (size_t row = 0; row < rows.count; row++) {
        pack_map(call->result, NULL);
        pack_object(call->result, "word", value_item(row_names, first + row));
        pack_cells(call, postings, rows.words[row], columns, both + row * columns.count);
        pack_end(call->result);
    }
    pack_end(call->result);
}
