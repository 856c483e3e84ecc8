/* Connector vectors and their cosines, as dense rows and plain loops. */
#pragma once

#include <stdint.h>

/* The 8-bit weights of one row of counts, by their definition. */
void reference_weights(const uint64_t *counts, uint32_t length, double *weights);

/* 0 if either row is all zeros. */
double reference_cosine(const double *row, const double *other, uint32_t length);
