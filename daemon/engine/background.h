/* Whether a model learns in the background, by its own switch, which its store keeps. */
#pragma once

#include "daemon/engine/named_model.h"

Background background_read(Store *store);
/* For a Commit. The caller unrefs its value. */
ModelSetting background_setting(Background background);

/* It is held if it is on, but would replace a user's classes without leave. */
typedef enum { LEARNING_OFF, LEARNING_ON, LEARNING_HELD } BackgroundState;
/* `by_default` is the daemon's setting. */
BackgroundState background_state(const ModelStatus *status, bool by_default);
const char *background_state_name(BackgroundState state);

uint64_t background_new_tokens(const ModelStatus *status);
