/* A task is one request's use of the device, and it carries the first error.
 *
 * Once a task has failed, every buffer and launch call on it does nothing: new buffers are NULL and
 * reads give zeros. So code runs straight through, and asks task_ok before it trusts what it read,
 * loops on it or publishes it. A function that takes a task and returns an object returns NULL if
 * the task has failed, before or during the call. */
#pragma once

#include "daemon/device/device.h"

typedef struct Task Task;
struct Task {
    Device *device;
    Error error;
    uint32_t account; /* see device_new_account; 0 is nobody's */
    /* A job's hook, or NULL. It notes progress, lets waiting requests use the device, and fails
     * the task if the job was cancelled. */
    void (*on_step)(Task *task, const char *stage, uint64_t done, uint64_t total);
    /* A job's hook, or NULL. It does the work while waiting requests use the device. */
    void (*on_aside)(Task *task, const char *stage, void (*work)(void *data), void *data);
    void *context;
};

static inline bool task_ok(const Task *task)
{
    return task->error.code == ERROR_NONE;
}

#define task_fail(task, ...) error_set(&(task)->error, __VA_ARGS__)

/* Long work calls this every 20 ms or so of GPU time. Other requests may run inside it, so the
 * work reads a snapshot of its model. `stage` is a string literal. Returns task_ok. */
bool task_step(Task *task, const char *stage, uint64_t done, uint64_t total);

/* How many items of light work, such as a hash table's insertions, to launch between two steps. */
uint32_t task_items_a_step(const Task *task);

/* Does long work that needs no device, also if the task has failed. Other requests run meanwhile,
 * so the work may only read its snapshot, and derive nothing. */
void task_aside(Task *task, const char *stage, void (*work)(void *data), void *data);

/* Waits for all that was launched. Returns task_ok. */
bool task_finish(Task *task);
