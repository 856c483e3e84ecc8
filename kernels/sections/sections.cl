/* Cutting parses into sections, and counting them.
 *
 * A slot of the table is a section's 32-bit hash and its place. Counting has three launches, so
 * that no work-item waits for another: `claim` finds each section's slot, and the first of a new
 * kind leaves its own number there, marked PENDING; `store` copies those into the pool; `tally`
 * adds the counts. */
#include "kernels/base/common.h"

#define PENDING 0x80000000u

/* For each link, writes its two tokens, and its turn among the links of each. */
KERNEL(GROUP)
count_ends(__global const uint *links, uint link_count, __global const uint *link_starts,
           __global const uint *starts, uint sentence_count, __global uint *degrees,
           __global uint4 *ends)
{
    size_t i = get_global_id(0);
    if (i >= link_count)
        return;
    uint start = starts[range_holding(link_starts, sentence_count, i)];
    uint left = start + LINK_LEFT(links[i]), right = start + LINK_RIGHT(links[i]);
    ends[i] = (uint4)(left, right, atomic_inc(&degrees[left]), atomic_inc(&degrees[right]));
}

KERNEL(GROUP)
place_ends(__global const uint4 *ends, uint link_count, __global const uint *starts,
           __global uint *neighbours)
{
    size_t i = get_global_id(0);
    if (i >= link_count)
        return;
    uint4 end = ends[i];
    neighbours[starts[end.x] + end.z] = end.y;
    neighbours[starts[end.y] + end.w] = end.x;
}

/* Sorts each token's neighbours into sentence order, and turns them into connectors. */
KERNEL(GROUP)
order_connectors(__global const uint *symbols, uint token_count, __global const uint *starts,
                 __global uint *neighbours, __global uint *heads)
{
    size_t token = get_global_id(0);
    if (token >= token_count)
        return;
    uint start = starts[token], end = starts[token + 1];
    for (uint next = start + 1; next < end; next++) {
        uint moving = neighbours[next], at = next;
        for (; at > start && neighbours[at - 1] > moving; at--)
            neighbours[at] = neighbours[at - 1];
        neighbours[at] = moving;
    }
    for (uint at = start; at < end; at++)
        neighbours[at] = CONNECTOR(symbols[neighbours[at]], neighbours[at] > token);
    heads[token] = symbols[token];
}

KERNEL(GROUP)
skip_unparsed(__global const uint *roots, __global const uint *starts, uint sentence_count,
              __global uint *heads)
{
    size_t sentence = get_global_id(0);
    if (sentence < sentence_count && roots[sentence] == NO_ID)
        for (uint token = starts[sentence]; token < starts[sentence + 1]; token++)
            heads[token] = NO_ID;
}

/* A section where it lies, seen through a substitution unless `symbols` is null. */
typedef struct {
    uint head, length;
    __global const uint *connectors, *symbols;
} Section;

/* It fills a struct, because Oclgrind cannot run a function that returns one. */
static inline void view_section(Section *section, __global const uint *heads,
                                __global const uint *starts, __global const uint *connectors,
                                __global const uint *symbols, uint place)
{
    section->head = symbols ? symbols[heads[place]] : heads[place];
    section->length = starts[place + 1] - starts[place];
    section->connectors = connectors + starts[place];
    section->symbols = symbols;
}

static inline uint connector_of(Section section, uint i)
{
    uint connector = section.connectors[i];
    if (!section.symbols)
        return connector;
    return CONNECTOR(section.symbols[CONNECTOR_SYMBOL(connector)], CONNECTOR_IS_RIGHT(connector));
}

static inline uint hash_section(Section section, uint base)
{
    ulong hash = mix64(section.head - base + 1ul);
    for (uint i = 0; i < section.length; i++)
        hash = mix64(hash + (uint)(connector_of(section, i) - CONNECTOR(base, 0)) + 1);
    return hash >> 32;
}

static inline bool are_equal(Section one, Section other)
{
    bool equal = one.head == other.head && one.length == other.length;
    for (uint i = 0; equal && i < one.length; i++)
        equal = connector_of(one, i) == connector_of(other, i);
    return equal;
}

