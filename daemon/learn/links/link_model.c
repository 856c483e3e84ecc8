/* A trained link model: scoring with it, and its stored form. */
#include <string.h>

#include "daemon/learn/links/internal.h"

enum { STORED_FORMAT = 1 };

LinkModel *link_model_new(void)
{
    LinkModel *model = g_new0(LinkModel, 1);
    g_atomic_ref_count_init(&model->references);
    return model;
}

LinkModel *link_model_ref(LinkModel *model)
{
    if (model)
        g_atomic_ref_count_inc(&model->references);
    return model;
}

void link_model_unref(LinkModel *model)
{
    if (!model || !g_atomic_ref_count_dec(&model->references))
        return;
    g_free(model->tags.groups);
    g_free(model->table);
    buffer_free(model->device_table);
    g_free(model);
}

LinkModel *link_model_with_classes(LinkModel *model, const uint32_t *origins, uint32_t class_count)
{
    if (!model || model->tags.class_count == class_count)
        return link_model_ref(model);
    LinkModel *copy = link_model_new();
    copy->tags = model->tags;
    copy->tags.class_count = class_count;
    copy->tags.groups = g_new(uint32_t, class_count);
    for (uint32_t id = 0; id < class_count; id++)
        copy->tags.groups[id] = model->tags.groups[origins[id]];
    copy->table = g_memdup2(model->table, link_model_table_bytes(model));
    copy->device_table = buffer_ref(model->device_table);
    return copy;
}

void link_model_score(Task *task, const LinkModel *model, const Counts *counts,
                      const Classes *classes, const Buffer *tags, Chart *chart)
{
    if (!task_ok(task))
        return;
    if (classes->class_count != model->tags.class_count || classes->is_partial) {
        task_fail(task, ERROR_INTERNAL, "the link model was trained with other classes");
        return;
    }
    const Passage *passage = chart->passage;
    g_autoptr(Buffer) tokens = tag_set_describe(task, &model->tags, counts, classes, passage, tags);
    launch(task, "links/score.fill_chart", (size_t)passage->sentence_count * SENTENCE_LANES, tokens,
           passage->starts, chart->cell_starts, passage->sentence_count, model->device_table,
           TABLE_SIDE(tag_set_size(&model->tags)), chart->scores);
}

void link_model_pack(const LinkModel *model, Packer *packer)
{
    const TagSet *tags = &model->tags;
    pack_uint(packer, "format", STORED_FORMAT);
    pack_uint(packer, "group_count", tags->group_count);
    pack_uint(packer, "common_count", tags->common_count);
    pack_binary(packer, "groups", tags->groups, tags->class_count * sizeof *tags->groups);
    pack_binary(packer, "common_hashes", tags->common_hashes,
                tags->common_count * sizeof *tags->common_hashes);
    pack_binary(packer, "roles", tags->roles, tag_set_size(tags));
    pack_binary(packer, "table", model->table, link_model_table_bytes(model));
}

static bool read_exactly(const Value *map, const char *key, void *target, size_t size)
{
    size_t stored_size = 0;
    const void *stored = field_bytes(map, key, &stored_size);
    if (stored_size == size && size > 0)
        memcpy(target, stored, size);
    return stored_size == size;
}

/* The kernels index by these without checking. */
static bool unpack_tags(const Value *map, uint32_t class_count, TagSet *tags)
{
    uint64_t group_count = field_uint(map, "group_count");
    uint64_t common_count = field_uint(map, "common_count");
    if (group_count < 1 || group_count > MAX_TAG_GROUPS || common_count > MAX_TAG_WORDS)
        return false;
    *tags = (TagSet){.class_count = class_count,
                     .group_count = (uint32_t)group_count,
                     .common_count = (uint32_t)common_count,
                     .groups = field_copy(map, "groups", class_count * sizeof *tags->groups)};
    bool is_sound = tags->groups && read_exactly(map, "roles", tags->roles, tag_set_size(tags)) &&
                    read_exactly(map, "common_hashes", tags->common_hashes,
                                 common_count * sizeof *tags->common_hashes);
    for (uint32_t i = 0; is_sound && i < class_count; i++)
        is_sound = tags->groups[i] < group_count;
    for (uint32_t i = 0; is_sound && i < tag_set_size(tags); i++)
        is_sound = tags->roles[i] <= ROLE_CONTENT;
    return is_sound;
}

LinkModel *link_model_unpack(Task *task, const Classes *classes, const Value *map)
{
    if (!task_ok(task))
        return NULL;
    uint64_t format = field_uint(map, "format");
    if (format > STORED_FORMAT) {
        task_fail(task, ERROR_VERSION, "the link model has format %lu; this release reads up to %d",
                  format, STORED_FORMAT);
        return NULL;
    }
    g_autoptr(LinkModel) model = link_model_new();
    if (format == STORED_FORMAT && unpack_tags(map, classes->class_count, &model->tags))
        model->table = field_copy(map, "table", link_model_table_bytes(model));
    if (!model->table) {
        task_fail(task, ERROR_STORE, "the stored link model is damaged");
        return NULL;
    }
    model->device_table = buffer_from(task, model->table, link_model_table_bytes(model));
    return task_ok(task) ? g_steal_pointer(&model) : NULL;
}
