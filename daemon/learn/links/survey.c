/* Counts how each tag behaves in the training text. The device counts once, over the finest tags;
 * a view's survey is then a sum of those counts. */
#include "daemon/learn/links/survey.h"

static size_t context_bytes(size_t tag_count)
{
    return tag_count * (tag_count + 1) * (tag_count + 1) * sizeof(uint32_t);
}

static size_t near_pair_bytes(size_t tag_count)
{
    return tag_count * tag_count * sizeof(uint32_t);
}

Survey *survey_take(Task *task, const Spans *spans, uint32_t tag_count, uint32_t vocabulary_size)
{
    g_autoptr(Survey) survey = g_new0(Survey, 1);
    g_autoptr(Buffer) contexts = buffer_zeroed(task, context_bytes(tag_count));
    g_autoptr(Buffer) near_pairs = buffer_zeroed(task, near_pair_bytes(tag_count));
    g_autoptr(Buffer) ends = buffer_zeroed(task, sizeof survey->ends);
    g_autoptr(Buffer) word_counts = buffer_zeroed(task, vocabulary_size * sizeof(uint32_t));
    g_autoptr(Buffer) log_counts = buffer_zeroed(task, sizeof survey->log_counts);
    launch(task, "links/survey.count", spans->word_count, spans->tokens, spans->words,
           spans->word_count, tag_count, contexts, near_pairs, ends, word_counts);
    launch(task, "links/survey.sum_log_counts", spans->word_count, spans->tokens, spans->words,
           spans->word_count, word_counts, log_counts);

    survey->tag_count = tag_count;
    survey->contexts = buffer_download(task, contexts, context_bytes(tag_count));
    survey->near_pairs = buffer_download(task, near_pairs, near_pair_bytes(tag_count));
    buffer_read(task, ends, 0, sizeof survey->ends, &survey->ends);
    buffer_read(task, log_counts, 0, sizeof survey->log_counts, survey->log_counts);
    return task_ok(task) ? g_steal_pointer(&survey) : NULL;
}

Survey *survey_through(const Survey *survey, const View *view)
{
    uint32_t edge = survey->tag_count, seen_as[MAX_TAGS + 1];
    for (uint32_t tag = 0; tag <= edge; tag++)
        seen_as[tag] = tag == edge ? view->tag_count : view->tags[tag];

    Survey *merged = g_new0(Survey, 1);
    merged->tag_count = view->tag_count;
    merged->contexts = g_malloc0(context_bytes(view->tag_count));
    merged->near_pairs = g_malloc0(near_pair_bytes(view->tag_count));
    for (uint32_t tag = 0; tag < edge; tag++) {
        merged->log_counts[seen_as[tag]] += survey->log_counts[tag];
        merged->ends.first[seen_as[tag]] += survey->ends.first[tag];
        merged->ends.last[seen_as[tag]] += survey->ends.last[tag];
        for (uint32_t right = 0; right < edge; right++)
            merged->near_pairs[seen_as[tag] * view->tag_count + seen_as[right]] +=
                survey->near_pairs[tag * edge + right];
        for (uint32_t before = 0; before <= edge; before++)
            for (uint32_t after = 0; after <= edge; after++)
                *survey_context(merged, seen_as[tag], seen_as[before], seen_as[after]) +=
                    *survey_context(survey, tag, before, after);
    }
    return merged;
}

void survey_free(Survey *survey)
{
    if (!survey)
        return;
    g_free(survey->contexts);
    g_free(survey->near_pairs);
    g_free(survey);
}
