/* Cuts a sample into the spans that training reads. Inside-outside takes cubic time and a chart in
 * local memory, so a long sentence is read in pieces, and links between its pieces go unseen. */
#include "daemon/learn/links/spans.h"

#include "daemon/device/primitives.h"

/* Appends a sentence's words to `places`, and the end of each of its spans to `starts`. */
static void cut_sentence(const uint8_t *marks, uint32_t first, uint32_t end, GArray *places,
                         GArray *starts)
{
    uint32_t span_start = places->len, last_break = span_start;
    for (uint32_t token = first; token < end; token++) {
        if (marks[token] & MARK_BREAK)
            last_break = places->len;
        if (marks[token] & MARK_PUNCTUATION)
            continue;
        if (places->len - span_start == MAX_SPAN_WORDS) {
            span_start = last_break > span_start ? last_break : places->len;
            g_array_append_val(starts, span_start);
        }
        g_array_append_val(places, token);
    }
    if (places->len > span_start)
        g_array_append_val(starts, places->len);
}

Spans *spans_new(Task *task, const Passage *sample)
{
    g_autofree uint8_t *marks = buffer_download(task, sample->marks, sample->token_count);
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) starts = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    g_array_set_size(starts, 1);
    for (uint32_t i = 0; i < sample->sentence_count; i++)
        cut_sentence(marks, sample->host_starts[i], sample->host_starts[i + 1], places, starts);

    g_autofree uint32_t *cell_starts = g_new0(uint32_t, starts->len);
    for (uint32_t i = 1; i < starts->len; i++) {
        uint32_t length =
            g_array_index(starts, uint32_t, i) - g_array_index(starts, uint32_t, i - 1);
        cell_starts[i] = cell_starts[i - 1] + CHART_CELLS(length);
    }
    g_autoptr(Spans) spans = g_new0(Spans, 1);
    spans->span_count = starts->len - 1;
    spans->word_count = places->len;
    spans->cell_count = cell_starts[spans->span_count];
    spans->starts = buffer_from(task, starts->data, starts->len * sizeof(uint32_t));
    spans->cell_starts = buffer_from(task, cell_starts, starts->len * sizeof(uint32_t));
    spans->places = buffer_from(task, places->data, places->len * sizeof(uint32_t));
    spans->words = gather_uints(task, sample->words, spans->places, 0, spans->word_count);
    return task_ok(task) ? g_steal_pointer(&spans) : NULL;
}

void spans_free(Spans *spans)
{
    if (!spans)
        return;
    buffer_free(spans->starts);
    buffer_free(spans->cell_starts);
    buffer_free(spans->places);
    buffer_free(spans->words);
    buffer_free(spans->tokens);
    g_free(spans);
}

void spans_describe(Task *task, Spans *spans, const Buffer *sample_tokens)
{
    _Static_assert(sizeof(LinkToken) == sizeof(uint64_t), "tokens are gathered as ulongs");
    buffer_free(spans->tokens);
    spans->tokens = gather_ulongs(task, sample_tokens, spans->places, 0, spans->word_count);
}
