#include "daemon/learn/teach/examples.h"

enum { GPU_EXAMPLES = 1 << 20, CPU_EXAMPLES_A_CORE = 1 << 13 };

static size_t row_bytes(uint32_t label_count)
{
    return LABEL_STRIDE(label_count) * sizeof(int16_t);
}

Examples examples_new(Task *task, uint32_t count, uint32_t feature_count, uint32_t label_count)
{
    return (Examples){
        .count = count,
        .feature_count = feature_count,
        .label_count = label_count,
        .features = buffer_new(task, (size_t)count * feature_count * sizeof(uint32_t)),
        .biases = buffer_new(task, count * row_bytes(label_count)),
    };
}

void examples_clear(Examples *examples)
{
    g_clear_pointer(&examples->features, buffer_free);
    g_clear_pointer(&examples->biases, buffer_free);
    g_clear_pointer(&examples->errors, buffer_free);
}

uint32_t examples_that_fit(const Task *task, uint32_t feature_count, uint32_t label_count)
{
    const DeviceInfo *device = device_info(task->device);
    size_t quick = device->is_gpu ? GPU_EXAMPLES : CPU_EXAMPLES_A_CORE * device->compute_units;
    size_t bytes = feature_count * sizeof(uint32_t) + row_bytes(label_count);
    return CLAMP(buffer_room(task) / 2 / bytes, 1, quick);
}

void examples_classify(Task *task, const Examples *examples, const Weights *weights,
                       uint32_t offset, Buffer *guesses, Buffer *shares)
{
    launch(task, "teach/labels.classify", examples->count, 0u, 1u, examples->count,
           examples->features, examples->feature_count, examples->biases, examples->label_count,
           weights->table, offset, guesses, shares);
}

void examples_learn(Task *task, Examples *examples, Selection selection, const Buffer *gold,
                    uint32_t seed, Learner *learner)
{
    if (!examples->errors)
        examples->errors = buffer_new(task, examples->count * row_bytes(examples->label_count));
    launch(task, "teach/labels.learn", selection_size(selection, examples->count), selection.first,
           selection.step, examples->count, examples->features, examples->feature_count,
           examples->biases, examples->label_count, learner->weights.table, gold, seed,
           examples->errors, learner->gradients, learner->touched);
}
