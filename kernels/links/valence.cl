/* Inside-outside for the dependency model with valence, on Eisner's split-head chart: the chance of
 * each link, over all the trees of a span that have no crossing links.
 *
 * A group takes a span, and a lane one side of one word. A chart has an entry for each word,
 * side and width, which only that lane writes once the weights are set. */
#include "kernels/links/places.h"

#define LANES 64 /* two sides of MAX_SPAN_WORDS */
/* Each word's weights as a dependent are scaled to this sum, which changes no link's chance. No
 * chart value can then pass SCALE^MAX_SPAN_WORDS, which a float holds, and a usual total is near 1.
 */
#define SCALE 12.0f
#define LEAST_TOTAL 1e-30f

#define CHART_SIZE ((MAX_SPAN_WORDS + 1) * MAX_SPAN_WORDS)

typedef struct {
    float link[CHART_SIZE];      /* a link's weight; later, times its outside value */
    float linked[CHART_SIZE];    /* inside: the head's side up to that link, and all under it */
    float half_tree[CHART_SIZE]; /* inside: all of the head's side, if it is that wide */
    float half_outside[CHART_SIZE];
    /* By side and word: the chances of taking a first dependent, and a further one. */
    float first[2][MAX_SPAN_WORDS], further[2][MAX_SPAN_WORDS];
    float root[MAX_SPAN_WORDS];
    SpanWords words;
} Charts;

typedef struct {
    int word, side, step;
    int room, room_back; /* words on this side, and on the other; -1 for a lane without a word */
} Lane;

static inline Lane lane_of(int length)
{
    Lane lane;
    lane.word = get_local_id(0) % MAX_SPAN_WORDS;
    lane.side = get_local_id(0) / MAX_SPAN_WORDS;
    lane.step = 2 * lane.side - 1;
    lane.room = lane.word >= length ? -1 : lane.side ? length - 1 - lane.word : lane.word;
    lane.room_back = lane.word >= length ? -1 : length - 1 - lane.room;
    return lane;
}

/* A word's two sides share a column, and so a memory bank: the left grows up, the right down. */
static inline int at(int word, int side, int width)
{
    return (word + side + (2 * side - 1) * width) * (int)MAX_SPAN_WORDS + word;
}

/* The same side of the word that is `offset` further along it. */
static inline int along(Lane lane, int offset, int width)
{
    return at(lane.word + lane.step * offset, lane.side, width);
}

/* The side of that word which faces back. */
static inline int facing(Lane lane, int offset, int width)
{
    return at(lane.word + lane.step * offset, 1 - lane.side, width);
}

/* Sets the weights of the links to this word from the heads on one side, and returns their sum. */
static inline float weigh_heads_toward(__local Charts *charts, int word, int step, int length,
                                       __global const float *model, uint tag_count,
                                       __global const PlacePrior *prior)
{
    __local const uint *tags = charts->words.tags;
    Between between = {0, 0};
    float sum = 0;
    for (int head = word + step; head >= 0 && head < length; head += step) {
        float weight = model[VALENCE_LINK(tag_count, tags[head], word > head, tags[word])] *
                       place_weight(&charts->words, length, head, word, between, prior);
        charts->link[at(head, word > head, abs(head - word))] = weight;
        sum += weight;
        pass_word(&between, &prior->kinds[tags[head]], word > head);
    }
    return sum;
}

/* Sets the weights of the links that have this word as their dependent, and its root weight. */
static inline void weigh_heads(__local Charts *charts, int word, int length,
                               __global const float *model, uint tag_count,
                               __global const PlacePrior *prior)
{
    float root = model[VALENCE_ROOT(tag_count, charts->words.tags[word])], sum = root;
    for (int step = -1; step <= 1; step += 2)
        sum += weigh_heads_toward(charts, word, step, length, model, tag_count, prior);
    float scale = SCALE * exact_reciprocal(sum);
    charts->root[word] = root * scale;
    for (int head = 0; head < length; head++)
        if (head != word)
            charts->link[at(head, word > head, abs(head - word))] *= scale;
}

static inline void weigh_side(__local Charts *charts, Lane lane, __global const float *model,
                              uint tag_count)
{
    __global const float *stops =
        model + VALENCE_SIDE(tag_count, charts->words.tags[lane.word], lane.side);
    charts->half_tree[along(lane, 0, 0)] = stops[0];
    charts->first[lane.side][lane.word] = (1 - stops[0]) * stops[1]; /* and the final stop */
    charts->further[lane.side][lane.word] = 1 - stops[1];
}

static inline void fill_inside(__local Charts *charts, Lane lane, int width)
{
    __local float *half_tree = charts->half_tree;
    float after_others = 0, whole = 0;
    for (int part = 1; part < width; part++) {
        after_others +=
            half_tree[along(lane, 0, part)] * half_tree[facing(lane, width, width - 1 - part)];
        whole += charts->linked[along(lane, 0, part)] * half_tree[along(lane, part, width - part)];
    }
    float as_first =
        charts->first[lane.side][lane.word] * half_tree[facing(lane, width, width - 1)];
    int own = along(lane, 0, width);
    float linked =
        charts->link[own] * (as_first + charts->further[lane.side][lane.word] * after_others);
    charts->linked[own] = linked;
    half_tree[own] = whole + linked * half_tree[along(lane, width, 0)];
}

