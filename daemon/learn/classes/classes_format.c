/* The stored form of classes. README.md lists its fields. */
#include "daemon/learn/classes/tagger.h"

enum { CLASSES_FORMAT = 1 };

static void pack_history(const ClassHistory *history, Packer *packer)
{
    pack_map(packer, "history");
    pack_uint(packer, "tokens", history->token_count);
    pack_uint(packer, "annealed_tokens", history->annealed_tokens);
    pack_uint(packer, "asked", history->asked_count);
    pack_uint(packer, "next_name", history->next_name);
    pack_uint(packer, "seed", history->seed);
    pack_end(packer);
}

void classes_pack(const Classes *classes, Packer *packer)
{
    const Tagger *tagger = classes->tagger;
    size_t count = classes->class_count;
    pack_uint(packer, "format", CLASSES_FORMAT);
    pack_uint(packer, "words", classes->word_count);
    pack_bool(packer, "partial", classes->is_partial);
    if (!classes->history.is_guessed)
        pack_history(&classes->history, packer);
    pack_array(packer, "names");
    for (size_t id = 0; id < count; id++)
        pack_string(packer, NULL, classes->names[id]);
    pack_end(packer);
    pack_binary(packer, "map", classes->word_classes, classes->word_count * sizeof(uint32_t));
    if (count > 1)
        pack_binary(packer, "merges", tagger->merges, (count - 1) * sizeof(Merge));
    if (classes->is_partial)
        return;
    if (tagger->unedited) {
        pack_map(packer, "unedited");
        classes_pack(tagger->unedited, packer);
        pack_end(packer);
        return;
    }
    pack_binary(packer, "contexts", tagger->contexts,
                tagger_context_cells(count) * sizeof(uint32_t));
    pack_binary(packer, "cases", tagger->cases, 2 * count * sizeof(uint32_t));
}

/* Any numbers are safe here: they only set how far learning may depart from the classes. */
static ClassHistory unpack_history(const Value *map)
{
    return (ClassHistory){.token_count = field_uint(map, "tokens"),
                          .annealed_tokens = field_uint(map, "annealed_tokens"),
                          .asked_count = (uint32_t)field_uint(map, "asked"),
                          .next_name = (uint32_t)field_uint(map, "next_name"),
                          .seed = (uint32_t)field_uint(map, "seed")};
}

/* The text is taken to have grown as the vocabulary has. Section shards hash the stored form, so
 * the guess must not get into it. */
static ClassHistory guess_history(const Counts *counts, const Classes *classes)
{
    double share = (double)classes->word_count / counts->vocabulary->word_count;
    uint64_t tokens = (uint64_t)(share * (double)counts->token_count);
    return (ClassHistory){tokens, tokens, .asked_count = classes->class_count, .is_guessed = true};
}

static bool unpack_names(Classes *classes, const Value *names)
{
    for (uint32_t id = 0; id < classes->class_count; id++) {
        classes->names[id] = g_strdup(value_string(value_item(names, id)));
        if (!classes->names[id])
            return false;
    }
    return true;
}

static bool unpack_map(Classes *classes, const Value *map)
{
    classes->word_classes = field_copy(map, "map", classes->word_count * sizeof(uint32_t));
    if (!classes->word_classes)
        return false;
    for (uint32_t word = 0; word < classes->word_count; word++) {
        uint32_t class_id = classes->word_classes[word];
        if (class_id >= classes->class_count && !(class_id == NO_ID && classes->is_partial))
            return false;
    }
    return true;
}

static bool unpack_merges(Classes *classes, const Value *map)
{
    uint32_t count = classes->class_count;
    if (count == 1)
        return true;
    Merge *merges = field_copy(map, "merges", (count - 1) * sizeof(Merge));
    classes->tagger->merges = merges;
    g_autofree bool *is_absorbed = g_new0(bool, count);
    for (uint32_t i = 0; merges && i + 1 < count; i++) {
        Merge merge = merges[i];
        if (merge.kept >= merge.absorbed || merge.absorbed >= count || is_absorbed[merge.kept] ||
            is_absorbed[merge.absorbed])
            return false;
        is_absorbed[merge.absorbed] = true;
    }
    return merges != NULL;
}

static bool unpack_tables(Classes *classes, const Value *map)
{
    Tagger *tagger = classes->tagger;
    size_t count = classes->class_count;
    if (classes->is_partial)
        return true;
    tagger->contexts = field_copy(map, "contexts", tagger_context_cells(count) * sizeof(uint32_t));
    tagger->cases = field_copy(map, "cases", 2 * count * sizeof(uint32_t));
    return tagger->contexts && tagger->cases;
}

static bool unpack_unedited(Task *task, const Counts *counts, Classes *classes, const Value *map)
{
    Classes *unedited = value_field(map, "unedited") ? NULL : classes_unpack(task, counts, map);
    classes->tagger->unedited = unedited;
    return unedited && !unedited->is_partial && !classes->is_partial &&
           unedited->class_count <= classes->class_count &&
           unedited->word_count <= classes->word_count;
}

Classes *classes_unpack(Task *task, const Counts *counts, const Value *map)
{
    const Value *names = value_field(map, "names");
    uint64_t format = field_uint(map, "format"), word_count = field_uint(map, "words");
    if (format > CLASSES_FORMAT)
        task_fail(task, ERROR_VERSION, "the classes have format %lu, and this lgd reads format %d",
                  format, CLASSES_FORMAT);
    if (!format || !value_length(names) || !word_count ||
        word_count > counts->vocabulary->word_count)
        task_fail(task, ERROR_STORE, "the stored classes do not fit the model's words");
    if (!task_ok(task))
        return NULL;

    g_autoptr(Classes) classes = classes_allocate(value_length(names), word_count);
    classes->is_partial = field_bool(map, "partial");
    const Value *history = value_field(map, "history"), *unedited = value_field(map, "unedited");
    classes->history = history ? unpack_history(history) : guess_history(counts, classes);
    if (!unpack_names(classes, names) || !unpack_map(classes, map) ||
        !unpack_merges(classes, map) ||
        !(unedited ? unpack_unedited(task, counts, classes, unedited)
                   : unpack_tables(classes, map)))
        task_fail(task, ERROR_STORE, "the stored classes are damaged");
    classes->device_word_classes =
        buffer_from(task, classes->word_classes, word_count * sizeof(uint32_t));
    return task_ok(task) ? g_steal_pointer(&classes) : NULL;
}
