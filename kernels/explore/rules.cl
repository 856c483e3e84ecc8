/* Counting what the tokens of each class do in their trees, and finding an example of each fact. */
#include "kernels/counts/pair_table.h"
#include "kernels/explore/abi.h"

/* An example reads best in a sentence of about this many words. */
#define SHORTEST_EXAMPLE 5u
#define LONGEST_EXAMPLE 24u

typedef struct {
    __global const uchar *marks;
    __global const uint *classes;
    __global const Attachment *attachments;
} Text;

static inline uint class_at(const Text *text, uint token)
{
    return min(text->classes[token], UNCLASSED);
}

/* Punctuation is not counted among what a word takes. */
static inline bool is_taken_by(const Text *text, uint token, uint head)
{
    return token != head && token + text->attachments[token].reach == head &&
           !(text->marks[token] & MARK_PUNCTUATION);
}

static inline ulong link_detail(const Text *text, uint other_end, uint dependent)
{
    return LINK_DETAIL(class_at(text, other_end), text->attachments[dependent].relation);
}

/* Of a head's dependents that are alike and on one side, only the nearest counts. */
static inline ulong taking_fact(const Text *text, uint token, uint head)
{
    ulong detail = link_detail(text, token, token);
    if (!is_taken_by(text, token, head))
        return EMPTY_KEY;
    for (uint other = min(token, head) + 1; other < max(token, head); other++)
        if (is_taken_by(text, other, head) && link_detail(text, other, other) == detail)
            return EMPTY_KEY;
    return FACT(class_at(text, head), token < head ? FACT_TAKES_LEFT : FACT_TAKES_RIGHT, detail);
}

/* `width` gets the distance between its outermost words. */
static inline ulong frame_fact(const Text *text, uint token, uint start, uint end, uint *width)
{
    ulong hash = 0;
    uint leftmost = token, rightmost = token;
    for (uint other = start; other < end; other++) {
        if (is_taken_by(text, other, token)) {
            hash = mix64(hash + 1 + CONNECTOR(class_at(text, other), other > token));
            leftmost = min(leftmost, other);
            rightmost = max(rightmost, other);
        }
    }
    *width = rightmost - leftmost;
    return FACT(class_at(text, token), FACT_FRAME, hash >> (64 - FACT_DETAIL_BITS));
}

/* Lowers the slot's example to `offer`, if that is less. */
static inline void offer_example(__global const PairSlot *slots, uint capacity, ulong fact,
                                 __global ulong *examples, ulong offer)
{
    uint at = home_slot(fact, capacity);
    while (slots[at].key != fact)
        at = at + 1 == capacity ? 0 : at + 1;
    for (ulong seen = atomic_peek(&examples[at]); offer < seen;)
        seen = atom_cmpxchg(&examples[at], seen, offer);
}

/* With `examples` null, counts the facts of the tokens from `first` to `last`. Else those are all
 * counted, and each offers itself as their example: the narrowest in a sentence of a readable
 * length wins, and among those one at random, so that it tends to have typical words. */
KERNEL(GROUP)
survey(__global const uchar *marks, __global const uint *classes,
       __global const Attachment *attachments, __global const uint *starts, uint sentence_count,
       uint first, uint last, __global PairSlot *slots, uint capacity, __global uint *distinct,
       __global ulong *examples)
{
    size_t token = first + get_global_id(0);
    if (token > last || attachments[token].reach == UNPARSED)
        return;
    Text text = {marks, classes, attachments};
    int reach = attachments[token].reach;
    uint sentence = range_holding(starts, sentence_count, token);
    uint start = starts[sentence], end = starts[sentence + 1];
    uint own = class_at(&text, token), head = token + reach, frame_width;
    ulong facts[FACTS_A_TOKEN] = {
        FACT(own, FACT_TOKEN, 0),
        reach == 0 ? FACT(own, FACT_ROOT, 0)
                   : FACT(own, reach < 0 ? FACT_HEAD_LEFT : FACT_HEAD_RIGHT,
                          link_detail(&text, head, token)),
        taking_fact(&text, token, head),
        frame_fact(&text, token, start, end, &frame_width),
    };
    bool is_unwieldy = end - start < SHORTEST_EXAMPLE || end - start > LONGEST_EXAMPLE;
    for (uint i = 0; i < FACTS_A_TOKEN; i++) {
        if (FACT_CLASS(facts[i]) == UNCLASSED)
            continue;
        uint width = FACT_KIND(facts[i]) == FACT_FRAME ? frame_width : abs(reach);
        uint flaws = (uint)is_unwieldy << 31 | width << 23 | (uint)(mix64(facts[i] + token) >> 41);
        if (examples)
            offer_example(slots, capacity, facts[i], examples, (ulong)flaws << 32 | token);
        else if (pair_add(slots, capacity, facts[i], 1))
            atomic_inc(distinct);
    }
}

/* Appends the facts that hold for at least one in `rarest` of their class's tokens. With `rules`
 * null, it only counts them. */
KERNEL(GROUP)
collect(__global const PairSlot *slots, uint capacity, __global const ulong *examples, uint rarest,
        __global uint *rule_count, __global Rule *rules)
{
    __local uint scratch[2];
    size_t at = get_global_id(0);
    ulong fact = at < capacity ? slots[at].key : EMPTY_KEY;
    bool is_kept =
        fact != EMPTY_KEY && slots[at].count * rarest >=
                                 pair_count(slots, capacity, FACT(FACT_CLASS(fact), FACT_TOKEN, 0));
    uint place = group_append(is_kept, rule_count, scratch);
    if (is_kept && rules)
        rules[place] = (Rule){fact, (uint)slots[at].count, (uint)examples[at]};
}
