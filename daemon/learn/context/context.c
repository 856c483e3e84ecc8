/* A context model in memory, and its stored form. */
#include <math.h>

#include "daemon/device/primitives.h"
#include "daemon/learn/context/training.h"

enum { STORED_FORMAT = 1, MAX_BUCKETS = 1 << 15 };
/* Training stays far below this, and with greater weights the sums could overflow. */
static const float MAX_WEIGHT = 1000;

ContextModel *context_model_new(void)
{
    return g_atomic_rc_box_new0(ContextModel);
}

ContextModel *context_model_ref(ContextModel *model)
{
    return model ? g_atomic_rc_box_acquire(model) : NULL;
}

static void context_model_clear(void *data)
{
    ContextModel *model = data;
    context_words_free(model->words);
    network_clear(&model->network);
    g_free(model->weights);
}

void context_model_unref(ContextModel *model)
{
    if (model)
        g_atomic_rc_box_release_full(model, context_model_clear);
}

const ContextHistory *context_model_history(const ContextModel *model)
{
    return &model->history;
}

uint32_t *context_groups(const Classes *classes)
{
    uint32_t *groups = g_new(uint32_t, classes->class_count);
    classes_coarsen(classes, MIN(classes->class_count, CONTEXT_GROUPS), groups);
    return groups;
}

Buffer *tagged_text_groups(Task *task, const TaggedText *text)
{
    g_autofree uint32_t *groups = context_groups(text->classes);
    g_autoptr(Buffer) table =
        buffer_from(task, groups, text->classes->class_count * sizeof *groups);
    return gather_uints(task, table, text->tags, 0, text->passage->token_count);
}

void context_model_pack(const ContextModel *model, Packer *packer)
{
    const Shape *shape = &model->network.shape;
    const ContextHistory *history = &model->history;
    pack_uint(packer, "format", STORED_FORMAT);
    pack_uint(packer, "reach", shape->reach);
    pack_uint(packer, "width", shape->width);
    pack_uint(packer, "hidden", shape->hidden);
    pack_uint(packer, "layers", shape->layers);
    pack_uint(packer, "candidates", shape->candidates);
    pack_uint(packer, "buckets", shape->buckets);
    pack_uint(packer, "first_tokens", history->first_tokens);
    pack_uint(packer, "tokens", history->tokens);
    pack_uint(packer, "trainings", history->trainings);
    pack_double(packer, "bits_before", history->bits_before);
    pack_double(packer, "bits", history->bits);
    pack_bool(packer, "found_senses", history->found_senses);
    context_words_pack(model->words, packer);
    pack_binary(packer, "weights", model->weights, network_size(&model->network) * sizeof(Weight));
}

/* 0 unless it is a multiple of `unit` up to `most`. */
static uint32_t read_size(const Value *map, const char *key, uint32_t unit, uint32_t most)
{
    uint64_t size = field_uint(map, key);
    return size % unit == 0 && size <= most ? size : 0;
}

static bool unpack_shape(const Value *map, Shape *shape)
{
    *shape = (Shape){.reach = read_size(map, "reach", 1, MAX_REACH),
                     .width = read_size(map, "width", SIDE_MULTIPLE, MAX_WIDTH),
                     .hidden = read_size(map, "hidden", SIDE_MULTIPLE, MAX_SIDE),
                     .layers = read_size(map, "layers", 1, MAX_LAYERS),
                     .candidates = read_size(map, "candidates", SIDE_MULTIPLE, MAX_SIDE),
                     .buckets = read_size(map, "buckets", 1, MAX_BUCKETS)};
    return shape->reach && shape->width && shape->hidden && shape->layers && shape->candidates &&
           shape->buckets;
}

static bool unpack_weights(const Value *map, ContextModel *model)
{
    model->network.table_rows = context_words_table_rows(model->words);
    size_t count = network_size(&model->network);
    model->weights = field_copy(map, "weights", count * sizeof(Weight));
    bool is_sound = model->weights;
    for (size_t i = 0; is_sound && i < count; i++)
        is_sound = fabsf(weight_value(model->weights[i])) <= MAX_WEIGHT;
    return is_sound;
}

static bool unpack_history(const Value *map, ContextHistory *history)
{
    *history = (ContextHistory){.first_tokens = field_uint(map, "first_tokens"),
                                .tokens = field_uint(map, "tokens"),
                                .trainings = (uint32_t)field_uint(map, "trainings"),
                                .bits_before = field_double(map, "bits_before"),
                                .bits = field_double(map, "bits"),
                                .found_senses = field_bool(map, "found_senses")};
    return isfinite(history->bits_before) && isfinite(history->bits);
}

ContextModel *context_model_unpack(Task *task, const Value *map)
{
    if (!task_ok(task))
        return NULL;
    uint64_t format = field_uint(map, "format");
    if (format > STORED_FORMAT) {
        task_fail(task, ERROR_VERSION,
                  "the context model has format %lu; this release reads up to %d", format,
                  STORED_FORMAT);
        return NULL;
    }
    g_autoptr(ContextModel) model = context_model_new();
    Shape *shape = &model->network.shape;
    if (format == STORED_FORMAT && unpack_shape(map, shape))
        model->words = context_words_unpack(task, map, shape->buckets, shape->candidates);
    if (!model->words || !unpack_weights(map, model) || !unpack_history(map, &model->history)) {
        task_fail(task, ERROR_STORE, "the stored context model is damaged");
        return NULL;
    }
    network_upload(task, &model->network, model->weights);
    return task_ok(task) ? g_steal_pointer(&model) : NULL;
}
