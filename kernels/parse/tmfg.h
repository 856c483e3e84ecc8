/* A sentence's triangulated maximally filtered graph. It starts from the tetrahedron of the four
 * words whose links score most in total. Each step puts one word into one face and links it to the
 * corners, choosing the greatest gain. Every word outside remembers its best face, and looks
 * through all faces again only when that one is taken.
 *
 * Ties go to the first word, and then to the face whose corners come first. The includer defines
 * TABLE and TABLE_FENCE. */
#pragma once

#include "kernels/parse/team.h"

#define IN_GRAPH (-1)

typedef struct {
    uint length;
    TABLE int *scores;     /* a symmetric square */
    TABLE int *gains;      /* a word: in its best face */
    TABLE int *best_faces; /* a word: an index into `faces`, or IN_GRAPH */
    TABLE int *faces;      /* three places in rising order, a byte each */
    TABLE int *corners;    /* of the tetrahedron */
} Mesh;

static inline int face_of(int a, int b, int c)
{
    int low = min(a, min(b, c)), high = max(a, max(b, c));
    return low << 16 | (a + b + c - low - high) << 8 | high;
}

static inline void load_scores(Mesh mesh, Team team, __global const int *chart)
{
    uint length = mesh.length, reciprocal = reciprocal_of(length);
    for (uint word = team.lane; word < length; word += team.lanes)
        mesh.scores[word * length + word] = 0;
    for (uint index = team.lane; index < pairs_among(length); index += team.lanes) {
        uint2 pair = nth_pair(index, length, reciprocal);
        int score = chart[CHART_CELL(length, pair.y - pair.x, pair.x)];
        mesh.scores[pair.x * length + pair.y] = score;
        mesh.scores[pair.y * length + pair.x] = score;
    }
}

static inline void sum_scores(Mesh mesh, uint word)
{
    int sum = 0;
    for (uint other = 0; other < mesh.length; other++)
        sum += mesh.scores[other * mesh.length + word];
    mesh.gains[word] = sum;
}

static inline void claim_corner(Mesh mesh, uint word)
{
    int own = mesh.gains[word];
    uint rank = 0;
    for (uint other = 0; other < mesh.length; other++)
        rank += mesh.gains[other] + (other < word) > own;
    mesh.best_faces[word] = rank < 4 ? IN_GRAPH : 0;
    if (rank < 4)
        mesh.corners[rank] = word;
}

static inline void start_mesh(Mesh mesh, __global uint *links)
{
    TABLE const int *corners = mesh.corners;
    for (uint second = 1; second < min(mesh.length, 4u); second++)
        for (uint first = 0; first < second; first++)
            *links++ = link_between(corners[first], corners[second]);
    for (uint face = 0; face < 4 && mesh.length > 4; face++)
        mesh.faces[face] = face_of(corners[face], corners[(face + 1) % 4], corners[(face + 2) % 4]);
}

/* `best` is a gain, its face, and that face's index. */
static inline int3 consider_face(Mesh mesh, uint word, int index, int3 best)
{
    int face = mesh.faces[index];
    TABLE const int *column = mesh.scores + word;
    int gain = column[(face >> 16) * mesh.length] + column[(face >> 8 & 255) * mesh.length] +
               column[(face & 255) * mesh.length];
    return gain + (face < best.y) > best.x ? (int3)(gain, face, index) : best;
}

/* The last step put new faces at `replaced` and at the list's end. Returns the word's bid. */
static inline uint refresh_word(Mesh mesh, uint word, int replaced, int face_count)
{
    int index = mesh.best_faces[word];
    if (index == IN_GRAPH)
        return 0;
    bool is_taken = index == replaced;
    int3 best = (int3)(is_taken ? INT_MIN : mesh.gains[word], mesh.faces[index], index);
    best = consider_face(mesh, word, replaced, best);
    for (index = is_taken ? 0 : face_count - 2; index < face_count; index++)
        best = consider_face(mesh, word, index, best);
    mesh.gains[word] = best.x;
    mesh.best_faces[word] = best.z;
    return bid_of(best.x + 3 * MAX_SCORE + 1, word);
}

/* Returns the index of the face that was replaced. */
static inline int insert_word(Mesh mesh, int word, int face_count, __global uint *links)
{
    int index = mesh.best_faces[word], face = mesh.faces[index];
    int a = face >> 16, b = face >> 8 & 255, c = face & 255;
    mesh.best_faces[word] = IN_GRAPH;
    mesh.faces[index] = face_of(a, b, word);
    mesh.faces[face_count] = face_of(a, c, word);
    mesh.faces[face_count + 1] = face_of(b, c, word);
    links[0] = link_between(a, word);
    links[1] = link_between(b, word);
    links[2] = link_between(c, word);
    return index;
}

KERNEL(PARSE_GROUP) tmfg(TEAM_PARAMETERS, TABLE int *tables)
{
    __local uint winners[MOST_TEAMS];
    __local int replaced[MOST_TEAMS];
    Team team = JOIN_TEAM();
    uint length = team.length;
    TABLE int *table = tables + TABLE_NUMBER(team, teams) * TMFG_TABLE(longest);
    TABLE int *rows = table + length * length;
    Mesh mesh = {length, table, rows, rows + length, rows + 2 * length, rows + 4 * length};

    load_scores(mesh, team, scores + team.first_cell);
    barrier(TABLE_FENCE);
    for (uint word = team.lane; word < length; word += team.lanes)
        sum_scores(mesh, word);
    barrier(TABLE_FENCE);
    for (uint word = team.lane; word < length; word += team.lanes)
        claim_corner(mesh, word);
    barrier(TABLE_FENCE);
    if (team.lane == 0 && length > 0) {
        start_mesh(mesh, links + team.first_link);
        winners[team.number] = replaced[team.number] = 0;
    }
    barrier(TABLE_FENCE | CLK_LOCAL_MEM_FENCE);

    for (uint placed = 4; placed < longest; placed++) {
        uint bid = 0;
        for (uint word = team.lane; word < length && placed < length; word += team.lanes)
            bid = max(bid, refresh_word(mesh, word, replaced[team.number], 2 * placed - 4));
        if (bid)
            atomic_max(&winners[team.number], bid);
        barrier(TABLE_FENCE | CLK_LOCAL_MEM_FENCE);
        if (team.lane == 0 && placed < length) {
            replaced[team.number] = insert_word(mesh, bidder(winners[team.number]), 2 * placed - 4,
                                                links + team.first_link + 3 * placed - 6);
            winners[team.number] = 0;
        }
        barrier(TABLE_FENCE | CLK_LOCAL_MEM_FENCE);
    }
}
