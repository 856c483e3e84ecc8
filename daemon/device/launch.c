/* Looks kernels up by name, sets their arguments, and logs their times when asked to. */
#include <string.h>

#include "daemon/base/log.h"
#include "daemon/device/internal.h"

static void kernel_free(void *item)
{
    Kernel *kernel = item;
    g_clear_pointer(&kernel->watched, clReleaseEvent);
    clReleaseKernel(kernel->handle);
    g_free(kernel->name);
    g_free(kernel);
}

static void program_free(void *program)
{
    clReleaseProgram(program);
}

void kernels_init(Device *device)
{
    device->programs = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, program_free);
    device->kernels = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, kernel_free);
}

static int slower_first(const void *a, const void *b)
{
    uint64_t first = ((const Kernel *)a)->nanoseconds, second = ((const Kernel *)b)->nanoseconds;
    return (first < second) - (first > second);
}

static void log_profile(const Device *device)
{
    g_autoptr(GList) kernels = g_list_sort(g_hash_table_get_values(device->kernels), slower_first);
    for (const GList *item = kernels; item; item = item->next) {
        const Kernel *kernel = item->data;
        log_line(LEVEL_INFO, "profile: %10.2f ms %7lu launches  %s",
                 (double)kernel->nanoseconds / 1e6, kernel->launches, kernel->name);
    }
}

void kernels_release(Device *device)
{
    if (g_getenv("LGD_PROFILE"))
        log_profile(device);
    g_hash_table_unref(device->kernels);
    g_hash_table_unref(device->programs);
}

static Kernel *kernel_get(Device *device, const char *name, Error *error)
{
    Kernel *kernel = g_hash_table_lookup(device->kernels, name);
    if (kernel)
        return kernel;
    const char *dot = strchr(name, '.');
    g_assert(dot);
    g_autofree char *file = g_strndup(name, dot - name);
    cl_program program = program_get(device, file, error);
    if (!program)
        return NULL;

    cl_int status = CL_SUCCESS;
    cl_kernel handle = clCreateKernel(program, dot + 1, &status);
    if (status != CL_SUCCESS) {
        error_set(error, ERROR_DEVICE, "cannot load the kernel %s: OpenCL error %d", name, status);
        return NULL;
    }
    size_t group[3] = {0};
    clGetKernelWorkGroupInfo(handle, device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof group,
                             group, NULL);
    kernel = g_new(Kernel, 1);
    *kernel = (Kernel){.name = g_strdup(name), .handle = handle, .group_size = MAX(group[0], 1)};
    kernel->needs_whole_launch = device->launch_nanoseconds && program_needs_whole_launches(file);
    clGetKernelInfo(handle, CL_KERNEL_NUM_ARGS, sizeof(cl_uint), &kernel->argument_count, NULL);
    g_hash_table_insert(device->kernels, kernel->name, kernel);
    return kernel;
}

bool launch_is_available(Device *device, const char *name)
{
    Error ignored = {0};
    return kernel_get(device, name, &ignored) != NULL;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, const Argument *argument)
{
    if (argument->kind == ARGUMENT_LOCAL)
        return clSetKernelArg(kernel, index, MAX(argument->size, 4), NULL);
    if (argument->kind == ARGUMENT_SCALAR)
        return clSetKernelArg(kernel, index, argument->size, &argument->bits64);
    cl_mem memory = argument->buffer ? argument->buffer->memory : NULL;
    return clSetKernelArg(kernel, index, sizeof(cl_mem), &memory);
}

void launch_with(Task *task, const char *name, size_t work_items, const Argument *arguments,
                 size_t argument_count)
{
    Device *device = task->device;
    Kernel *kernel =
        task_ok(task) && work_items > 0 ? kernel_get(device, name, &task->error) : NULL;
    if (!kernel)
        return;
    if (argument_count != kernel->argument_count) {
        task_fail(task, ERROR_INTERNAL, "%s takes %u arguments, not %zu", name,
                  kernel->argument_count, argument_count);
        return;
    }
    for (cl_uint i = 0; i < argument_count; i++) {
        if (!task_check(task, set_argument(kernel->handle, i, &arguments[i]), name)) {
            error_prefix(&task->error, "argument %u", i);
            return;
        }
    }
    kernel_enqueue(task, kernel, (work_items + kernel->group_size - 1) / kernel->group_size);
}
