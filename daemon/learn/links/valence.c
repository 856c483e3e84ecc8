/* Trains a valence model by expectation maximisation. kernels/links/valence.cl finds the expected
 * counts; the few thousand ratios that follow from them are taken here. */
#include "daemon/learn/links/valence.h"

#include <math.h>

#include "daemon/learn/links/prior.h"

/* Passes mend the traits' errors, but draw the links toward a chain of neighbours. So sure traits
 * get fewer, and those of a large sample fewest. */
enum { MOST_PASSES = 4, SURE_PASSES = 2, LARGE_SAMPLE_PASSES = 1, LARGE_SAMPLE_WORDS = 400000 };
/* Each pass reads the next so many spans: more of them do not improve the model. */
enum { PASS_SPANS = 3000, SPAN_LANES = 2 * MAX_SPAN_WORDS };

static const double SMOOTHING = 0.1; /* imagined links, for each tag that could be chosen */
/* Chances of stopping move this far toward a half, so that no side of a tag closes for good. */
static const double STOP_DOUBT = 0.15;

static float stop_chance(double stops, double cases)
{
    double seen = (stops + 0.5) / (cases + 1);
    return (float)(seen + STOP_DOUBT * (0.5 - seen));
}

/* Sets a row to how much likelier each tag is here than anywhere, times the prior. Returns the sum
 * of the row's counts. */
static double estimate_row(const uint64_t *counts, const double *words, uint32_t tag_count,
                           const double *prior, float *model)
{
    double total = 0, word_total = 0, imagined = SMOOTHING * tag_count;
    for (uint32_t tag = 0; tag < tag_count; tag++) {
        total += (double)counts[tag] / CHANCE_ONE;
        word_total += words[tag];
    }
    for (uint32_t tag = 0; tag < tag_count; tag++) {
        double scaled =
            words[tag] > 0 ? (double)counts[tag] / CHANCE_ONE * word_total / words[tag] : total;
        model[tag] = (float)(prior[tag] * (scaled + imagined) / (total + imagined));
    }
    return total;
}

/* With no counts, this gives the flat start. */
static void estimate(const uint64_t *counts, uint32_t tag_count, const double *prior, float *model)
{
    /* Every word is a dependent or the root, once. */
    double words[MAX_TAGS] = {0};
    for (uint32_t row = 0; row <= 2 * tag_count; row++)
        for (uint32_t tag = 0; tag < tag_count; tag++)
            words[tag] += (double)counts[row * tag_count + tag] / CHANCE_ONE;

    for (uint32_t head = 0; head < tag_count; head++) {
        for (uint32_t side = 0; side < 2; side++) {
            uint32_t row = VALENCE_LINK(tag_count, head, side, 0);
            uint32_t stops = VALENCE_SIDE(tag_count, head, side);
            double links = estimate_row(counts + row, words, tag_count, prior + row, model + row);
            double used = (double)counts[stops] / CHANCE_ONE;
            model[stops] = stop_chance(fmax(words[head] - used, 0), words[head]);
            model[stops + 1] = stop_chance(fmin(used, links), links);
        }
    }
    uint32_t roots = VALENCE_ROOT(tag_count, 0);
    estimate_row(counts + roots, words, tag_count, prior + roots, model + roots);
}

uint32_t valence_passes(const Traits *traits, bool content_heads)
{
    if (!traits->are_sure || !content_heads)
        return MOST_PASSES;
    return traits->usage->word_count < LARGE_SAMPLE_WORDS ? SURE_PASSES : LARGE_SAMPLE_PASSES;
}

uint32_t valence_steps(const Spans *spans)
{
    return MOST_PASSES + (spans->span_count + PASS_SPANS - 1) / PASS_SPANS;
}

void valence_vote(Task *task, const Spans *spans, const View *view, const Traits *traits,
                  bool content_heads, Buffer *votes, Progress *progress)
{
    uint32_t tag_count = view->tag_count, taken = MIN(spans->span_count, PASS_SPANS);
    size_t size = VALENCE_SIZE(tag_count);
    g_autofree double *prior = prior_by_tags(traits, content_heads);
    PlacePrior places = prior_by_places(traits, content_heads);
    g_autoptr(Buffer) device_places = buffer_from(task, &places, sizeof places);
    g_autofree uint64_t *counts = g_new0(uint64_t, size);
    g_autofree float *model = g_new0(float, size);
    g_autoptr(Buffer) device_view = buffer_from(task, view->tags, sizeof view->tags);
    g_autoptr(Buffer) device_counts = buffer_new(task, size * sizeof *counts);
    estimate(counts, tag_count, prior, model);
    g_autoptr(Buffer) device_model = buffer_from(task, model, size * sizeof *model);

    uint32_t passes = valence_passes(traits, content_heads);
    progress->done += MOST_PASSES - passes;
    for (uint32_t pass = 0; pass < passes && progress_step(task, progress); pass++) {
        buffer_fill(task, device_counts, 0, size * sizeof *counts, 0);
        launch(task, "links/valence.expect", taken * SPAN_LANES, spans->tokens, spans->starts,
               spans->cell_starts, pass * taken, spans->span_count, device_view, device_model,
               tag_count, device_places, device_counts, NULL);
        buffer_read(task, device_counts, 0, size * sizeof *counts, counts);
        estimate(counts, tag_count, prior, model);
        buffer_write(task, device_model, 0, size * sizeof *model, model);
    }
    for (uint32_t first = 0; first < spans->span_count && progress_step(task, progress);
         first += PASS_SPANS)
        launch(task, "links/valence.expect",
               MIN(spans->span_count - first, PASS_SPANS) * SPAN_LANES, spans->tokens,
               spans->starts, spans->cell_starts, first, spans->span_count, device_view,
               device_model, tag_count, device_places, NULL, votes);
}
