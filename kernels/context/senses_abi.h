/* A word's senses, as the host, the kernels and the store have them. */
#pragma once

#include "kernels/base/abi.h"

#define MAX_SENSES 3u

typedef struct {
    uint group, class_id;
    float weight; /* in the word's mixture; 0 if the word has no such sense */
    float share;  /* of the word's tokens */
} Sense;

typedef struct {
    uint symbol;
    Sense senses[MAX_SENSES]; /* those that it has come first */
} WordSenses;
