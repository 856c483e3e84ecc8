/* The table of named models. */
#include "daemon/engine/slots.h"

#include <string.h>

static int compare_names(const void *first, const void *second, void *context)
{
    (void)context;
    return strcmp(first, second);
}

static void slot_free(void *data)
{
    Slot *slot = data;
    slot_unload(slot, NULL);
    g_mutex_clear(&slot->lock);
    g_free(slot->name);
    g_free(slot->path);
    g_free(slot);
}

GTree *slots_new(void)
{
    return g_tree_new_full(compare_names, NULL, NULL, slot_free);
}

void slots_free(GTree *slots)
{
    g_tree_destroy(slots);
}

Slot *slot_acquire(GTree *slots, const char *name, char *path)
{
    Slot *slot = g_tree_lookup(slots, name);
    if (!slot) {
        slot = g_new0(Slot, 1);
        g_mutex_init(&slot->lock);
        slot->name = g_strdup(name);
        slot->path = g_steal_pointer(&path);
        slot->changed_at = g_get_monotonic_time();
        g_tree_insert(slots, slot->name, slot);
    }
    g_free(path);
    slot->users++;
    return slot;
}

void slot_release(GTree *slots, Slot *slot)
{
    if (--slot->users == 0 && !slot_view(slot).exists)
        g_tree_remove(slots, slot->name);
}

void slot_publish(Slot *slot)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&slot->lock);
    slot->view = (SlotView){
        .exists = slot->store || slot->error.code != ERROR_NONE,
        .summary = slot->store ? model_summary(slot->model) : (ModelSummary){0},
        .error = slot->error,
    };
    slot->shared_store = slot->store;
}

void slot_unload(Slot *slot, const Error *error)
{
    g_autoptr(Store) store = g_steal_pointer(&slot->store);
    g_clear_pointer(&slot->model, model_free);
    slot->error = error ? *error : (Error){0};
    slot_publish(slot);
}

SlotView slot_view(Slot *slot)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&slot->lock);
    return slot->view;
}

Store *slot_store(Slot *slot)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&slot->lock);
    return slot->shared_store ? store_ref(slot->shared_store) : NULL;
}

bool model_is_default(const char *name)
{
    return strcmp(name, FRAME_DEFAULT_MODEL) == 0;
}

bool model_fail_unknown(const char *name, Error *error)
{
    return error_set(error, ERROR_UNKNOWN_NAME, "there is no model \"%s\"", name);
}
