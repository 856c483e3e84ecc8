/* An annotator's life and stored form. teach.c trains and applies it. */
#include "daemon/learn/teach/annotator.h"

#include "daemon/learn/teach/lesson.h"

enum { STORED_FORMAT = 1 };

Annotator *annotator_new(void)
{
    return g_atomic_rc_box_new0(Annotator);
}

Annotator *annotator_ref(Annotator *annotator)
{
    return annotator ? g_atomic_rc_box_acquire(annotator) : NULL;
}

static void annotator_clear(void *data)
{
    Annotator *annotator = data;
    g_free(annotator->cuts.groups);
    tag_model_clear(&annotator->tags);
    weights_clear(&annotator->heads);
    weights_clear(&annotator->relations);
    g_strfreev(annotator->relation_names);
}

void annotator_unref(Annotator *annotator)
{
    if (annotator)
        g_atomic_rc_box_release_full(annotator, annotator_clear);
}

bool annotator_has_trees(const Annotator *annotator)
{
    return annotator && annotator->relation_names;
}

void annotator_pack(const Annotator *annotator, Packer *packer)
{
    const ClassCuts *cuts = &annotator->cuts;
    pack_uint(packer, "format", STORED_FORMAT);
    pack_binary(packer, "groups", cuts->groups, cuts->class_count * sizeof *cuts->groups);
    dictionary_pack(&annotator->tags.dictionary, "dictionary", packer);
    weights_pack(&annotator->tags.weights, "tags", packer);
    if (!annotator_has_trees(annotator))
        return;
    weights_pack(&annotator->heads, "heads", packer);
    weights_pack(&annotator->relations, "relations", packer);
    pack_array(packer, "relation_names");
    for (char **name = annotator->relation_names; *name; name++)
        pack_string(packer, NULL, *name);
    pack_end(packer);
}

static bool unpack_cuts(const Value *map, ClassCuts *cuts)
{
    size_t size = 0;
    const uint8_t *groups = field_bytes(map, "groups", &size);
    *cuts = (ClassCuts){size / sizeof *cuts->groups, g_memdup2(groups, size)};
    for (size_t i = 0; i < size; i++)
        if (groups[i] >= FINE_GROUPS)
            return false;
    return size % sizeof *cuts->groups == 0;
}

static bool unpack_relation_names(const Value *names, Annotator *annotator)
{
    size_t count = value_length(names);
    if (count < 1 || count > MOST_RELATIONS)
        return false;
    annotator->relation_names = g_new0(char *, count + 1);
    for (size_t i = 0; i < count; i++) {
        const char *name = value_string(value_item(names, i));
        if (!name || !relation_name_is_sound(name))
            return false;
        annotator->relation_names[i] = g_strdup(name);
    }
    return true;
}

Annotator *annotator_unpack(Task *task, const Value *map)
{
    uint64_t format = field_uint(map, "format");
    if (format > STORED_FORMAT)
        task_fail(task, ERROR_VERSION,
                  "what was taught has format %lu; this release reads up to %d", format,
                  STORED_FORMAT);
    if (!task_ok(task))
        return NULL;
    g_autoptr(Annotator) annotator = annotator_new();
    const Value *names = value_field(map, "relation_names");
    if (format != STORED_FORMAT || !unpack_cuts(map, &annotator->cuts) ||
        (names && !unpack_relation_names(names, annotator))) {
        task_fail(task, ERROR_STORE, "the stored form of what was taught is damaged");
        return NULL;
    }
    annotator->tags.dictionary = dictionary_unpack(task, value_field(map, "dictionary"));
    annotator->tags.weights = weights_unpack(task, value_field(map, "tags"));
    if (names) {
        annotator->heads = weights_unpack(task, value_field(map, "heads"));
        annotator->relations = weights_unpack(task, value_field(map, "relations"));
    }
    return task_ok(task) ? g_steal_pointer(&annotator) : NULL;
}
