#include "tests/reference/cosine.h"

#include <math.h>

void reference_weights(const uint64_t *counts, uint32_t length, double *weights)
{
    double total = 0, largest = 1, entries = 0;
    for (uint32_t i = 0; i < length; i++) {
        total += (double)counts[i];
        largest = fmax(largest, (double)counts[i]);
        entries += counts[i] > 0;
    }
    double longest = fmax(4095 - 4 * (floor(sqrt(entries) / 8) + 1), 2047);
    for (uint32_t i = 0; i < length; i++)
        weights[i] = round(fmin(sqrt((double)counts[i] * 255 * 255 / largest),
                                sqrt((double)counts[i] * longest * longest / fmax(total, 1))));
}

double reference_cosine(const double *row, const double *other, uint32_t length)
{
    double dot = 0, row_squares = 0, other_squares = 0;
    for (uint32_t i = 0; i < length; i++) {
        dot += row[i] * other[i];
        row_squares += row[i] * row[i];
        other_squares += other[i] * other[i];
    }
    return dot > 0 ? dot / sqrt(row_squares * other_squares) : 0;
}
