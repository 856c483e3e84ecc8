/* One word's bit vector against the postings of others, and the measures of association. */
#include "daemon/learn/documents/cooccur.h"

#include <math.h>

#include "daemon/device/primitives.h"

/* As in kernels/documents/cooccur.cl. */
enum { RUN = 16, KEY_BITS = 34 };

double cooccur_measure(const Postings *postings, Measure measure, uint32_t word, uint32_t other,
                       uint32_t both)
{
    uint64_t first = postings_of(postings, word), second = postings_of(postings, other);
    uint64_t all = postings->document_count;
    if (measure == MEASURE_BOTH)
        return both;
    if (measure == MEASURE_JACCARD)
        return first + second > 0 ? both / (double)(first + second - both) : NAN;
    double spread = (double)(first * (all - first)) * (double)(second * (all - second));
    return spread > 0 ? (double)(int64_t)(all * both - first * second) / sqrt(spread) : NAN;
}

/* A uint for every word; those from `first` up to `end` get their count with `word`. */
static Buffer *intersect(Task *task, const Postings *postings, uint32_t word, uint32_t first,
                         uint32_t end)
{
    const uint32_t *starts = postings->host_starts;
    g_autoptr(Buffer) bits =
        buffer_zeroed(task, (postings->document_count / 32 + 1) * sizeof(uint32_t));
    Buffer *both = buffer_zeroed(task, postings->word_count * sizeof(uint32_t));
    launch(task, "documents/cooccur.spread", postings_of(postings, word), postings->documents,
           starts[word], postings_of(postings, word), bits);
    launch(task, "documents/cooccur.intersect", (starts[end] - starts[first]) / RUN + 1,
           postings->starts, postings->word_count, postings->documents, starts[first], starts[end],
           bits, both);
    return both;
}

uint32_t cooccur_pair(Task *task, const Postings *postings, uint32_t word, uint32_t other)
{
    if (!task_ok(task))
        return 0;
    g_autoptr(Buffer) both = intersect(task, postings, word, other, other + 1);
    return buffer_uint(task, both, other);
}

GArray *cooccur_partners(Task *task, const Postings *postings, const Ranking *ranking,
                         uint32_t word, Measure measure, uint32_t least_both, uint32_t offset,
                         uint32_t limit, uint32_t *total)
{
    if (!task_ok(task))
        return NULL;
    uint32_t count = postings->word_count;
    g_autoptr(Buffer) both = intersect(task, postings, word, 0, count);
    g_autoptr(Buffer) keys = buffer_new(task, count * sizeof(uint64_t));
    g_autoptr(Buffer) order = buffer_new(task, count * sizeof(uint32_t));
    g_autoptr(Buffer) found = buffer_zeroed(task, sizeof(uint64_t));
    buffer_copy(task, order, 0, ranking->device_words, 0, count * sizeof(uint32_t));
    launch(task, "documents/cooccur.rank_partners", count, order, count, word, postings->starts,
           postings->document_count, both, (uint32_t)measure, least_both, keys, found);
    sort_by_key(task, keys, order, count, KEY_BITS);
    *total = (uint32_t)buffer_ulong(task, found, 0);

    offset = MIN(offset, *total);
    limit = MIN(limit, *total - offset);
    g_autoptr(Buffer) page = gather_uints(task, both, order, offset, limit);
    g_autofree uint32_t *page_both = buffer_download(task, page, limit * sizeof(uint32_t));
    g_autofree uint32_t *page_words = g_new0(uint32_t, limit + 1);
    buffer_read(task, order, offset * sizeof(uint32_t), limit * sizeof(uint32_t), page_words);
    if (!task_ok(task))
        return NULL;
    GArray *partners = g_array_sized_new(FALSE, FALSE, sizeof(Partner), limit);
    for (uint32_t i = 0; i < limit; i++) {
        Partner partner = {page_words[i], page_both[i]};
        g_array_append_val(partners, partner);
    }
    return partners;
}
