/* Classes as a user has edited them. They keep the classes that they were made from, and those go
 * on judging unseen words. So an edit changes the class of no word but its own. */
#include <string.h>

#include "daemon/learn/classes/names.h"
#include "daemon/learn/classes/tagger.h"

/* A new class is the first to merge, into its origin. The last class is never the one kept, so
 * closing it takes just its own merge away. */
static Merge *changed_merges(const Classes *classes, const ClassChange *change)
{
    Merge *merges = g_new(Merge, change->class_count), *next = merges;
    for (uint32_t id = change->class_count; id-- > classes->class_count;)
        *next++ = (Merge){change->origins[id], id};
    for (uint32_t i = 0; i + 1 < classes->class_count; i++)
        if (classes->tagger->merges[i].absorbed < change->class_count)
            *next++ = classes->tagger->merges[i];
    return merges;
}

Classes *classes_edited(Task *task, Classes *classes, const ClassChange *change)
{
    Classes *unedited = classes->tagger->unedited ? classes->tagger->unedited : classes;
    if (!classes->is_partial && change->class_count > MAX_COMPLETE_CLASSES)
        task_fail(task, ERROR_BAD_INPUT, "that would make %u classes; the most is %d",
                  change->class_count, MAX_COMPLETE_CLASSES);
    if (!classes->is_partial && change->class_count < unedited->class_count)
        task_fail(task, ERROR_STORE, "the stored edits do not fit the classes");
    if (!task_ok(task))
        return NULL;
    g_autoptr(Classes) edited = classes_allocate(change->class_count, classes->word_count);
    for (uint32_t id = 0; id < change->class_count; id++)
        edited->names[id] = g_strdup(change->names[id]);
    edited->is_partial = classes->is_partial;
    edited->history = classes->history;
    edited->history.next_name = classes_first_unused_number(classes);
    edited->tagger->merges = changed_merges(classes, change);
    edited->tagger->unedited = classes->is_partial ? NULL : classes_ref(unedited);
    size_t size = classes->word_count * sizeof(uint32_t);
    edited->word_classes = g_memdup2(change->word_classes, size);
    edited->device_word_classes = buffer_from(task, edited->word_classes, size);
    return task_ok(task) ? g_steal_pointer(&edited) : NULL;
}

Classes *classes_before_naming(Classes *classes)
{
    Classes *unedited = classes ? classes->tagger->unedited : NULL;
    bool is_same = unedited && unedited->class_count == classes->class_count &&
                   unedited->word_count == classes->word_count &&
                   memcmp(unedited->word_classes, classes->word_classes,
                          classes->word_count * sizeof(uint32_t)) == 0;
    return is_same ? unedited : classes;
}

Buffer *classes_tag_edited(Task *task, const Counts *counts, const Classes *classes,
                           const Passage *passage)
{
    const Classes *unedited = classes->tagger->unedited;
    g_autoptr(Passage) earlier = unedited->word_count < classes->word_count
                                     ? passage_as_of(task, counts, passage, unedited->word_count)
                                     : NULL;
    g_autoptr(Buffer) tags = classes_tag(task, counts, unedited, earlier ? earlier : passage);
    launch(task, "classes/tag.overrule", passage->token_count, passage->words, passage->token_count,
           classes->device_word_classes, classes->word_count, tags);
    return task_ok(task) ? g_steal_pointer(&tags) : NULL;
}
