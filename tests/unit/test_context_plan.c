#include <criterion/criterion.h>

#include "daemon/learn/context/plan.h"

static double training_work(const Plan *plan, uint64_t tokens)
{
    uint32_t steps = plan_steps(plan, MIN(tokens, plan->text_tokens));
    return (double)shape_weights_before(&plan->shape, plan->shape.layers) * steps * plan->batch *
           plan->most_rounds;
}

Test(context_plan, a_bounded_plan_says_so_and_its_work_has_a_ceiling)
{
    for (uint64_t tokens = 1; tokens < 4000000000; tokens += tokens / 2 + 1) {
        Plan bounded = plan_for(tokens, false), full = plan_for(tokens, true);
        cr_assert(!full.is_bounded && full.most_rounds >= 2);
        cr_assert_eq(bounded.is_bounded,
                     training_work(&bounded, tokens) < training_work(&full, tokens));
        cr_assert_lt(training_work(&bounded, tokens), 2e12);
    }
}

/* Or the stored model could not be read again. */
Test(context_plan, every_shape_is_within_the_limits)
{
    for (uint64_t tokens = 1; tokens < 4000000000; tokens *= 2) {
        Shape shape = plan_for(tokens, true).shape;
        cr_assert(shape.reach <= MAX_REACH && shape.layers <= MAX_LAYERS);
        cr_assert(shape.width <= MAX_WIDTH && MAX(shape.hidden, shape.candidates) <= MAX_SIDE);
        cr_assert_eq((shape.width | shape.hidden | shape.candidates) % SIDE_MULTIPLE, 0);
    }
}
