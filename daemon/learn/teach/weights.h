/* A table of hashed weights, and its training by AdaGrad.
 *
 * A feature's hash names its place, and nothing records which feature a weight is for. So the table
 * holds no word of the lesson, and features that collide share a weight: it is made large enough
 * for that to be rare. Gradients are sums of integers, so training depends neither on scheduling
 * nor on the device. */
#pragma once

#include "daemon/device/launch.h"
#include "kernels/teach/abi.h"
#include "proto/wire/pack.h"
#include "proto/wire/unpack.h"

/* A feature's place is below 2^bits, and its row of labels may run on past that. */
typedef struct {
    uint32_t bits;
    Buffer *table; /* shorts */
    /* Once it is finished: the weights that are not 0, as they are stored. */
    GByteArray *gaps; /* how many places each lies after the one before; a 0 may fill a long gap */
    GArray *values;   /* int16_t */
} Weights;

static inline uint32_t weights_size(uint32_t bits)
{
    return (1u << bits) + LABEL_STRIDE(NO_LABEL);
}

void weights_clear(Weights *weights);

/* The stored form, as a map of that key. Unpacking checks it, and fails with ERROR_STORE. */
void weights_pack(const Weights *weights, const char *key, Packer *packer);
Weights weights_unpack(Task *task, const Value *map);

typedef struct {
    Weights weights;
    Buffer *gradients, *touched, *squares; /* as in kernels/teach/math.h and labels.cl */
} Learner;

/* All weights are 0. It has room for about `wanted` hashed ones, and `extra` from weights_size. */
Learner learner_new(Task *task, uint64_t wanted, uint32_t extra);
void learner_clear(Learner *learner);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Learner, learner_clear)

/* Applies the gradients that kernels have added. No weight moves by more than `rate`, a score. */
void learner_step(Task *task, Learner *learner, int32_t rate);
/* Rounds the hashed weights to what is stored of them. */
Weights learner_finish(Task *task, const Learner *learner);

/* Training goes over the lesson `epochs` times, in `batches` steps each. */
typedef struct {
    uint32_t epochs, batches;
    int32_t first_rate; /* it falls to half */
} Schedule;

/* A long lesson takes fewer epochs, and has larger batches. */
Schedule schedule_for(uint32_t token_count, uint32_t epochs, int32_t first_rate);

static inline int32_t schedule_rate(Schedule schedule, uint32_t epoch)
{
    return schedule.first_rate - schedule.first_rate * epoch / (2 * schedule.epochs);
}
