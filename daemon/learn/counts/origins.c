/* Two clients may cut one file into different pieces, so a new piece can overlap a segment in any
 * way. Both cut only between sentences, and so the overlap is a run of whole sentences in each. It
 * is held if the two runs are the same words; if they differ, the file has changed, and they count.
 */
#include "daemon/learn/counts/origins.h"

#include <string.h>

#include "daemon/base/batch_parts.h"

Origin corpus_origin(const Corpus *corpus, uint32_t sentence)
{
    const Segment *segment = corpus_segment(corpus, sentence);
    return (Origin){.source = segment->source ? segment->source->name : NULL,
                    .line =
                        segment->lines ? segment->lines[sentence - segment->first_sentence] : 0};
}

TokenPlace corpus_locate(const Corpus *corpus, uint32_t token)
{
    const uint32_t *starts = corpus_starts(corpus);
    TokenPlace at = {0};
    for (uint32_t count = corpus->sentence_count; count > 1; count -= count / 2)
        at.sentence += starts[at.sentence + count / 2] <= token ? count / 2 : 0;
    at.place = token - starts[at.sentence];
    at.forms = corpus_sentence_forms(corpus, at.sentence, &at.length);
    return at;
}

static const TextSource *source_of(const Corpus *corpus, const BatchPart *part)
{
    return part->source && part->length > 0 ? g_hash_table_lookup(corpus->sources, part->source)
                                            : NULL;
}

bool corpus_reaches(const Corpus *corpus, const BatchPart *part)
{
    const TextSource *source = source_of(corpus, part);
    return source && source->end > part->offset;
}

const char *corpus_continued_document(const Corpus *corpus, const BatchPart *part)
{
    const TextSource *source = source_of(corpus, part);
    if (!source || part->offset == 0 || part->offset > source->end || !part->first_document_key ||
        g_hash_table_contains(corpus->document_keys, part->first_document_key))
        return NULL;
    for (guint i = corpus->segments->len; i-- > 0;) {
        const Segment *segment = &g_array_index(corpus->segments, Segment, i);
        if (segment->source == source && segment->offset + segment->length == part->offset)
            return segment->last_document_key;
    }
    return NULL;
}

typedef struct {
    const Corpus *corpus;
    const Vocabulary *vocabulary;
    const Batch *batch;
    const uint64_t *offsets;
    const Segment **holders; /* for each of the batch's sentences; NULL for a new one */
} Overlap;

/* Whether `count` sentences of the batch, from `first` on, are the segment's from `place` on. */
static bool is_same_text(const Overlap *overlap, uint32_t first, uint32_t count,
                         const Segment *segment, uint32_t place)
{
    const Batch *batch = overlap->batch;
    const uint32_t *starts = batch->sentence_starts + first;
    const uint32_t *segment_starts = corpus_starts(overlap->corpus) + segment->first_sentence;
    const uint32_t *held_starts = segment_starts + place;
    for (uint32_t i = 1; i <= count; i++)
        if (starts[i] - starts[0] != held_starts[i] - held_starts[0])
            return false;
    const uint32_t *held = segment->forms + (held_starts[0] - segment_starts[0]);
    for (uint32_t token = starts[0]; token < starts[count]; token++, held++)
        if (strcmp(batch->forms[batch->tokens[token]].spelling,
                   overlap->vocabulary->forms[*held].spelling) != 0)
            return false;
    return true;
}

/* The first sentence at or after a place in the source. */
static uint32_t sentence_from(const Overlap *overlap, uint64_t offset)
{
    uint32_t low = 0, high = overlap->batch->sentence_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (overlap->offsets[middle] < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* An end of the segment that lies inside the piece fixes where in it the overlap is. A piece that
 * lies inside the segment has to be searched for. */
static void mark_held(Overlap *overlap, const Segment *segment)
{
    const BatchPart *part = overlap->batch->parts;
    uint64_t segment_end = segment->offset + segment->length;
    uint32_t first = sentence_from(overlap, segment->offset);
    uint32_t count = sentence_from(overlap, segment_end) - first;
    if (count == 0 || count > segment->sentence_count)
        return;
    uint32_t spare = segment->sentence_count - count;
    uint32_t place = segment_end <= part->offset + part->length ? spare : 0;
    uint32_t last_place = segment->offset >= part->offset ? 0 : spare;
    while (place <= last_place && !is_same_text(overlap, first, count, segment, place))
        place++;
    for (uint32_t i = 0; place <= last_place && i < count; i++)
        overlap->holders[first + i] = segment;
}

/* The new sentences from `first` up to `end`, which lie between held ones or the batch's ends. */
static Excerpt excerpt_of(const Overlap *overlap, uint32_t first, uint32_t end)
{
    const Batch *batch = overlap->batch;
    BatchPart part = batch->parts[0];
    uint64_t end_offset = part.offset + part.length;
    if (first > 0) {
        const Segment *before = overlap->holders[first - 1];
        bool goes_on = batch->documents[first] == batch->documents[first - 1];
        part.offset = before->offset + before->length;
        part.first_document_key = goes_on ? before->last_document_key : NULL;
    }
    if (end < batch->sentence_count) {
        end_offset = overlap->holders[end]->offset;
        part.last_document_key = NULL;
    }
    part.bytes = part.length = end_offset - part.offset;
    part.sentence_count = end - first;
    part.fingerprint += first;
    part.respelled_tokens = (uint64_t)part.respelled_tokens * (end - first) / batch->sentence_count;
    return (Excerpt){first, part};
}

Batch *corpus_leave_out_held(const Corpus *corpus, const Vocabulary *vocabulary, const Batch *batch,
                             const uint64_t *offsets)
{
    uint32_t count = batch->sentence_count, new_count = 0;
    g_autofree const Segment **holders = g_new0(const Segment *, count);
    Overlap overlap = {corpus, vocabulary, batch, offsets, holders};
    const TextSource *source = source_of(corpus, batch->parts);
    for (guint i = 0; source && i < corpus->segments->len; i++) {
        const Segment *segment = &g_array_index(corpus->segments, Segment, i);
        if (segment->source == source && !segment->link_starts == !batch->link_starts)
            mark_held(&overlap, segment);
    }
    g_autoptr(GArray) excerpts = g_array_new(FALSE, FALSE, sizeof(Excerpt));
    for (uint32_t first = 0, end = 0; first < count; first = end + 1) {
        for (end = first; end < count && !holders[end];)
            end++;
        if (end == first)
            continue;
        Excerpt excerpt = excerpt_of(&overlap, first, end);
        g_array_append_val(excerpts, excerpt);
        new_count += end - first;
    }
    return new_count < count ? batch_select(batch, (Excerpt *)excerpts->data, excerpts->len) : NULL;
}
