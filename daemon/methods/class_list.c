#include "daemon/methods/class_list.h"

typedef struct {
    const char *name; /* NULL for several classes */
    char *path;
    uint64_t size, count;
    GPtrArray *words;
} Group;

static void group_clear(void *item)
{
    Group *group = item;
    g_free(group->path);
    g_clear_pointer(&group->words, g_ptr_array_unref);
}

static void add_class(Group *group, const Classes *classes, uint32_t class_id)
{
    g_autofree char *path = classes_path(classes, class_id);
    if (!group->path) {
        *group = (Group){.name = classes->names[class_id],
                         .path = g_steal_pointer(&path),
                         .words = g_ptr_array_new()};
        return;
    }
    size_t shared = 0;
    while (path[shared] && path[shared] == group->path[shared])
        shared++;
    group->path[shared] = '\0';
    group->name = NULL;
}

static void pack_group(Packer *result, const Group *group)
{
    g_autofree char *merged_name = g_strconcat(group->path, "*", NULL);
    pack_map(result, NULL);
    pack_string(result, "class", group->name ? group->name : merged_name);
    pack_uint(result, "size", group->size);
    pack_uint(result, "count", group->count);
    pack_string(result, "path", group->path);
    pack_array(result, "words");
    for (guint i = 0; i < group->words->len; i++)
        pack_string(result, NULL, group->words->pdata[i]);
    pack_end(result);
    pack_end(result);
}

void pack_class_list(Call *call, const Counts *counts, const char *key, const Classes *classes,
                     uint32_t group_count, Page page, uint32_t word_limit)
{
    const Vocabulary *vocabulary = counts->vocabulary;
    const Ranking *ranking = counts_ranking(call->task, counts);
    if (!ranking)
        return;
    g_autofree uint32_t *group_of = g_new(uint32_t, classes->class_count);
    for (uint32_t id = 0; id < classes->class_count; id++)
        group_of[id] = id;
    if (group_count < classes->class_count)
        classes_coarsen(classes, group_count, group_of);

    g_autoptr(GArray) storage = g_array_new(FALSE, TRUE, sizeof(Group));
    g_array_set_clear_func(storage, group_clear);
    Group *groups = (Group *)g_array_set_size(storage, group_count)->data;
    for (uint32_t id = 0; id < classes->class_count; id++)
        add_class(&groups[group_of[id]], classes, id);
    for (uint32_t rank = 0; rank < vocabulary->word_count; rank++) {
        uint32_t word = ranking->words[rank], class_id = commonest_class(classes, word);
        if (class_id == NO_ID)
            continue;
        Group *group = &groups[group_of[class_id]];
        group->count += vocabulary->words[word].count;
        if (group->size++ < word_limit)
            g_ptr_array_add(group->words, (char *)vocabulary_usual_spelling(vocabulary, word));
    }

    pack_array(call->result, key);
    for (uint32_t i = 0; i < page.count; i++)
        pack_group(call->result, &groups[page.first + i]);
    pack_end(call->result);
}
