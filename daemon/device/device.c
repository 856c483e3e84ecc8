/* A device's life: its context and queue, its budget, and the tasks that run on it. */
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "daemon/device/internal.h"

void device_fallback_cache(const char *directory)
{
    const char *own = g_get_user_cache_dir();
    if (g_mkdir_with_parents(own, 0700) == 0 && g_access(own, W_OK) == 0)
        return;
    g_autofree char *pocl = g_build_filename(directory, "pocl", NULL);
    g_autofree char *nvidia = g_build_filename(directory, "nvidia", NULL);
    g_setenv("POCL_CACHE_DIR", pocl, FALSE);
    g_setenv("CUDA_CACHE_PATH", nvidia, FALSE);
}

Device *device_open(const char *choice, uint64_t memory_budget, Error *error)
{
    g_autoptr(Device) device = g_new0(Device, 1);
    kernels_init(device);
    device->accounts = g_hash_table_new(NULL, NULL);
    if (!device_select(choice, &device->id, &device->info, error))
        return NULL;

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
    device_set_memory_budget(device, memory_budget);
    return g_steal_pointer(&device);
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
