/* The best spanning tree, by Prim's algorithm from the first word.
 *
 * Ties: of the best links out of the tree, the one to the first word outside it; of those the
 * shortest, and then the one from the left. */
#include "kernels/parse/team.h"

#define IN_TREE 0xffffffffu

/* A word's link to the tree as one number, greater for the link that is preferred. */
static inline uint offer_of(int score, uint word, uint from)
{
    return (uint)(score + MAX_SCORE) << 9 | (510 - 2 * abs_diff(word, from) + (from < word));
}

static inline uint offered_from(uint offer, uint word)
{
    uint distance = 255 - (offer >> 1 & 255);
    return offer & 1 ? word - distance : word + distance;
}

KERNEL(PARSE_GROUP) mst(TEAM_PARAMETERS, __local uint *tables)
{
    Team team = JOIN_TEAM();
    /* Three winners take turns at being bid for, read and cleared: one barrier a step is enough. */
    __local uint *winners = tables + min(team.number, teams - 1) * MST_TABLE(longest);
    __local uint *offers = winners + 3;
    __global const int *chart = scores + team.first_cell;

    for (uint word = team.lane; word < team.length; word += team.lanes)
        offers[word] = word == 0 ? IN_TREE : 0;
    if (team.lane == 0 && team.length > 0) {
        winners[0] = bid_of(0, 0);
        winners[1] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint step = 1; step <= longest; step++) {
        if (step <= team.length) {
            uint newest = bidder(winners[(step - 1) % 3]), bid = 0;
            for (uint word = team.lane; word < team.length; word += team.lanes) {
                uint offer = offers[word];
                if (offer == IN_TREE)
                    continue;
                if (word == newest) {
                    links[team.first_link + word - 1] =
                        link_between(word, offered_from(offer, word));
                    offer = IN_TREE;
                } else {
                    int score = chart[cell_between(team.length, word, newest)];
                    offer = max(offer, offer_of(score, word, newest));
                    bid = max(bid, bid_of((offer >> 9) + 1, word));
                }
                offers[word] = offer;
            }
            if (bid)
                atomic_max(&winners[step % 3], bid);
            if (team.lane == 0)
                winners[(step + 1) % 3] = 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
