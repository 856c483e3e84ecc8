#include "daemon/learn/context/gradients.h"

enum { PART_ROWS = 512 };
/* Rows that hide their right side teach the network to go from left to right. */
static const uint32_t HIDING_CHANCE = ALWAYS / 5;

static void step_layer(Task *task, Gradients *gradients, uint32_t layer, float rate, float decay)
{
    const Network *network = gradients->network;
    uint32_t rows = shape_side(&network->shape, layer);
    uint32_t columns = shape_side(&network->shape, layer + 1);
    launch(task, "context/backward.step_layer", (size_t)rows * columns / CHUNK,
           network->layers[layer], rows, columns, gradients->layer_gradients[layer],
           gradients->parts, gradients->layer_moments[layer], rate, decay,
           gradients->transposed[layer]);
}

static void add_layer(Task *task, Gradients *gradients, uint32_t layer)
{
    const Shape *shape = &gradients->network->shape;
    size_t size = (size_t)shape_side(shape, layer) * shape_side(shape, layer + 1) * sizeof(float);
    gradients->layer_gradients[layer] = buffer_zeroed(task, gradients->parts * size);
    gradients->layer_moments[layer] = buffer_zeroed(task, 2 * size);
    gradients->transposed[layer] = buffer_new(task, size);
    step_layer(task, gradients, layer, 0, 0); /* which transposes */
}

Gradients *gradients_new(Task *task, Network *network, uint32_t count)
{
    const Shape *shape = &network->shape;
    size_t rows = padded_side(count), vector_size = shape->width * sizeof(float);
    g_autoptr(Gradients) gradients = g_new0(Gradients, 1);
    gradients->network = network;
    gradients->pass = pass_new(task, network, count, shape->candidates);
    gradients->count = count;
    gradients->parts = rows % PART_ROWS ? 1 : rows / PART_ROWS;
    gradients->places = buffer_new(task, count * sizeof(uint32_t));
    for (uint32_t i = 0; i <= shape->layers; i++)
        gradients->errors[i] = buffer_new(task, rows * shape_side(shape, i) * sizeof(float));
    for (uint32_t i = 0; i < shape->layers; i++)
        add_layer(task, gradients, i);
    gradients->vector_errors = buffer_new(task, vector_size * shape->candidates * gradients->parts);
    gradients->table_gradients = buffer_zeroed(task, network->table_rows * vector_size);
    gradients->table_moments = buffer_zeroed(task, network->table_rows * vector_size * 2);
    return task_ok(task) ? g_steal_pointer(&gradients) : NULL;
}

void gradients_free(Gradients *gradients)
{
    if (!gradients)
        return;
    pass_free(gradients->pass);
    for (uint32_t i = 0; i <= MAX_LAYERS; i++)
        buffer_free(gradients->errors[i]);
    for (uint32_t i = 0; i < MAX_LAYERS; i++) {
        buffer_free(gradients->layer_gradients[i]);
        buffer_free(gradients->layer_moments[i]);
        buffer_free(gradients->transposed[i]);
    }
    buffer_free(gradients->places);
    buffer_free(gradients->vector_errors);
    buffer_free(gradients->table_gradients);
    buffer_free(gradients->table_moments);
    g_free(gradients);
}

/* From the candidates' shares to the errors of their vectors and of the outputs. */
static void back_through_words(Task *task, Gradients *gradients, const Stream *stream,
                               const Buffer *token_groups)
{
    const Pass *pass = gradients->pass;
    const Network *network = gradients->network;
    uint32_t width = network->shape.width, count = pass->candidate_count;
    Buffer *errors = gradients->errors[network->shape.layers];
    matrix_product(task, pass->method,
                   (Product){.left = {pass->scores, count},
                             .right = {pass_outputs(pass), width + CONTEXT_GROUPS},
                             .result = {gradients->vector_errors, width},
                             .is_left_transposed = true,
                             .rows = count,
                             .columns = width,
                             .depth = pass->rows,
                             .parts = gradients->parts});
    launch(task, "context/backward.blame_candidates", (size_t)count * width / CHUNK,
           pass->candidates, count, stream->symbols, width, gradients->vector_errors,
           gradients->parts, gradients->table_gradients);
    matrix_product(task, pass->method,
                   (Product){.left = {pass->scores, count},
                             .right = {pass->vectors, width},
                             .result = {errors, width + CONTEXT_GROUPS},
                             .rows = pass->rows,
                             .columns = width,
                             .depth = count});
    launch(task, "context/backward.finish_errors", pass->rows, stream->cells, stream->tokens,
           token_groups, stream->symbols, network->table, width, gradients->places, pass->count,
           pass->rows, pass_outputs(pass), pass->bits, errors);
}

static void back_through_layer(Task *task, Gradients *gradients, uint32_t layer)
{
    const Pass *pass = gradients->pass;
    const Shape *shape = &gradients->network->shape;
    uint32_t before = shape_side(shape, layer), after = shape_side(shape, layer + 1);
    Matrix errors = {gradients->errors[layer + 1], after};
    matrix_product(task, pass->method,
                   (Product){.left = {pass->values[layer], before},
                             .right = errors,
                             .result = {gradients->layer_gradients[layer], after},
                             .is_left_transposed = true,
                             .rows = before,
                             .columns = after,
                             .depth = pass->rows,
                             .parts = gradients->parts});
    matrix_product(task, pass->method,
                   (Product){.left = errors,
                             .right = {gradients->transposed[layer], before},
                             .result = {gradients->errors[layer], before},
                             .rows = pass->rows,
                             .columns = before,
                             .depth = after,
                             .finish = layer > 0 ? FINISH_GATE : FINISH_PLAIN,
                             .gate = pass->values[layer]});
}

static void back_through_windows(Task *task, Gradients *gradients, const Stream *stream,
                                 uint32_t start)
{
    const Shape *shape = &gradients->network->shape;
    uint32_t first = start - MIN(start, shape->reach);
    uint32_t end = MIN(start + gradients->count + shape->reach, stream->length);
    launch(task, "context/backward.blame_cells", (size_t)(end - first) * shape->width / CHUNK,
           stream->cells, stream->symbols, shape->width, shape->reach, gradients->places, start,
           gradients->count, first, end, gradients->errors[0], pass_outputs(gradients->pass),
           gradients->pass->bits, gradients->table_gradients);
}

void gradients_find(Task *task, Gradients *gradients, const ContextWords *words,
                    const Stream *stream, const Buffer *token_groups, uint32_t start, uint32_t seed)
{
    Pass *pass = gradients->pass;
    stream_list_run(task, stream, start, gradients->count, HIDING_CHANCE, seed, gradients->places);
    pass_run(task, pass, stream, gradients->places, 0, gradients->count);
    pass_draw_candidates(task, pass, words, seed % CANDIDATE_UNIT);
    pass_weigh_words(task, pass, stream, gradients->places);
    back_through_words(task, gradients, stream, token_groups);
    for (uint32_t layer = gradients->network->shape.layers; layer-- > 0;)
        back_through_layer(task, gradients, layer);
    back_through_windows(task, gradients, stream, start);
}

void gradients_step(Task *task, Gradients *gradients, float rate, float decay)
{
    const Network *network = gradients->network;
    uint32_t size = network->table_rows * network->shape.width;
    for (uint32_t layer = 0; layer < network->shape.layers; layer++)
        step_layer(task, gradients, layer, rate, decay);
    launch(task, "context/backward.step_table", size / CHUNK, network->table, size,
           network->shape.width, gradients->table_gradients, gradients->table_moments, rate, decay);
}
