/* Packs findings in either form of reply: a map for each sentence, or packed arrays. */
#include "daemon/methods/findings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/methods/common.h"
#include "proto/wire/numbers.h"

enum { MOST_LINKS = 3 * MAX_PARSE_WORDS };
/* Surprises are given in thousandths of a bit: further digits would be noise. */
static const double UNITS_A_BIT = 1000;

/* Sentences in a row, and their tokens, by their places in the findings. */
typedef struct {
    uint32_t first_sentence, sentence_count, first_token, token_count;
} Span;

static Span span_of(const Findings *findings, uint32_t first, uint32_t count)
{
    const uint32_t *starts = findings->sentence_starts + first;
    return (Span){first, count, starts[0], starts[count] - starts[0]};
}

static bool is_too_long(Span sentence)
{
    return sentence.token_count > MAX_PARSE_WORDS;
}

Labels labels_new(const char *const *names, uint32_t name_count, uint32_t token_count)
{
    Labels labels = {g_ptr_array_new_full(name_count, g_free), g_new(uint32_t, token_count + 1)};
    for (uint32_t i = 0; i < name_count; i++)
        g_ptr_array_add(labels.names, g_strdup(names[i]));
    memset(labels.numbers, 0xff, token_count * sizeof *labels.numbers);
    return labels;
}

static void labels_clear(Labels *labels)
{
    g_clear_pointer(&labels->names, g_ptr_array_unref);
    g_free(labels->numbers);
}

static void findings_free(void *data)
{
    Findings *findings = data;
    labels_clear(&findings->classes);
    labels_clear(&findings->tags);
    labels_clear(&findings->relations);
    g_free(findings->heads);
    g_free(findings->roots);
    g_free(findings->link_starts);
    g_clear_pointer(&findings->links, g_array_unref);
    g_free(findings->surprises);
    g_free(findings);
}