static inline float weight_as_root(__local const Charts *charts, int word, int length)
{
    return charts->root[word] * charts->half_tree[at(word, 0, word)] *
           charts->half_tree[at(word, 1, length - 1 - word)];
}

/* A half tree is the root's, or goes on to a further dependent, or faces its own head, or is the
 * far half of a dependent. */
static inline float outside_of_half(__local const Charts *charts, Lane lane, int width)
{
    float sum = 0, going_on = 0;
    if (width == lane.room)
        sum = charts->root[lane.word] * charts->half_tree[facing(lane, 0, lane.room_back)];
    for (int far = width + 1; far <= lane.room; far++) {
        int other = lane.word + lane.step * far, rest = far - width - 1;
        float other_half = charts->half_tree[facing(lane, far, rest)];
        going_on += charts->link[along(lane, 0, far)] * other_half;
        sum += charts->link[facing(lane, far, far)] *
               (rest == 0 ? charts->first[1 - lane.side][other]
                          : charts->further[1 - lane.side][other] * other_half);
    }
    for (int back = 1; back <= lane.room_back; back++)
        sum += charts->half_outside[along(lane, -back, width + back)] *
               charts->linked[along(lane, -back, back)];
    return sum + going_on * charts->further[lane.side][lane.word];
}

/* Returns the weight of all the trees that have the link of this width. */
static inline float fill_outside(__local Charts *charts, Lane lane, int width)
{
    int own = along(lane, 0, width);
    charts->half_outside[own] = outside_of_half(charts, lane, width);
    float outside = 0;
    for (int far = width; far <= lane.room; far++)
        outside += charts->half_outside[along(lane, 0, far)] *
                   charts->half_tree[along(lane, width, far - width)];
    charts->link[own] *= outside;
    return outside * charts->linked[own];
}

/* Where the findings go: to `counts` while training, else to the span's `votes`. */
typedef struct {
    __global ulong *counts;
    __global uint *votes;
} Tally;

static inline void tally_add(Tally tally, uint count_index, uint cell, float chance)
{
    uint amount = convert_uint_sat_rte(chance * CHANCE_ONE);
    if (amount > 0 && tally.counts)
        atom_add(tally.counts + count_index, (ulong)amount);
    else if (amount > 0)
        atomic_add(tally.votes + cell, amount);
}

/* Takes the spans from `first_span` on, wrapping round. `view` maps the tokens' tags to the
 * model's. One of `counts` and `votes` is NULL. A span whose every tree is too unlikely for a float
 * adds nothing. */
KERNEL(LANES)
expect(__global const LinkToken *tokens, __global const uint *span_starts,
       __global const uint *cell_starts, uint first_span, uint span_count,
       __global const uint *view, __global const float *model, uint tag_count,
       __global const PlacePrior *prior, __global ulong *counts, __global uint *votes)
{
    __local Charts charts;
    uint span = (first_span + get_group_id(0)) % span_count;
    int length = span_starts[span + 1] - span_starts[span];
    Tally tally = {counts, votes ? votes + cell_starts[span] : votes};
    Lane lane = lane_of(length);
    bool speaks_for_word = lane.side == 0 && lane.room >= 0;

    if (speaks_for_word) {
        LinkToken token = tokens[span_starts[span] + lane.word];
        charts.words.tags[lane.word] = view[token.tag];
        charts.words.phrases[lane.word] = token.phrase;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (speaks_for_word)
        weigh_heads(&charts, lane.word, length, model, tag_count, prior);
    if (lane.room >= 0)
        weigh_side(&charts, lane, model, tag_count);
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int width = 1; width < length; width++) {
        if (width <= lane.room)
            fill_inside(&charts, lane, width);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    float total = 0, as_first = 0;
    for (int word = 0; word < length && lane.room >= 0; word++)
        total += weight_as_root(&charts, word, length);
    float per_total = total > LEAST_TOTAL ? exact_reciprocal(total) : 0;
    uint tag = lane.room >= 0 ? charts.words.tags[lane.word] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int width = length - 1; width > 0; width--) {
        if (width <= lane.room) {
            int dependent = lane.word + lane.step * width;
            float chance = fill_outside(&charts, lane, width) * per_total;
            as_first += charts.link[along(lane, 0, width)] *
                        charts.half_tree[facing(lane, width, width - 1)];
            tally_add(tally, VALENCE_LINK(tag_count, tag, lane.side, charts.words.tags[dependent]),
                      CHART_CELL(length, width, min(lane.word, dependent)), chance);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (speaks_for_word)
        tally_add(tally, VALENCE_ROOT(tag_count, tag), lane.word,
                  weight_as_root(&charts, lane.word, length) * per_total);
    if (lane.room > 0 && counts)
        tally_add(tally, VALENCE_SIDE(tag_count, tag, lane.side), 0,
                  as_first * charts.first[lane.side][lane.word] * per_total);
}
