/* How far a job has come, where its time went, and what it has reported. The job's thread writes
 * it, and its host reads the part under the lock. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/wire/pack.h"

typedef struct {
    GMutex lock;
    const char *stage;
    uint64_t done, total;
    GPtrArray *events; /* GBytes */

    /* The job's thread's. */
    GArray *stage_times;
    int64_t began_at, charged_at;
} Progress;

Progress *progress_new(void);
void progress_free(Progress *progress);

/* Starts the clock again after a wait for the device, which counts under no stage. */
void progress_resume(Progress *progress);
/* Charges the time since the last charge to a stage, or for NULL to the current one. */
void progress_charge(Progress *progress, const char *stage);
void progress_step(Progress *progress, const char *stage, uint64_t done, uint64_t total);
void progress_add_event(Progress *progress, GBytes *event);
/* The result with `stages` and `seconds`. */
GBytes *progress_add_timings(Progress *progress, GBytes *result);
