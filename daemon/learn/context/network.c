#include "daemon/learn/context/network.h"

#include <string.h>

/* The bytes that a pass should take. A CPU's stay in its caches. */
enum { GPU_PASS_BYTES = 1 << 28, CPU_PASS_BYTES = 1 << 23 };

uint32_t shape_side(const Shape *shape, uint32_t layer)
{
    if (layer == 0)
        return 2 * shape->reach * shape->width;
    return layer < shape->layers ? shape->hidden : shape->width + CONTEXT_GROUPS;
}

size_t shape_weights_before(const Shape *shape, uint32_t layer)
{
    size_t count = 0;
    for (uint32_t i = 0; i < layer; i++)
        count += (size_t)shape_side(shape, i) * shape_side(shape, i + 1);
    return count;
}

Weight weight_of(float value)
{
    uint32_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return (bits + 0x8000) >> 16;
}

float weight_value(Weight weight)
{
    uint32_t bits = (uint32_t)weight << 16;
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

size_t network_size(const Network *network)
{
    const Shape *shape = &network->shape;
    return shape_weights_before(shape, shape->layers) + (size_t)network->table_rows * shape->width;
}

static Buffer *upload_weights(Task *task, const Weight *weights, size_t first, size_t end)
{
    g_autofree float *values = g_new(float, end - first);
    for (size_t i = first; i < end; i++)
        values[i - first] = weight_value(weights[i]);
    return buffer_from(task, values, (end - first) * sizeof *values);
}

void network_upload(Task *task, Network *network, const Weight *weights)
{
    const Shape *shape = &network->shape;
    for (uint32_t i = 0; i < shape->layers; i++)
        network->layers[i] = upload_weights(task, weights, shape_weights_before(shape, i),
                                            shape_weights_before(shape, i + 1));
    network->table = upload_weights(task, weights, shape_weights_before(shape, shape->layers),
                                    network_size(network));
}

static void download_weights(Task *task, const Buffer *buffer, Weight *weights, size_t first,
                             size_t end)
{
    g_autofree float *values = buffer_download(task, buffer, (end - first) * sizeof *values);
    for (size_t i = first; i < end; i++)
        weights[i] = weight_of(values[i - first]);
}

void network_download(Task *task, const Network *network, Weight *weights)
{
    const Shape *shape = &network->shape;
    for (uint32_t i = 0; i < shape->layers; i++)
        download_weights(task, network->layers[i], weights, shape_weights_before(shape, i),
                         shape_weights_before(shape, i + 1));
    download_weights(task, network->table, weights, shape_weights_before(shape, shape->layers),
                     network_size(network));
}

void network_clear(Network *network)
{
    g_clear_pointer(&network->table, buffer_free);
    for (uint32_t i = 0; i < MAX_LAYERS; i++)
        g_clear_pointer(&network->layers[i], buffer_free);
}

Pass *pass_new(Task *task, const Network *network, uint32_t capacity, uint32_t candidate_count)
{
    const Shape *shape = &network->shape;
    g_autoptr(Pass) pass = g_new0(Pass, 1);
    pass->network = network;
    pass->method = matrix_product_method(task);
    pass->capacity = padded_side(capacity);
    pass->candidate_count = candidate_count;
    size_t column = pass->capacity * sizeof(float), line = candidate_count * sizeof(float);
    for (uint32_t i = 0; i <= shape->layers; i++)
        pass->values[i] = buffer_new(task, shape_side(shape, i) * column);
    if (candidate_count) {
        pass->candidates = buffer_new(task, line);
        pass->biases = buffer_new(task, line);
        pass->vectors = buffer_new(task, shape->width * line);
        pass->transposed_vectors = buffer_new(task, shape->width * line);
        pass->scores = buffer_new(task, candidate_count * column);
        pass->bits = buffer_new(task, column);
    }
    return task_ok(task) ? g_steal_pointer(&pass) : NULL;
}

void pass_free(Pass *pass)
{
    if (!pass)
        return;
    for (uint32_t i = 0; i <= MAX_LAYERS; i++)
        buffer_free(pass->values[i]);
    Buffer *buffers[] = {pass->candidates,         pass->biases, pass->vectors,
                         pass->transposed_vectors, pass->scores, pass->bits};
    for (size_t i = 0; i < G_N_ELEMENTS(buffers); i++)
        buffer_free(buffers[i]);
    g_free(pass);
}

uint32_t pass_good_capacity(const Task *task, const Network *network, uint32_t count)
{
    size_t row = network->shape.candidates;
    for (uint32_t i = 0; i <= network->shape.layers; i++)
        row += shape_side(&network->shape, i);
    size_t bytes = device_info(task->device)->is_gpu ? GPU_PASS_BYTES : CPU_PASS_BYTES;
    size_t rows = MIN(bytes, buffer_room(task) / 2) / (row * sizeof(float));
    return padded_side(MAX(MIN(rows, count), 1));
}

void pass_run(Task *task, Pass *pass, const Stream *stream, const Buffer *places, uint32_t first,
              uint32_t count)
{
    const Network *network = pass->network;
    const Shape *shape = &network->shape;
    pass->count = count;
    pass->rows = padded_side(count);
    /* A CPU would spend more on finding the word than on one chunk of its vector. */
    uint32_t stretch = device_info(task->device)->is_gpu ? CHUNK : shape->width;
    launch(task, "context/forward.read_windows",
           (size_t)pass->rows * shape_side(shape, 0) / stretch, stream->cells, stream->symbols,
           network->table, shape->width, shape->reach, places, first, count, pass->rows, stretch,
           pass->values[0]);
    for (uint32_t i = 0; i < shape->layers; i++) {
        uint32_t depth = shape_side(shape, i), columns = shape_side(shape, i + 1);
        matrix_product(task, pass->method,
                       (Product){.left = {pass->values[i], depth},
                                 .right = {network->layers[i], columns},
                                 .result = {pass->values[i + 1], columns},
                                 .rows = pass->rows,
                                 .columns = columns,
                                 .depth = depth,
                                 .finish = i + 1 < shape->layers ? FINISH_RECTIFY : FINISH_PLAIN});
    }
}

void pass_draw_candidates(Task *task, Pass *pass, const ContextWords *words, uint32_t offset)
{
    uint32_t width = pass->network->shape.width;
    launch(task, "context/forward.draw_candidates", (size_t)pass->candidate_count * width / CHUNK,
           words->device_symbols, words->count, offset == NO_ID ? NULL : words->device_bounds,
           offset, pass->network->table, width, pass->candidate_count, pass->candidates,
           pass->biases, pass->vectors, pass->transposed_vectors);
}

void pass_score_candidates(Task *task, Pass *pass)
{
    uint32_t width = pass->network->shape.width, count = pass->candidate_count;
    matrix_product(task, pass->method,
                   (Product){.left = {pass_outputs(pass), width + CONTEXT_GROUPS},
                             .right = {pass->transposed_vectors, count},
                             .result = {pass->scores, count},
                             .rows = pass->rows,
                             .columns = count,
                             .depth = width});
}

void pass_weigh_words(Task *task, Pass *pass, const Stream *stream, const Buffer *places)
{
    const Network *network = pass->network;
    pass_score_candidates(task, pass);
    launch(task, "context/forward.weigh_words", (size_t)pass->rows * TEAM, stream->cells,
           stream->symbols, network->table, network->shape.width, places, pass->count,
           pass_outputs(pass), pass->candidates, pass->biases, pass->candidate_count, pass->scores,
           pass->bits);
}

/* Leaves the bits of `count` places from `first` in `found`, without waiting for the device. */
static void weigh_run(Task *task, Pass *pass, const Stream *stream, Reading reading, uint32_t first,
                      uint32_t count, Buffer *found)
{
    g_autoptr(Buffer) places = buffer_new(task, pass->capacity * sizeof(uint32_t));
    for (uint32_t done = 0; done < count; done += pass->capacity) {
        uint32_t size = MIN(pass->capacity, count - done);
        stream_list_run(task, stream, 1 + first + done, size, reading.hides_right ? ALWAYS : 0, 0,
                        places);
        pass_run(task, pass, stream, places, 0, size);
        pass_weigh_words(task, pass, stream, places);
        buffer_copy(task, found, done * sizeof(float), pass->bits, 0, size * sizeof(float));
    }
}

void network_add_bits(Task *task, const Network *network, const ContextWords *words,
                      const Stream *stream, Reading reading, float *bits)
{
    /* A pass takes under a millisecond on tensor units, which stand idle at each read and step. */
    enum { TENSOR_PASSES_A_STEP = 12 };
    uint32_t count = reading.count, capacity = pass_good_capacity(task, network, count);
    uint32_t passes = matrix_product_method(task) == BY_TENSOR_UNITS ? TENSOR_PASSES_A_STEP : 1;
    uint32_t run = MIN(count, passes * capacity);
    g_autoptr(Pass) pass = pass_new(task, network, capacity, network->shape.candidates);
    g_autoptr(Buffer) found = buffer_new(task, run * sizeof(float));
    if (!task_ok(task))
        return;
    pass_draw_candidates(task, pass, words, reading.offset);
    for (uint32_t first = 0; first < count && task_step(task, "surprise", first, count);
         first += run) {
        uint32_t size = MIN(run, count - first);
        weigh_run(task, pass, stream, reading, first, size, found);
        g_autofree float *more = buffer_download(task, found, size * sizeof *more);
        for (uint32_t i = 0; i < size; i++)
            bits[first + i] += more[i];
    }
}
