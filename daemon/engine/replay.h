/* Rebuilds a model from its store. */
#pragma once

#include "daemon/learn/model.h"
#include "daemon/store/store.h"

typedef struct Replay Replay;

/* Starts reading and decoding the journal on other threads. It needs no device yet. */
Replay *replay_start(Store *store);
/* The same for the store as it would be after a commit of edits, sorted by number, and perhaps a
 * forgetting. The commit must outlive the replay. */
Replay *replay_start_after(Store *store, const Commit *commit);

/* Applies the entries in order and then the current grammar, with a task_step between entries, and
 * frees the replay. The caller has the device. */
Model *replay_finish(Task *task, Replay *replay);

/* A grammar as the store holds it under that id. */
Grammar *replay_grammar(Task *task, const Model *model, const char *id, GBytes *stored);