static int in_sentence_order(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

/* A sentence's links, in order unless they are a tree and `in_order` is false. Returns how many. */
static uint32_t list_links(const Findings *findings, Span sentence, bool in_order, uint32_t *links)
{
    uint32_t count = 0;
    if (findings->links) {
        const uint32_t *bounds = findings->link_starts + sentence.first_sentence;
        for (uint32_t i = bounds[0]; i < bounds[1]; i++)
            links[count++] = g_array_index(findings->links, uint32_t, i);
    } else {
        const uint32_t *heads = findings->heads + sentence.first_token;
        for (uint32_t i = 0; i < sentence.token_count; i++)
            if (heads[i] != 0)
                links[count++] = LINK(MIN(i, heads[i] - 1), MAX(i, heads[i] - 1));
    }
    if (in_order || findings->is_graph)
        qsort(links, count, sizeof *links, in_sentence_order);
    return count;
}

/* Points the links away from the root, breadth first. Of a graph, this takes a spanning tree. Each
 * link has two ends, 2i at its left word and 2i + 1 at its right, and each word a list of its. */
static void find_heads(Findings *findings, Span sentence)
{
    uint32_t links[MOST_LINKS], count = list_links(findings, sentence, false, links);
    uint32_t first_ends[MAX_PARSE_WORDS], next_ends[2 * MOST_LINKS];
    uint32_t *heads = findings->heads + sentence.first_token;
    memset(first_ends, 0xff, sizeof first_ends);
    memset(heads, 0xff, sentence.token_count * sizeof *heads);
    for (uint32_t end = 2 * count; end-- > 0;) {
        uint32_t word = end % 2 ? LINK_RIGHT(links[end / 2]) : LINK_LEFT(links[end / 2]);
        next_ends[end] = first_ends[word];
        first_ends[word] = end;
    }
    uint32_t queue[MAX_PARSE_WORDS], queued = 1;
    queue[0] = findings->roots[sentence.first_sentence];
    heads[queue[0]] = 0;
    for (uint32_t next = 0; next < queued; next++) {
        for (uint32_t end = first_ends[queue[next]]; end != NO_ID; end = next_ends[end]) {
            uint32_t other = end % 2 ? LINK_LEFT(links[end / 2]) : LINK_RIGHT(links[end / 2]);
            if (heads[other] == NO_ID) {
                heads[other] = queue[next] + 1;
                queue[queued++] = other;
            }
        }
    }
}

static uint32_t surprise_units(float bits)
{
    return bits > 0 ? (uint32_t)MIN(round(bits * UNITS_A_BIT), UINT32_MAX) : 0;
}

/* ---- A map for each sentence. */

static void pack_labels(Packer *result, const char *key, const Labels *labels, Span sentence)
{
    if (!labels->numbers)
        return;
    const uint32_t *numbers = labels->numbers + sentence.first_token;
    pack_array(result, key);
    for (uint32_t i = 0; i < sentence.token_count; i++)
        pack_string(result, NULL, numbers[i] != NO_ID ? labels->names->pdata[numbers[i]] : NULL);
    pack_end(result);
}

static void pack_parse(Packer *result, const Findings *findings, Span sentence)
{
    uint32_t links[MOST_LINKS], count = list_links(findings, sentence, true, links);
    pack_array(result, "links");
    for (uint32_t i = 0; i < count; i++) {
        pack_array(result, NULL);
        pack_uint(result, NULL, LINK_LEFT(links[i]) + 1);
        pack_uint(result, NULL, LINK_RIGHT(links[i]) + 1);
        pack_end(result);
    }
    pack_end(result);
    if (is_too_long(sentence)) {
        pack_nil(result, "heads");
    } else {
        pack_array(result, "heads");
        for (uint32_t i = 0; i < sentence.token_count; i++)
            pack_uint(result, NULL, findings->heads[sentence.first_token + i]);
        pack_end(result);
        pack_labels(result, "relations", &findings->relations, sentence);
    }
    pack_bool(result, "too_long", is_too_long(sentence));
}

static void pack_surprises(Packer *result, const Findings *findings, Span sentence)
{
    double sum = 0;
    pack_array(result, "surprises");
    for (uint32_t i = 0; i < sentence.token_count; i++) {
        uint32_t units = surprise_units(findings->surprises[sentence.first_token + i]);
        pack_double(result, NULL, units / UNITS_A_BIT);
        sum += units;
    }
    pack_end(result);
    pack_double(result, "bits", sum / UNITS_A_BIT);
}

static void pack_sentences(Call *call, const Findings *findings, Span text)
{
    Packer *result = call->result;
    pack_array(result, "sentences");
    for (uint32_t i = 0; i < text.sentence_count; i++) {
        Span sentence = span_of(findings, text.first_sentence + i, 1);
        pack_map(result, NULL);
        call_pack_sentence(call, i);
        pack_labels(result, "classes", &findings->classes, sentence);
        pack_labels(result, "upos", &findings->tags, sentence);
        if (findings->heads)
            pack_parse(result, findings, sentence);
        if (findings->surprises)
            pack_surprises(result, findings, sentence);
        pack_end(result);
    }
    pack_end(result);
}

/* ---- Packed arrays. */

static void pack_words_array(Packer *result, const Batch *batch)
{
    g_autoptr(GString) spellings = g_string_new(NULL);
    for (const BatchForm *form = batch->forms; form < batch->forms + batch->form_count; form++)
        g_string_append_len(spellings, form->spelling, (gssize)strlen(form->spelling) + 1);
    pack_binary(result, "spellings", spellings->str, spellings->len);
    pack_numbers(result, "words", batch->tokens, batch->token_count);
    if (batch->offsets)
        pack_numbers(result, "offsets", batch->offsets, 2 * (size_t)batch->token_count);
}

/* The names end with a nil, for the tokens that have no label. */
static void pack_labels_array(Packer *result, const char *key, Labels *labels, Span text)
{
    if (!labels->numbers)
        return;
    uint32_t *numbers = labels->numbers + text.first_token, none = labels->names->len;
    for (uint32_t i = 0; i < text.token_count; i++)
        numbers[i] = MIN(numbers[i], none);
    pack_map(result, key);
    pack_array(result, "names");
    for (uint32_t i = 0; i < none; i++)
        pack_string(result, NULL, labels->names->pdata[i]);
    pack_nil(result, NULL);
    pack_end(result);
    pack_numbers(result, "numbers", numbers, text.token_count);
    pack_end(result);
}

static void pack_links_arrays(Packer *result, const Findings *findings, Span text)
{
    const uint32_t *starts = findings->link_starts + text.first_sentence;
    size_t end_count = 2 * (size_t)(starts[text.sentence_count] - starts[0]), filled = 0;
    g_autofree uint32_t *counts = g_new(uint32_t, text.sentence_count + 1);
    g_autofree uint32_t *ends = g_new(uint32_t, end_count + 1);
    for (uint32_t i = 0; i < text.sentence_count; i++) {
        uint32_t links[MOST_LINKS];
        counts[i] =
            list_links(findings, span_of(findings, text.first_sentence + i, 1), true, links);
        for (uint32_t link = 0; link < counts[i]; link++) {
            ends[filled++] = LINK_LEFT(links[link]) + 1;
            ends[filled++] = LINK_RIGHT(links[link]) + 1;
        }
    }
    pack_numbers(result, "link_counts", counts, text.sentence_count);
    pack_numbers(result, "links", ends, end_count);
}

static void pack_surprises_array(Packer *result, const Findings *findings, Span text)
{
    g_autofree uint32_t *units = g_new(uint32_t, text.token_count + 1);
    for (uint32_t i = 0; i < text.token_count; i++)
        units[i] = surprise_units(findings->surprises[text.first_token + i]);
    pack_numbers(result, "surprises", units, text.token_count);
}

static void pack_arrays(Call *call, Findings *findings, Span text)
{
    Packer *result = call->result;
    g_autofree uint32_t *lengths = g_new(uint32_t, text.sentence_count + 1);
    g_autofree uint32_t *too_long = g_new(uint32_t, text.sentence_count + 1);
    for (uint32_t i = 0; i < text.sentence_count; i++) {
        Span sentence = span_of(findings, text.first_sentence + i, 1);
        lengths[i] = sentence.token_count;
        too_long[i] = is_too_long(sentence);
    }
    pack_map(result, "packed");
    pack_uint(result, "sentence_count", text.sentence_count);
    pack_numbers(result, "lengths", lengths, text.sentence_count);
    pack_numbers(result, "lines", call->batch->lines, text.sentence_count);
    pack_words_array(result, call->batch);
    pack_labels_array(result, "classes", &findings->classes, text);
    pack_labels_array(result, "upos", &findings->tags, text);
    pack_labels_array(result, "relations", &findings->relations, text);
    if (findings->heads) {
        pack_numbers(result, "heads", findings->heads + text.first_token, text.token_count);
        pack_numbers(result, "too_long", too_long, text.sentence_count);
    }
    if (findings->is_graph)
        pack_links_arrays(result, findings, text);
    if (findings->surprises)
        pack_surprises_array(result, findings, text);
    pack_end(result);
}

static void pack_findings(void *data, Call *call, uint32_t first_sentence)
{
    Findings *findings = data;
    Span text = span_of(findings, first_sentence, call->batch->sentence_count);
    uint32_t too_long = 0;
    for (uint32_t i = 0; findings->heads && i < text.sentence_count; i++) {
        Span sentence = span_of(findings, first_sentence + i, 1);
        if (is_too_long(sentence))
            too_long++;
        else if (findings->links)
            find_heads(findings, sentence);
    }
    if (field_bool(call->params, "packed"))
        pack_arrays(call, findings, text);
    else
        pack_sentences(call, findings, text);
    if (findings->heads)
        pack_uint(call->result, "too_long", too_long);
    pack_uint(call->result, "cut_sentences", call->batch->cut_sentences);
}

Findings *call_start_findings(Call *call)
{
    Findings *findings = g_new0(Findings, 1);
    findings->sentence_starts = call->batch->sentence_starts;
    call->late_answer = (LateAnswer){findings, pack_findings, findings_free};
    return findings;
}
