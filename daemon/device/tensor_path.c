#include "daemon/device/tensor_path.h"

#include "daemon/base/log.h"
#include "daemon/device/internal.h"

enum {
    FIRST_TENSOR_ARCHITECTURE = 80, /* Ampere has every instruction that we use */
    TRIALS = 3, /* the best counts: the first loads the kernel, and others may share the card */
};

/* The device's own time, in nanoseconds, for the launches of one trial. */
static uint64_t time_trial(Task *task, const TensorPath *path, bool by_tensor_units)
{
    Device *device = task->device;
    bool was_profiling = device->profiling;
    uint64_t before = device->profiled_nanoseconds;
    device->profiling = true;
    path->trial(task, path->variant, by_tensor_units);
    device->profiling = was_profiling;
    return device->profiled_nanoseconds - before;
}

static bool is_faster(Task *task, const TensorPath *path)
{
    uint64_t tensor = UINT64_MAX, portable = UINT64_MAX;
    for (int trial = 0; trial < TRIALS; trial++) {
        uint64_t by_tensor_units = time_trial(task, path, true);
        uint64_t by_twin = time_trial(task, path, false);
        tensor = MIN(tensor, by_tensor_units);
        portable = MIN(portable, by_twin);
    }
    if (task_ok(task))
        log_line(LEVEL_INFO, "%s takes %.3f ms, and its portable twin %.3f ms: using the %s",
                 path->kernel, (double)tensor / 1e6, (double)portable / 1e6,
                 tensor <= portable ? "tensor units" : "twin");
    return tensor <= portable;
}

static bool judge(Task *task, const TensorPath *path)
{
    bool compiles = launch_is_available(task->device, path->kernel);
    if (compiles && path->agrees(task, path->variant))
        return !path->trial || is_faster(task, path);
    if (task_ok(task))
        log_line(LEVEL_WARNING, "%s %s on %s: using its portable twin", path->kernel,
                 compiles ? "failed its self-test" : "does not compile", task->device->info.name);
    return false;
}

bool tensor_path_is_best(Task *task, const TensorPath *path)
{
    Device *device = task->device;
    void *verdict = NULL;
    if (!task_ok(task) || device->info.nvidia_architecture < FIRST_TENSOR_ARCHITECTURE)
        return false;
    if (g_hash_table_lookup_extended(device->tensor_verdicts, path->kernel, NULL, &verdict))
        return verdict != NULL;

    /* A task without hooks, so that no other request's launches fall into the timing. */
    Task alone = {.device = device, .account = task->account};
    bool is_best = judge(&alone, path);
    if (task_ok(&alone))
        g_hash_table_insert(device->tensor_verdicts, (char *)path->kernel,
                            GINT_TO_POINTER(is_best));
    /* A budget too full for the trial may still have room for the work itself. */
    else if (alone.error.code != ERROR_MEMORY || !path->trial)
        task->error = alone.error;
    return task_ok(&alone) && is_best;
}
