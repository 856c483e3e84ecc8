/* Puts a launch on the queue, in parts where the GPU has a watchdog.
 *
 * The driver of a GPU that may drive a display resets it when one launch runs for a second or so.
 * Work-groups never wait for each other, so a launch can be cut anywhere between them, by a global
 * offset. Each kernel learns from its last timed launch how many groups fit the budget. A launch
 * within that number is not waited for, and its time is read when the kernel is next launched. */
#include "daemon/device/internal.h"

enum {
    FIRST_GROUPS_A_UNIT = 16, /* for a kernel that has not been timed: what a unit runs at once */
    MOST_GROWTH = 4,          /* groups differ in their work, so a guess goes only so far */
};

static uint64_t nanoseconds_of(cl_event event)
{
    cl_ulong start = 0, end = 0;
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL);
    clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
    return end - start;
}

static bool has_ended(cl_event event)
{
    cl_int status = CL_QUEUED;
    clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status == CL_COMPLETE;
}

/* Takes in the time of the kernel's watched launch, if that has ended. */
static void learn_pace(Device *device, Kernel *kernel)
{
    if (!kernel->watched || !has_ended(kernel->watched))
        return;
    uint64_t time = nanoseconds_of(kernel->watched), groups = kernel->watched_groups;
    g_clear_pointer(&kernel->watched, clReleaseEvent);
    kernel->launches++;
    kernel->nanoseconds += time;
    device->profiled_nanoseconds += device->profiling ? time : 0;

    uint64_t fitting = groups * device->launch_nanoseconds / MAX(time, 1);
    uint64_t ventured = MAX(kernel->groups_a_launch, groups * MOST_GROWTH);
    /* Fewer groups than compute units would end no sooner. */
    kernel->groups_a_launch = MAX(MIN(fitting, ventured), device->info.compute_units);
}

static size_t most_groups(const Device *device, const Kernel *kernel)
{
    if (device->launch_nanoseconds == 0 || kernel->needs_whole_launch)
        return SIZE_MAX;
    return kernel->groups_a_launch ? kernel->groups_a_launch
                                   : (size_t)device->info.compute_units * FIRST_GROUPS_A_UNIT;
}

static void enqueue_part(Task *task, Kernel *kernel, size_t first_group, size_t groups)
{
    Device *device = task->device;
    size_t offset = first_group * kernel->group_size, items = groups * kernel->group_size;
    bool is_watched = (device->profiling || device->launch_nanoseconds > 0) && !kernel->watched;
    if (is_watched)
        kernel->watched_groups = groups;
    task_check(task,
               clEnqueueNDRangeKernel(device->queue, kernel->handle, 1, offset ? &offset : NULL,
                                      &items, &kernel->group_size, 0, NULL,
                                      is_watched ? &kernel->watched : NULL),
               kernel->name);
}

void kernel_enqueue(Task *task, Kernel *kernel, size_t groups)
{
    Device *device = task->device;
    learn_pace(device, kernel);
    for (size_t first = 0; first < groups && task_ok(task);) {
        size_t part = MIN(groups - first, most_groups(device, kernel));
        enqueue_part(task, kernel, first, part);
        first += part;
        if ((first < groups || device->profiling) && task_finish(task))
            learn_pace(device, kernel);
    }
}
