/* A device's life: its context and queue, its budget, and the tasks that run on it. */
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "daemon/base/log.h"
#include "daemon/device/internal.h"
#include "daemon/device/self_test.h"

/* Watchdogs bite after half a second at the soonest, and a desktop stays usable at this pace. */
enum { WATCHED_LAUNCH_MICROSECONDS = 50000 };

char *device_prepare_cache(const char *fallback)
{
    const char *own = g_get_user_cache_dir();
    if (g_mkdir_with_parents(own, 0700) == 0 && g_access(own, W_OK) == 0)
        return g_build_filename(own, "lgd", NULL);
    g_autofree char *pocl = g_build_filename(fallback, "pocl", NULL);
    g_autofree char *nvidia = g_build_filename(fallback, "nvidia", NULL);
    g_setenv("POCL_CACHE_DIR", pocl, FALSE);
    g_setenv("CUDA_CACHE_PATH", nvidia, FALSE);
    return g_strdup(fallback);
}

static uint64_t launch_budget(const Device *device)
{
    const char *given = g_getenv("LGD_LAUNCH_MICROSECONDS");
    if (given)
        return g_ascii_strtoull(given, NULL, 10);
    return device->info.has_watchdog && !device->is_race_checker ? WATCHED_LAUNCH_MICROSECONDS : 0;
}

static Device *open_listed(const DeviceInfo *info, Error *error)
{
    g_autoptr(Device) device = g_new0(Device, 1);
    kernels_init(device);
    device->accounts = g_hash_table_new(NULL, NULL);
    device->tensor_verdicts = g_hash_table_new(g_str_hash, g_str_equal);
    device->info = *info;
    device->id = info->handle;

    cl_int status = CL_SUCCESS;
    device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &status);
    if (status == CL_SUCCESS)
        device->queue =
            clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &status);
    if (status != CL_SUCCESS) {
        error_set(error, ERROR_DEVICE, "cannot open %s: OpenCL error %d", device->info.name,
                  status);
        return NULL;
    }
    device->is_race_checker = strcmp(device->info.platform, "Oclgrind") == 0;
    if (!staging_open(device, error))
        return NULL;
    device->poisons = g_getenv("LGD_POISON") && !device->is_race_checker;
    device->profiling = g_getenv("LGD_PROFILE") != NULL;
    device_set_launch_budget(device, launch_budget(device));
    device_set_memory_budget(device, 0);
    return g_steal_pointer(&device);
}

Device *device_open(const char *choice, uint64_t memory_budget, Error *error)
{
    g_autoptr(GArray) devices = device_list();
    const DeviceInfo *info = device_select(devices, choice, error);
    Device *device = info ? open_listed(info, error) : NULL;
    if (device)
        device_set_memory_budget(device, memory_budget);
    return device;
}

static void log_flaws(const GArray *devices)
{
    for (guint i = 0; i < devices->len; i++) {
        const DeviceInfo *info = &g_array_index(devices, DeviceInfo, i);
        if (*info->flaw)
            log_line(LEVEL_WARNING, "passing over %s (%s): %s", info->name, info->platform,
                     info->flaw);
    }
}

Device *device_open_tested(GArray *devices, const char *choice, uint64_t memory_budget,
                           const char *cache, Error *error)
{
    for (DeviceInfo *info = NULL; (info = device_select(devices, choice, error));) {
        Error failure = {0};
        g_autoptr(Device) device = open_listed(info, &failure);
        if (device && device_self_test(device, cache, &failure)) {
            log_flaws(devices);
            device_set_memory_budget(device, memory_budget);
            return g_steal_pointer(&device);
        }
        /* The first line, since a compiler's log may follow. */
        g_autofree char *flaw = g_utf8_make_valid(
            failure.message, (gssize)MIN(strcspn(failure.message, "\n"), sizeof info->flaw / 2));
        g_strlcpy(info->flaw, flaw, sizeof info->flaw);
    }
    return NULL;
}

void device_close(Device *device)
{
    if (!device)
        return;
    if (device->queue)
        clFinish(device->queue);
    staging_close(device);
    buffer_release_spares(device, 0);
    kernels_release(device);
    g_hash_table_unref(device->accounts);
    g_hash_table_unref(device->tensor_verdicts);
    if (device->queue)
        clReleaseCommandQueue(device->queue);
    if (device->context)
        clReleaseContext(device->context);
    g_free(device);
}

const DeviceInfo *device_info(const Device *device)
{
    return &device->info;
}

uint64_t device_memory_used(const Device *device)
{
    return device->used;
}

uint64_t device_memory_budget(const Device *device)
{
    return device->budget;
}

void device_set_memory_budget(Device *device, uint64_t memory_budget)
{
    /* The driver needs some of a card for itself. */
    device->budget = memory_budget ? memory_budget : device->info.memory / 10 * 9;
}

void device_set_launch_budget(Device *device, uint64_t microseconds)
{
    device->launch_nanoseconds = MIN(microseconds, G_USEC_PER_SEC) * 1000;
}

void device_release_spares(Device *device)
{
    buffer_release_spares(device, 0);
}

bool device_is_lost(const Device *device)
{
    return device->lost;
}

bool task_check(Task *task, cl_int status, const char *call)
{
    if (status == CL_SUCCESS)
        return true;
    task->device->lost = true;
    return task_fail(task, ERROR_DEVICE, "%s failed on %s with OpenCL error %d", call,
                     task->device->info.name, status);
}

bool task_finish(Task *task)
{
    return task_ok(task) && task_check(task, clFinish(task->device->queue), "clFinish");
}

bool task_step(Task *task, const char *stage, uint64_t done, uint64_t total)
{
    /* The queue is in order, so a query would otherwise wait behind all that the job has queued. */
    if (task->on_step && task_finish(task))
        task->on_step(task, stage, done, total);
    return task_ok(task);
}

uint32_t task_items_a_step(const Task *task)
{
    enum { MOST = 1 << 22, A_CORE = 1 << 19 };
    const DeviceInfo *info = &task->device->info;
    return info->is_gpu ? MOST : MIN(info->compute_units * A_CORE, MOST);
}

void task_aside(Task *task, const char *stage, void (*work)(void *data), void *data)
{
    if (task->on_aside)
        task->on_aside(task, stage, work, data);
    else
        work(data);
}
