/* The list of edits, in memory and in store. */
#include "daemon/learn/edits/edits.h"

#include "daemon/learn/edits/class_names.h"

#include <string.h>
#include <xxhash.h>

static void edit_clear(void *data)
{
    Edit *edit = data;
    g_free(edit->word);
    g_free(edit->class_name);
    g_free(edit->given_name);
    g_free(edit->before);
}

Edits *edits_new(uint64_t last_number, uint32_t first_opened)
{
    Edits *edits = g_atomic_rc_box_new(Edits);
    *edits = (Edits){g_array_new(FALSE, FALSE, sizeof(Edit)), last_number, first_opened};
    g_array_set_clear_func(edits->list, edit_clear);
    return edits;
}

Edits *edits_ref(Edits *edits)
{
    return edits ? g_atomic_rc_box_acquire(edits) : NULL;
}

static void edits_clear(void *edits)
{
    g_array_unref(((Edits *)edits)->list);
}

void edits_unref(Edits *edits)
{
    if (edits)
        g_atomic_rc_box_release_full(edits, edits_clear);
}

void edits_add(Edits *draft, Edit edit)
{
    Edit copy = {edit.number, g_strdup(edit.word), g_strdup(edit.class_name),
                 g_strdup(edit.given_name), g_strdup(edit.before)};
    g_array_append_val(draft->list, copy);
}

GArray *edits_moved_hashes(const Edits *edits)
{
    GArray *hashes = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (guint i = 0; i < edits_count(edits); i++) {
        const Edit *edit = edits_at(edits, i);
        if (edit_is_move(edit))
            g_array_append_vals(hashes, &(uint64_t){XXH3_64bits(edit->word, strlen(edit->word))},
                                1);
    }
    return hashes;
}

void edits_pack(const Edits *edits, Packer *packer)
{
    pack_uint(packer, "last_number", edits->last_number);
    pack_uint(packer, "first_opened", edits->first_opened);
    pack_array(packer, "list");
    for (guint i = 0; i < edits_count(edits); i++) {
        const Edit *edit = edits_at(edits, i);
        pack_map(packer, NULL);
        pack_uint(packer, "number", edit->number);
        pack_string(packer, "word", edit->word);
        pack_string(packer, "class", edit->class_name);
        pack_string(packer, "name", edit->given_name);
        pack_string(packer, "before", edit->before);
        pack_end(packer);
    }
    pack_end(packer);
}

static bool is_sound(const Edit *edit)
{
    return edit->class_name && is_class_name(edit->class_name) &&
           (!edit->before || is_class_name(edit->before)) &&
           (edit_is_move(edit) ? edit->word : edit->before);
}

Edits *edits_unpack(Task *task, const Value *map)
{
    g_autoptr(Edits) edits =
        edits_new(field_uint(map, "last_number"), (uint32_t)field_uint(map, "first_opened"));
    const Value *list = value_field(map, "list");
    for (size_t i = 0; i < value_length(list); i++) {
        const Value *item = value_item(list, i);
        Edit edit = {field_uint(item, "number"), (char *)field_string(item, "word"),
                     (char *)field_string(item, "class"), (char *)field_string(item, "name"),
                     (char *)field_string(item, "before")};
        if (!is_sound(&edit)) {
            task_fail(task, ERROR_STORE, "the stored edits are damaged");
            return NULL;
        }
        edits_add(edits, edit);
    }
    return g_steal_pointer(&edits);
}
