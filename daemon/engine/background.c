#include "daemon/engine/background.h"

#include "daemon/base/log.h"

static const char setting_name[] = "background";

Background background_read(Store *store)
{
    Error error = {0};
    g_autoptr(GBytes) stored = store ? store_read_setting(store, setting_name, &error) : NULL;
    g_autoptr(Message) message = stored ? message_decode(stored, SIZE_MAX, &error) : NULL;
    if (error.code != ERROR_NONE) {
        log_line(LEVEL_WARNING, "background learning is off for a model: %s", error.message);
        return (Background){.mode = BACKGROUND_OFF};
    }
    const Value *map = message ? message_root(message) : NULL;
    return (Background){.mode = MIN(field_uint(map, "mode"), BACKGROUND_OFF),
                        .may_replace_classes = field_bool(map, "may_replace_classes"),
                        .rolled_back_at = field_uint(map, "rolled_back_at")};
}

ModelSetting background_setting(Background background)
{
    g_autoptr(Packer) packer = packer_new();
    pack_uint(packer, "mode", background.mode);
    pack_bool(packer, "may_replace_classes", background.may_replace_classes);
    pack_uint(packer, "rolled_back_at", background.rolled_back_at);
    return (ModelSetting){setting_name, packer_finish(packer)};
}

BackgroundState background_state(const ModelStatus *status, bool by_default)
{
    Background background = status->background;
    if (background.mode == BACKGROUND_DEFAULT ? !by_default : background.mode == BACKGROUND_OFF)
        return LEARNING_OFF;
    return status->has_given_classes && !background.may_replace_classes ? LEARNING_HELD
                                                                        : LEARNING_ON;
}

const char *background_state_name(BackgroundState state)
{
    static const char *const names[] = {"off", "on", "held"};
    return names[state];
}

uint64_t background_new_tokens(const ModelStatus *status)
{
    const ModelSummary *summary = &status->summary;
    uint64_t mark = status->background.rolled_back_at;
    /* A mark past the end is from before text was forgotten, and means nothing. */
    return mark > summary->tokens ? summary->unlearned_tokens
                                  : MIN(summary->unlearned_tokens, summary->tokens - mark);
}
