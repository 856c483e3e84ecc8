#include "daemon/learn/context/plan.h"

enum {
    TEXT_TOKENS = 32000000,
    ROUND_SAMPLES = 24000000,
    FEWEST_STEPS = 80,
    FEWEST_TO_REGROUP = 1000000,
};

/* A larger network would only learn its text by heart. Each round also runs the network over the
 * whole corpus, so the largest texts get a smaller one, and fewer rounds. */
static const struct {
    uint64_t most_tokens;
    Shape shape; /* reach, width, hidden, layers, candidates, buckets */
    uint32_t batch;
    float rate, passes;
    uint32_t rounds;
} sizes[] = {
    {8000, {2, 32, 64, 2, 64, 256}, 64, 0.015F, 3, 4},
    {150000, {3, 32, 96, 2, 128, 1024}, 256, 0.008F, 3, 4},
    {1500000, {4, 64, 256, 3, 256, 4096}, 1024, 0.004F, 2, 4},
    {8000000, {8, 64, 512, 3, 1024, 8192}, 4096, 0.0035F, 2, 4},
    {50000000, {8, 128, 1024, 3, 1024, 8192}, 8192, 0.003F, 2, 4},
    {UINT64_MAX, {8, 64, 768, 3, 1024, 8192}, 8192, 0.004F, 2, 2},
};

/* Meant to keep two cores within a minute for half a million tokens, and within ten for any text
 * whose quick round is. The first row bounds nothing. `size` is a row above. */
static const struct {
    uint64_t most_tokens;
    uint32_t size, samples, rounds;
} bounds[] = {
    {150000, 1, ROUND_SAMPLES, UINT32_MAX},
    {1500000, 2, 700000, 2},
    {20000000, 2, 4000000, 2},
    {50000000, 1, 8000000, 1},
    {UINT64_MAX, 1, 0, 0},
};

Plan plan_for(uint64_t tokens, bool is_full_effort)
{
    size_t size = 0, bound = 0;
    while (tokens > sizes[size].most_tokens)
        size++;
    while (!is_full_effort && tokens > bounds[bound].most_tokens)
        bound++;
    if (bound > 0)
        size = bounds[bound].size;
    Plan plan = {.shape = sizes[size].shape,
                 .batch = sizes[size].batch,
                 .rate = sizes[size].rate,
                 .text_tokens = MIN(TEXT_TOKENS, 2 * bounds[bound].samples),
                 .passes = sizes[size].passes,
                 .most_samples = bounds[bound].samples,
                 .most_rounds = MIN(sizes[size].rounds, bounds[bound].rounds),
                 .regroups = tokens >= FEWEST_TO_REGROUP,
                 .is_bounded = bound > 0};
    return plan;
}

uint32_t plan_steps(const Plan *plan, uint32_t text_tokens)
{
    uint32_t samples = (uint32_t)MIN(plan->passes * (float)text_tokens, (float)plan->most_samples);
    return MAX(samples / plan->batch, FEWEST_STEPS);
}
