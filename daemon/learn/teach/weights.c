#include "daemon/learn/teach/weights.h"

enum { LEAST_BITS = 14, MOST_BITS = 24 };
/* Rounding to this costs no accuracy, and turns most weights to 0. */
enum { STORED_UNIT = SCORE_ONE / 32, MOST_UNITS = INT16_MAX / STORED_UNIT };
enum { STEP_ITEMS_A_UNIT = 256 };
/* Each SHORT_LESSON words bring USUAL_BATCHES more, and each doubling takes an epoch away. */
enum { SHORT_LESSON = 4000, USUAL_BATCHES = 20, MOST_BATCHES = 400, LEAST_EPOCHS = 5 };
enum { LEAST_BATCH_WORDS = 20 };

void weights_clear(Weights *weights)
{
    g_clear_pointer(&weights->table, buffer_free);
    g_clear_pointer(&weights->gaps, g_byte_array_unref);
    g_clear_pointer(&weights->values, g_array_unref);
}

void weights_pack(const Weights *weights, const char *key, Packer *packer)
{
    pack_map(packer, key);
    pack_uint(packer, "bits", weights->bits);
    pack_binary(packer, "gaps", weights->gaps->data, weights->gaps->len);
    pack_binary(packer, "values", weights->values->data, weights->values->len * sizeof(int16_t));
    pack_end(packer);
}

static Weights sparse_weights(uint32_t bits)
{
    return (Weights){.bits = bits,
                     .gaps = g_byte_array_new(),
                     .values = g_array_new(FALSE, FALSE, sizeof(int16_t))};
}

/* Returns whether the gaps stay within the table. */
static bool upload(Task *task, Weights *weights)
{
    size_t size = weights_size(weights->bits), place = 0;
    g_autofree int16_t *table = g_new0(int16_t, size);
    for (guint i = 0; i < weights->gaps->len; i++) {
        place += weights->gaps->data[i];
        if (place >= size)
            return false;
        table[place] = g_array_index(weights->values, int16_t, i);
    }
    weights->table = buffer_from(task, table, size * sizeof *table);
    return true;
}

Weights weights_unpack(Task *task, const Value *map)
{
    size_t count = 0, size = 0;
    const uint8_t *gaps = field_bytes(map, "gaps", &count);
    const void *values = field_bytes(map, "values", &size);
    uint64_t bits = field_uint(map, "bits");
    Weights weights = sparse_weights(bits);
    bool is_sound = bits >= LEAST_BITS && bits <= MOST_BITS && size == count * sizeof(int16_t);
    if (is_sound && count > 0) {
        g_byte_array_append(weights.gaps, gaps, count);
        g_array_append_vals(weights.values, values, count);
    }
    if (!is_sound || !upload(task, &weights))
        task_fail(task, ERROR_STORE, "the stored weights of what was taught are damaged");
    return weights;
}

Learner learner_new(Task *task, uint64_t wanted, uint32_t extra)
{
    uint32_t bits = CLAMP(g_bit_storage(wanted), LEAST_BITS, MOST_BITS);
    size_t size = weights_size(bits) + extra;
    Learner learner = {
        .weights = {.bits = bits, .table = buffer_zeroed(task, size * sizeof(int16_t))},
        .gradients = buffer_zeroed(task, size * sizeof(int32_t)),
        .touched = buffer_new(task, (size + 1) * sizeof(uint32_t)),
        .squares = buffer_zeroed(task, size * sizeof(uint32_t)),
    };
    buffer_fill(task, learner.touched, 0, sizeof(uint32_t), 0);
    return learner;
}

void learner_clear(Learner *learner)
{
    weights_clear(&learner->weights);
    g_clear_pointer(&learner->gradients, buffer_free);
    g_clear_pointer(&learner->touched, buffer_free);
    g_clear_pointer(&learner->squares, buffer_free);
}

void learner_step(Task *task, Learner *learner, int32_t rate)
{
    size_t items = (size_t)device_info(task->device)->compute_units * STEP_ITEMS_A_UNIT;
    launch(task, "teach/labels.step_weights", items, learner->touched, rate, learner->gradients,
           learner->squares, learner->weights.table);
    buffer_fill(task, learner->touched, 0, sizeof(uint32_t), 0);
}

static void append_weight(Weights *weights, uint8_t gap, int16_t value)
{
    g_byte_array_append(weights->gaps, &gap, 1);
    g_array_append_val(weights->values, value);
}

Weights learner_finish(Task *task, const Learner *learner)
{
    Weights weights = sparse_weights(learner->weights.bits);
    size_t size = weights_size(weights.bits), last = 0;
    g_autofree int16_t *table = buffer_download(task, learner->weights.table, size * sizeof *table);
    for (size_t place = 0; place < size; place++) {
        int units = (table[place] + (table[place] < 0 ? -1 : 1) * STORED_UNIT / 2) / STORED_UNIT;
        if (units == 0)
            continue;
        for (; place - last > UINT8_MAX; last += UINT8_MAX)
            append_weight(&weights, UINT8_MAX, 0);
        append_weight(&weights, place - last, CLAMP(units, -MOST_UNITS, MOST_UNITS) * STORED_UNIT);
        last = place;
    }
    upload(task, &weights);
    return weights;
}

Schedule schedule_for(uint32_t token_count, uint32_t epochs, int32_t first_rate)
{
    uint32_t times = token_count / SHORT_LESSON, doublings = times ? g_bit_storage(times) : 0;
    uint32_t batches = MIN(USUAL_BATCHES * (times + 1), token_count / LEAST_BATCH_WORDS + 1);
    return (Schedule){.epochs = MAX((int)epochs - (int)doublings, LEAST_EPOCHS),
                      .batches = MIN(batches, MOST_BATCHES),
                      .first_rate = first_rate};
}