KERNEL(GROUP)
claim(__global const uint *heads, __global const uint *starts, __global const uint *connectors,
      __global const uint *symbols, uint first, uint count, __global const uint *pool_heads,
      __global const uint *pool_starts, __global const uint *pool_connectors, uint base,
      __global ulong *slots, uint capacity, __global uint *homes, __global uint *is_new,
      __global uint *new_lengths)
{
    uint i = get_global_id(0);
    if (i >= count)
        return;
    uint at = NO_ID, length = 0;
    ulong found = 0;

    if (heads[first + i] != NO_ID) {
        Section own;
        view_section(&own, heads, starts, connectors, symbols, first + i);
        uint hash = hash_section(own, base);
        length = own.length;
        for (at = UNSIGNED_HIGH(hash, capacity);; at = at + 1 == capacity ? 0 : at + 1) {
            found = atomic_peek(&slots[at]);
            if (found == EMPTY_KEY)
                found = atom_cmpxchg(&slots[at], EMPTY_KEY, (ulong)hash << 32 | PENDING | i);
            if (found == EMPTY_KEY)
                break;
            if (found >> 32 != hash)
                continue;
            uint place = (uint)found & ~PENDING;
            Section other;
            if (found & PENDING)
                view_section(&other, heads, starts, connectors, symbols, first + place);
            else
                view_section(&other, pool_heads, pool_starts, pool_connectors, 0, place);
            if (are_equal(own, other))
                break;
        }
    }
    homes[i] = at;
    is_new[i] = found == EMPTY_KEY;
    new_lengths[i] = found == EMPTY_KEY ? length : 0;
}

/* `new_places` and `new_starts` are the prefix sums of what `claim` wrote. */
KERNEL(GROUP)
store(__global const uint *heads, __global const uint *starts, __global const uint *connectors,
      __global const uint *symbols, uint first, uint count, __global const uint *homes,
      __global const uint *new_places, __global const uint *new_starts, uint pool_count,
      uint pool_connector_count, __global uint *pool_heads, __global uint *pool_starts,
      __global uint *pool_connectors, __global ulong *pool_counts, __global ulong *slots)
{
    uint i = get_global_id(0);
    if (i >= count || new_places[i + 1] == new_places[i])
        return;
    Section own;
    view_section(&own, heads, starts, connectors, symbols, first + i);
    uint place = pool_count + new_places[i], start = pool_connector_count + new_starts[i];
    pool_heads[place] = own.head;
    pool_starts[place + 1] = start + own.length;
    pool_counts[place] = 0;
    for (uint connector = 0; connector < own.length; connector++)
        pool_connectors[start + connector] = connector_of(own, connector);
    slots[homes[i]] = slots[homes[i]] >> 32 << 32 | place;
}

KERNEL(GROUP)
tally(__global const ulong *counts, uint first, uint count, __global const uint *homes,
      __global const ulong *slots, __global ulong *pool_counts, __global ulong *total)
{
    __local ulong scratch[GROUP];
    uint i = get_global_id(0);
    ulong weight = 0;

    if (i < count && homes[i] != NO_ID) {
        weight = counts ? counts[first + i] : 1;
        atom_add(&pool_counts[(uint)slots[homes[i]]], weight);
    }
    weight = group_sum(weight, scratch);
    if (get_local_id(0) == 0)
        atom_add(total, weight);
}

static inline void insert_slot(__global ulong *slots, uint capacity, ulong slot)
{
    uint at = UNSIGNED_HIGH((uint)(slot >> 32), capacity);
    while (atom_cmpxchg(&slots[at], EMPTY_KEY, slot) != EMPTY_KEY)
        at = at + 1 == capacity ? 0 : at + 1;
}

KERNEL(GROUP)
rehash(__global const ulong *old_slots, uint old_capacity, __global ulong *slots, uint capacity)
{
    size_t from = get_global_id(0);
    if (from < old_capacity && old_slots[from] != EMPTY_KEY)
        insert_slot(slots, capacity, old_slots[from]);
}

/* Fills an empty table from a pool, whose sections are distinct. */
KERNEL(GROUP)
index_pool(__global const uint *heads, __global const uint *starts, __global const uint *connectors,
           uint count, uint base, __global ulong *slots, uint capacity)
{
    uint place = get_global_id(0);
    if (place >= count)
        return;
    Section section;
    view_section(&section, heads, starts, connectors, 0, place);
    insert_slot(slots, capacity, (ulong)hash_section(section, base) << 32 | place);
}

KERNEL(GROUP)
move_symbols(__global uint *heads, uint count, __global uint *connectors, uint connector_count,
             uint distance)
{
    size_t i = get_global_id(0);
    if (i < count)
        heads[i] += distance;
    if (i < connector_count)
        connectors[i] += CONNECTOR(distance, 0);
}

/* Adds up count * log2(count), times 65,536. */
KERNEL(GROUP) sum_logarithms(__global const ulong *counts, uint count, __global ulong *sum)
{
    __local ulong scratch[GROUP];
    size_t i = get_global_id(0);
    ulong term = group_sum(i < count ? counts[i] * log2_fixed(counts[i]) : 0, scratch);
    if (get_local_id(0) == 0)
        atom_add(sum, term);
}
