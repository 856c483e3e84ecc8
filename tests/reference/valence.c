#include "tests/reference/valence.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum { MOST = REFERENCE_SPAN_WORDS };

typedef struct {
    const ValenceSentence *sentence;
    bool is_known[MOST][MOST];
    double known[MOST][MOST];
} Memo;

static double reaching(Memo *memo, int head, int edge);

/* One side of a head, finished, that ends at `edge`. */
static double finished(Memo *memo, int head, int edge, int is_right)
{
    return reaching(memo, head, edge) * memo->sentence->stop[head][is_right][edge != head];
}

/* The dependents on one side of a head that cover the words up to `edge`. The outermost one covers
 * those from `near` on. */
static double reaching(Memo *memo, int head, int edge)
{
    if (edge == head)
        return 1;
    if (memo->is_known[head][edge])
        return memo->known[head][edge];
    int is_right = edge > head, step = is_right ? 1 : -1;
    double sum = 0;
    for (int near = head + step; near != edge + step; near += step) {
        double inner = reaching(memo, head, near - step) *
                       (1 - memo->sentence->stop[head][is_right][near - step != head]);
        for (int last = near; last != edge + step; last += step)
            sum += inner * memo->sentence->link[head][last] *
                   finished(memo, last, near, !is_right) * finished(memo, last, edge, is_right);
    }
    memo->is_known[head][edge] = true;
    return memo->known[head][edge] = sum;
}

double reference_tree_weight(const ValenceSentence *sentence)
{
    Memo memo = {.sentence = sentence};
    double sum = 0;
    for (int root = 0; root < sentence->length; root++)
        sum += sentence->root[root] * finished(&memo, root, 0, 0) *
               finished(&memo, root, sentence->length - 1, 1);
    return sum;
}

static double share_lost(const ValenceSentence *sentence, const ValenceSentence *without)
{
    return 1 - reference_tree_weight(without) / reference_tree_weight(sentence);
}

double reference_link_chance(const ValenceSentence *sentence, int head, int dependent)
{
    ValenceSentence without = *sentence;
    without.link[head][dependent] = 0;
    return share_lost(sentence, &without);
}

double reference_root_chance(const ValenceSentence *sentence, int word)
{
    ValenceSentence without = *sentence;
    without.root[word] = 0;
    return share_lost(sentence, &without);
}

double reference_side_chance(const ValenceSentence *sentence, int head, int is_right)
{
    ValenceSentence without = *sentence;
    for (int dependent = 0; dependent < sentence->length; dependent++)
        if ((dependent > head) == is_right)
            without.link[head][dependent] = 0;
    return share_lost(sentence, &without);
}

double reference_place_weight(const PlacePrior *prior, const int *tags, const int *phrases,
                              int length, int head, int dependent)
{
    double predicates = 0, markers = 0;
    for (int word = 0; word < length; word++) {
        TagKind kind = prior->kinds[tags[word]];
        if (dependent < word && word < head)
            markers += kind.leans_right;
        else if (head < word && word < dependent)
            markers += kind.function - kind.leans_right;
        else
            continue;
        predicates += kind.predicate;
    }
    double starts_run = 1, ends_run = 1;
    if (head > 0 && phrases[head - 1] == phrases[head])
        starts_run = prior->kinds[tags[head - 1]].leans_right;
    if (head + 1 < length && phrases[head + 1] == phrases[head])
        ends_run = prior->kinds[tags[head + 1]].function;

    double as_function = dependent < head ? ends_run * prior->run_end_heads_function : 0;
    double as_content = fmin(predicates, 2) * prior->past_predicate +
                        fmin(markers, 1) * prior->past_heads_marker +
                        (dependent < head ? ends_run * prior->run_end_heads_content
                                          : starts_run * prior->run_start_heads_content);
    double function = prior->kinds[tags[dependent]].function;
    double gain = function * as_function + (1 - function) * as_content;
    if (phrases[head] != phrases[dependent])
        gain +=
            prior->past_break + prior->predicate_past_break * prior->kinds[tags[head]].predicate;
    return exp(gain) / pow(abs(head - dependent), prior->distance_power);
}
