/* How the parsing kernels share out sentences: a group is cut into teams of a few lanes, and each
 * team takes one sentence. A launch has sentences of like length, and every team loops as often as
 * the longest needs, so that all work-items reach every barrier. */
#pragma once

#include "kernels/base/common.h"
#include "kernels/parse/abi.h"

/* The first parameters of every parser. It takes by_length[first] up to first + count. */
#define TEAM_PARAMETERS                                                                            \
    __global const uint *by_length, uint first, uint count, uint longest, uint lanes, uint teams,  \
        __global const uint *starts, __global const uint *cell_starts, __global const int *scores, \
        __global const uint *link_starts, __global uint *links
#define JOIN_TEAM() \
    join_team(by_length + first, count, lanes, teams, starts, cell_starts, link_starts)

typedef struct {
    uint number; /* in the group */
    uint lane, lanes;
    uint length; /* 0 for a team without a sentence */
    uint first_token, first_cell, first_link;
} Team;

/* The longest sentences start first, so that the launch does not end waiting for them. */
static inline Team join_team(__global const uint *sentences, uint count, uint lanes, uint teams,
                             __global const uint *starts, __global const uint *cell_starts,
                             __global const uint *link_starts)
{
    uint item = get_local_id(0);
    Team team = {item / lanes, item % lanes, lanes, 0, 0, 0, 0};
    uint place = get_group_id(0) * teams + team.number;
    if (team.number < teams && place < count) {
        uint sentence = sentences[count - 1 - place];
        team.first_token = starts[sentence];
        team.length = starts[sentence + 1] - team.first_token;
        team.first_cell = cell_starts[sentence];
        team.first_link = link_starts ? link_starts[sentence] : 0;
    }
    return team;
}

static inline uint pairs_among(uint length)
{
    return length * (length - 1) / 2;
}

static inline uint reciprocal_of(uint length)
{
    return 0xffffffffu / max(length, 2u) + 1;
}

/* The left and right word of a sentence's pair number `index`. With the words in a ring, pairs
 * count by their distance around it: every distance has `length` of them, so a division finds
 * one, and neighbouring pairs are mostly neighbours in the chart. */
static inline uint2 nth_pair(uint index, uint length, uint reciprocal)
{
    uint lap = (ulong)index * reciprocal >> 32;
    uint from = index - lap * length, to = from + lap + 1;
    return to < length ? (uint2)(from, to) : (uint2)(to - length, from);
}

static inline uint cell_between(uint length, uint word, uint other)
{
    return CHART_CELL(length, abs_diff(word, other), min(word, other));
}

static inline uint link_between(uint word, uint other)
{
    return LINK(min(word, other), max(word, other));
}

/* The greatest bid is that of the greatest merit (below 2^24), and then of the first word. */
static inline uint bid_of(uint merit, uint word)
{
    return merit << 8 | (255 - word);
}

static inline uint bidder(uint bid)
{
    return 255 - (bid & 255);
}
