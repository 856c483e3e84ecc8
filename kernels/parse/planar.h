/* The best spanning tree without crossing links: Eisner's algorithm for undirected scores.
 *
 *     linked(i, j) = score(i, j) + max over k of tree(i, k) + tree(k + 1, j)
 *     tree(i, j)   = max over k of linked(i, k) + tree(k, j)
 *
 * Ties go to the least k. The includer defines TABLE and TABLE_FENCE: the working memory's address
 * space, and its fence. */
#pragma once

#include "kernels/parse/team.h"

/* Both triangles share one square, by width, so that neighbouring lanes read neighbouring ints. */
#define TREE(width, left) table[(width)*length + (left)]
#define LINKED(width, left) table[(length - (width)) * length + (width) + (left)]

static inline void fill_span(TABLE int *table, uint length, uint width, uint left)
{
    int rest = TREE(width - 1, left + 1);
    int best_halves = rest, best_tree = INT_MIN;
    for (uint part = 1; part < width; part++) {
        best_tree = max(best_tree, LINKED(part, left) + rest);
        rest = TREE(width - part - 1, left + part + 1);
        best_halves = max(best_halves, TREE(part, left) + rest);
    }
    int linked = LINKED(width, left) + best_halves;
    LINKED(width, left) = linked;
    TREE(width, left) = max(best_tree, linked);
}

/* Appends the outermost links of the best tree from `left` to `right`. Returns the new count. */
static inline uint append_outer_links(TABLE const int *table, uint length, uint left, uint right,
                                      TABLE int *found, uint count)
{
    while (left < right) {
        uint width = right - left, part = 1;
        int best = TREE(width, left);
        while (part < width && LINKED(part, left) + TREE(width - part, left + part) != best)
            part++;
        found[count++] = LINK(left, left + part);
        left += part;
    }
    return count;
}

/* The last word of the left one of the two trees under a link. */
static inline uint best_cut(TABLE const int *table, uint length, uint left, uint right)
{
    uint cut = left;
    int best = INT_MIN;
    for (uint word = left; word < right; word++) {
        int halves = TREE(word - left, left) + TREE(right - word - 1, word + 1);
        cut = halves > best ? word : cut;
        best = max(best, halves);
    }
    return cut;
}

/* The list of links is also the queue of spans still to be opened. */
static inline void trace_links(TABLE int *table, uint length, __global uint *links)
{
    TABLE int *found = table + length * length;
    uint count = append_outer_links(table, length, 0, length - 1, found, 0);
    for (uint next = 0; next < count; next++) {
        uint link = found[next], left = LINK_LEFT(link), right = LINK_RIGHT(link);
        uint cut = best_cut(table, length, left, right);
        count = append_outer_links(table, length, left, cut, found, count);
        count = append_outer_links(table, length, cut + 1, right, found, count);
        links[next] = link;
    }
}

KERNEL(PARSE_GROUP) planar(TEAM_PARAMETERS, TABLE int *tables)
{
    Team team = JOIN_TEAM();
    uint length = team.length, reciprocal = reciprocal_of(length);
    TABLE int *table = tables + TABLE_NUMBER(team, teams) * PLANAR_TABLE(longest);

    for (uint word = team.lane; word < length; word += team.lanes)
        TREE(0, word) = 0;
    for (uint index = team.lane; index < pairs_among(length); index += team.lanes) {
        uint2 pair = nth_pair(index, length, reciprocal);
        uint width = pair.y - pair.x;
        LINKED(width, pair.x) = scores[team.first_cell + CHART_CELL(length, width, pair.x)];
    }
    barrier(TABLE_FENCE);

    for (uint width = 1; width < longest; width++) {
        for (uint left = team.lane; left + width < length; left += team.lanes)
            fill_span(table, length, width, left);
        barrier(TABLE_FENCE);
    }
    if (team.lane == 0 && length > 1)
        trace_links(table, length, links + team.first_link);
}
