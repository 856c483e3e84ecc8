#include "daemon/engine/named_model.h"

#include <string.h>

#include "daemon/engine/background.h"

NamedModel *named_model_new(const char *name, char *path)
{
    NamedModel *named = g_new0(NamedModel, 1);
    g_mutex_init(&named->status_lock);
    named->name = g_strdup(name);
    named->path = path;
    return named;
}

void named_model_free(NamedModel *named)
{
    named_model_unload(named, NULL);
    g_mutex_clear(&named->status_lock);
    g_free(named->name);
    g_free(named->path);
    g_free(named);
}

static void release_idle_pins(NamedModel *named)
{
    const int64_t oldest_kept = g_get_monotonic_time() - 10 * G_TIME_SPAN_MINUTE;
    for (PinnedGrammar *pin = named->pinned; pin < named->pinned + MOST_PINNED; pin++) {
        if (pin->grammar && (!named->store || pin->used_at < oldest_kept)) {
            grammar_unref(pin->grammar);
            *pin = (PinnedGrammar){0};
        }
    }
}

void named_model_publish(NamedModel *named)
{
    release_idle_pins(named);
    if (named->store != named->shared_store)
        named->background = background_read(named->store);
    ModelStatus status = {.exists = named->store || named->error.code != ERROR_NONE,
                          .background = named->background,
                          .error = named->error};
    if (named->store) {
        status.summary = model_summary(named->model);
        status.has_given_classes = named->model->grammar->has_given_classes;
        g_strlcpy(status.grammar, named->model->grammar->id, sizeof status.grammar);
    }

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&named->status_lock);
    named->status = status;
    named->shared_store = named->store;
    text_rules_unref(named->shared_rules);
    named->shared_rules = named->store ? text_rules_ref(named->model->rules) : NULL;
}

void named_model_put(NamedModel *named, Model *model, Store *store)
{
    g_autoptr(Store) old_store = named->store;
    model->version = MAX(model->version, named_model_status(named).summary.version + 1);
    model_free(named->model);
    named->model = model;
    named->store = store;
    named->error = (Error){0};
    named_model_publish(named);
}

void named_model_unload(NamedModel *named, const Error *error)
{
    g_autoptr(Store) store = g_steal_pointer(&named->store);
    g_clear_pointer(&named->model, model_free);
    named->error = error ? *error : (Error){0};
    named_model_publish(named);
}

ModelStatus named_model_status(NamedModel *named)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&named->status_lock);
    return named->status;
}

Store *named_model_store(NamedModel *named)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&named->status_lock);
    return named->shared_store ? store_ref(named->shared_store) : NULL;
}

const TextRules *named_model_rules(NamedModel *named)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&named->status_lock);
    return text_rules_ref(named->shared_rules ? named->shared_rules
                                              : text_rules_plain(CURRENT_RULES));
}

bool model_is_default(const char *name)
{
    return strcmp(name, FRAME_DEFAULT_MODEL) == 0;
}

bool model_fail_unknown(const char *name, Error *error)
{
    return error_set(error, ERROR_UNKNOWN_NAME, "there is no model \"%s\"", name);
}
