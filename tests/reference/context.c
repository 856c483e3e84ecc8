#include "tests/reference/context.h"

#include <glib.h>
#include <math.h>

static size_t side(const ReferenceNetwork *network, uint32_t layer)
{
    if (layer == 0)
        return (size_t)2 * network->reach * network->width;
    return layer < network->layers ? network->hidden : network->width + CONTEXT_GROUPS;
}

static double vector_number(const ReferenceNetwork *network, uint32_t symbol, uint32_t i)
{
    const double *table = network->weights;
    for (uint32_t layer = 0; layer < network->layers; layer++)
        table += side(network, layer) * side(network, layer + 1);
    double sum = 0;
    for (uint32_t feature = 0; feature < WORD_FEATURES; feature++)
        sum += table[network->symbols[symbol].rows[feature] * network->width + i];
    return sum;
}

static void read_side(const ReferenceNetwork *network, uint32_t place, bool is_right,
                      double *inputs)
{
    for (uint32_t step = 1; step <= network->reach; step++) {
        uint32_t cell = network->cells[is_right ? place + step : place - step];
        size_t slot = is_right ? network->reach + step - 1 : network->reach - step;
        for (uint32_t i = 0; i < network->width; i++)
            inputs[slot * network->width + i] = vector_number(network, CELL_SYMBOL(cell), i);
        inputs[slot * network->width] += CELL_CASE(cell) == CELL_CAPITALISED;
        if (cell == BOUNDARY_CELL)
            return;
    }
}

static double *outputs_at(const ReferenceNetwork *network, uint32_t place)
{
    double *values = g_new0(double, side(network, 0));
    read_side(network, PLACE_OF(place), false, values);
    if (!(place & PLACE_HIDES_RIGHT))
        read_side(network, place, true, values);
    const double *weight = network->weights;
    for (uint32_t layer = 0; layer < network->layers; layer++) {
        g_autofree double *before = values;
        size_t rows = side(network, layer), columns = side(network, layer + 1);
        values = g_new0(double, columns);
        for (size_t row = 0; row < rows; row++)
            for (size_t column = 0; column < columns; column++)
                values[column] += (layer ? MAX(before[row], 0) : before[row]) * *weight++;
    }
    return values;
}

static double odds_of(const ReferenceNetwork *network, const double *query, uint32_t symbol,
                      double bias)
{
    for (uint32_t i = 0; i < network->width; i++)
        bias += query[i] * vector_number(network, symbol, i);
    return exp2(bias);
}

double reference_word_bits(const ReferenceNetwork *network, uint32_t place)
{
    g_autofree double *query = outputs_at(network, place);
    uint32_t symbol = CELL_SYMBOL(network->cells[PLACE_OF(place)]);
    double own = odds_of(network, query, symbol, network->symbols[symbol].log_count), total = own;
    for (uint32_t i = 0; i < network->candidate_count; i++)
        if (network->candidates[i] != symbol && network->candidates[i] != NO_ID)
            total += odds_of(network, query, network->candidates[i], network->biases[i]);
    return log2(total / own);
}

static void normalise(double *values, uint32_t count)
{
    double total = 0;
    for (uint32_t i = 0; i < count; i++)
        total += values[i];
    for (uint32_t i = 0; i < count; i++)
        values[i] /= total;
}

void reference_group_shares(const ReferenceNetwork *network, uint32_t place, double *shares)
{
    g_autofree double *outputs = outputs_at(network, place);
    for (uint32_t group = 0; group < CONTEXT_GROUPS; group++)
        shares[group] = exp2(outputs[network->width + group]);
    normalise(shares, CONTEXT_GROUPS);
}

double reference_adam_step(double gradient, double rate, double *mean, double *square)
{
    *mean += (1 - MEAN_DECAY) * (gradient - *mean);
    *square += (1 - SQUARE_DECAY) * (gradient * gradient - *square);
    return -rate * *mean / (sqrt(*square) + LEAST_GRADIENT);
}

uint32_t reference_best_sense(const WordSenses *word, const float *fits)
{
    uint32_t best = 0;
    float highest = 0;
    for (uint32_t i = 0; i < MAX_SENSES; i++) {
        float score = word->senses[i].weight * fits[word->senses[i].group];
        best = score > highest ? i : best;
        highest = MAX(highest, score);
    }
    return best;
}

double reference_mixing_gain(const WordSenses *word, const float *fits, uint32_t tokens,
                             uint32_t group, double weight)
{
    double gain = 0;
    for (uint32_t token = 0; token < tokens; token++, fits += CONTEXT_GROUPS) {
        double before = 0;
        for (uint32_t i = 0; i < MAX_SENSES; i++)
            before += word->senses[i].weight * fits[word->senses[i].group];
        gain += log2((1 - weight) * before + weight * fits[group]) - log2(before);
    }
    return gain;
}
