/* Sums over trees, by listing them. */
#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/reference/teach.h"

enum { MOST_WORDS = 7, MOST_PARTS = 4 * MOST_WORDS };

void reference_softmax(double *scores, int count)
{
    double total = 0;
    for (int i = 0; i < count; i++)
        total += scores[i] = exp2(scores[i]);
    for (int i = 0; i < count; i++)
        scores[i] /= total;
}

/* Words count from 1 here, and 0 is above the root. */
static bool is_under(int length, const uint16_t *heads, int word, int ancestor)
{
    for (int step = 0; step <= length && word != ancestor && word != 0; step++)
        word = heads[word - 1];
    return word == ancestor;
}

bool reference_is_projective(int length, const uint16_t *heads)
{
    int roots = 0;
    for (int word = 1; word <= length; word++) {
        int head = heads[word - 1];
        roots += head == 0;
        if (!is_under(length, heads, word, 0))
            return false;
        for (int between = MIN(word, head) + 1; between < MAX(word, head); between++)
            if (!is_under(length, heads, between, head))
                return false;
    }
    return roots == 1;
}

/* Returns how many cells there are. */
static int cells_of_tree(int length, const uint16_t *heads, int *cells)
{
    int count = 0;
    for (int word = 0; word < length; word++) {
        cells[count++] = PART_CELL(length, PART_ARC, heads[word] ? heads[word] - 1 : word, word);
        for (int side = -1; side <= 1; side += 2) {
            int edge = word, nearer = -1;
            for (int other = word + side; other >= 0 && other < length; other += side) {
                edge = is_under(length, heads, other + 1, word + 1) ? other : edge;
                if (heads[other] != word + 1)
                    continue;
                if (nearer >= 0)
                    cells[count++] = PART_CELL(length, PART_SIBLING, nearer, other);
                nearer = other;
            }
            cells[count++] =
                PART_CELL(length, edge == word && side < 0 ? PART_SIBLING : PART_EDGE, word, edge);
        }
    }
    return count;
}

/* Counts on through all arrays of heads, from all zeros. Returns false after the last tree. */
static bool next_tree(int length, uint16_t *heads)
{
    do {
        int place = 0;
        while (place < length && ++heads[place] > length)
            heads[place++] = 0;
        if (place == length)
            return false;
    } while (!reference_is_projective(length, heads));
    return true;
}

static double best_expectation(int length, const double *chances)
{
    double best = 0;
    for (uint16_t heads[MOST_WORDS] = {0}; next_tree(length, heads);) {
        double sum = 0;
        for (int word = 0; word < length; word++)
            sum += chances[PART_CELL(length, PART_ARC, heads[word] ? heads[word] - 1 : word, word)];
        best = MAX(best, sum);
    }
    return best;
}

double reference_part_chances(int length, const int32_t *scores, double *chances)
{
    g_assert(length >= 2 && length <= MOST_WORDS);
    memset(chances, 0, PART_CELLS(length) * sizeof *chances);
    double total = 0;
    for (uint16_t heads[MOST_WORDS] = {0}; next_tree(length, heads);) {
        int cells[MOST_PARTS], count = cells_of_tree(length, heads, cells);
        double bits = 0;
        for (int i = 0; i < count; i++)
            bits += (double)scores[cells[i]] / SCORE_ONE;
        for (int i = 0; i < count; i++)
            chances[cells[i]] += exp2(bits);
        total += exp2(bits);
    }
    for (int cell = 0; cell < PART_CELLS(length); cell++)
        chances[cell] /= total;
    return best_expectation(length, chances);
}
