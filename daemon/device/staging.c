/* Uploads go through a ring of pinned host memory. The card reads it several times faster than
 * pageable memory, and the host goes on while the copy waits behind earlier kernels. */
#include <string.h>

#include "daemon/base/parallel.h"
#include "daemon/device/internal.h"

enum { PART_BYTES = 4 << 20, RACE_CHECKER_PART_BYTES = 1 << 10, ALIGNMENT = 256 };

bool staging_open(Device *device, Error *error)
{
    Staging *staging = &device->staging;
    cl_int status = CL_SUCCESS;
    /* Oclgrind goes over every allocated byte at each launch. */
    staging->part_size = device->is_race_checker ? RACE_CHECKER_PART_BYTES : PART_BYTES;
    size_t ring_size = STAGING_PARTS * staging->part_size;
    staging->memory = clCreateBuffer(device->context, CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR,
                                     ring_size, NULL, &status);
    if (status == CL_SUCCESS)
        staging->bytes = clEnqueueMapBuffer(device->queue, staging->memory, CL_TRUE, CL_MAP_WRITE,
                                            0, ring_size, 0, NULL, NULL, &status);
    /* On a CPU the pages would otherwise come in one by one, and look like a leak. */
    if (status == CL_SUCCESS && !device->info.is_gpu)
        memset(staging->bytes, 0, ring_size);
    return status == CL_SUCCESS ||
           error_set(error, ERROR_DEVICE, "cannot pin memory for %s: OpenCL error %d",
                     device->info.name, status);
}

void staging_close(Device *device)
{
    Staging *staging = &device->staging;
    for (unsigned part = 0; part < STAGING_PARTS; part++)
        g_clear_pointer(&staging->drained[part], clReleaseEvent);
    if (staging->bytes) {
        clEnqueueUnmapMemObject(device->queue, staging->memory, staging->bytes, 0, NULL, NULL);
        clFinish(device->queue);
    }
    g_clear_pointer(&staging->memory, clReleaseMemObject);
}

/* Moves on to the next part, once the device has read all that it held. */
static void turn_ring(Task *task)
{
    Staging *staging = &task->device->staging;
    cl_command_queue queue = task->device->queue;
    if (!task_check(task,
                    clEnqueueMarkerWithWaitList(queue, 0, NULL, &staging->drained[staging->part]),
                    "clEnqueueMarkerWithWaitList") ||
        !task_check(task, clFlush(queue), "clFlush"))
        return;
    staging->part = (staging->part + 1) % STAGING_PARTS;
    staging->used = 0;
    cl_event *drained = &staging->drained[staging->part];
    if (*drained)
        task_check(task, clWaitForEvents(1, drained), "clWaitForEvents");
    g_clear_pointer(drained, clReleaseEvent);
}

void staging_write(Task *task, cl_mem target, size_t offset, size_t size, const void *data)
{
    Staging *staging = &task->device->staging;
    for (size_t done = 0; done < size && task_ok(task);) {
        if (staging->used == staging->part_size) {
            turn_ring(task);
            continue;
        }
        size_t count = MIN(size - done, staging->part_size - staging->used);
        char *place = staging->bytes + (size_t)staging->part * staging->part_size + staging->used;
        parallel_copy(place, (const char *)data + done, count);
        task_check(task,
                   clEnqueueWriteBuffer(task->device->queue, target, CL_FALSE, offset + done, count,
                                        place, 0, NULL, NULL),
                   "clEnqueueWriteBuffer");
        staging->used += (count + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
        done += count;
    }
}
