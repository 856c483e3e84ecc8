#include <string.h>

#include "daemon/device/internal.h"

enum { MIB = 1 << 20, LARGEST_SPARE = 512 * MIB, MOST_SPARES = 256, POISON = 0x5a5b5c5d };

/* Sizes round up by at most an eighth, so that a freed buffer fits the next one of its kind. */
static size_t allocation_for(const Device *device, size_t size)
{
    size_t step = 4;
    if (!device->is_race_checker && size <= LARGEST_SPARE)
        step = MAX((size_t)1 << g_bit_storage(size) >> 4, 256);
    return (MAX(size, 1) + step - 1) / step * step;
}

static void release(Buffer *buffer)
{
    clReleaseMemObject(buffer->memory);
    g_free(buffer);
}

void buffer_release_spares(Device *device, uint64_t bytes_to_keep)
{
    while (device->spare_bytes > bytes_to_keep || device->spare_buffers.length > MOST_SPARES) {
        Buffer *oldest = g_queue_pop_tail(&device->spare_buffers);
        device->spare_bytes -= oldest->allocated;
        release(oldest);
    }
}

static Buffer *take_spare(Device *device, size_t allocated)
{
    for (GList *item = device->spare_buffers.head; item; item = item->next) {
        Buffer *buffer = item->data;
        if (buffer->allocated == allocated) {
            g_queue_delete_link(&device->spare_buffers, item);
            device->spare_bytes -= allocated;
            return buffer;
        }
    }
    return NULL;
}

/* Drivers allocate at first use, when a failure is too late to report. On a CPU this flag, and on
 * a GPU the migration, make them do it now. */
static Buffer *allocate(Device *device, size_t allocated)
{
    cl_int status = CL_SUCCESS;
    cl_mem_flags flags = CL_MEM_READ_WRITE | (device->info.is_gpu ? 0 : CL_MEM_ALLOC_HOST_PTR);
    cl_mem memory = clCreateBuffer(device->context, flags, allocated, NULL, &status);
    if (status != CL_SUCCESS)
        return NULL;
    if (device->info.is_gpu && !device->is_race_checker &&
        clEnqueueMigrateMemObjects(device->queue, 1, &memory,
                                   CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL,
                                   NULL) != CL_SUCCESS) {
        clReleaseMemObject(memory);
        return NULL;
    }
    Buffer *buffer = g_new(Buffer, 1);
    *buffer = (Buffer){.device = device, .memory = memory, .allocated = allocated};
    return buffer;
}

void device_set_reclaimer(Device *device, bool (*reclaim)(void))
{
    device->reclaim = reclaim;
}

bool buffer_fits(const Task *task, size_t size)
{
    const Device *device = task->device;
    while (device->used + size > device->budget)
        if (!device->reclaim || !device->reclaim())
            return false;
    return true;
}

bool buffer_expect(Task *task, size_t size)
{
    const Device *device = task->device;
    if (task_ok(task) && !buffer_fits(task, size))
        task_fail(task, ERROR_MEMORY,
                  "the memory budget is full: %.1f MiB more are needed, and %.1f of %.1f MiB are "
                  "in use",
                  (double)size / MIB, (double)device->used / MIB, (double)device->budget / MIB);
    return task_ok(task);
}

static bool check_budget(Task *task, size_t allocated)
{
    const Device *device = task->device;
    if (!buffer_expect(task, allocated))
        return false;
    if (allocated > device->info.max_buffer)
        return task_fail(task, ERROR_MEMORY,
                         "not enough device memory: a table needs %zu MiB, and %s allows %lu MiB "
                         "in one piece",
                         allocated / MIB, device->info.name, device->info.max_buffer / MIB);
    return true;
}

uint32_t device_new_account(Device *device)
{
    return ++device->last_account;
}

uint64_t device_account_bytes(const Device *device, uint32_t account)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(device->accounts, GUINT_TO_POINTER(account)));
}

static void charge(const Buffer *buffer, int64_t bytes)
{
    Device *device = buffer->device;
    void *key = GUINT_TO_POINTER(buffer->account);
    uint64_t total = device_account_bytes(device, buffer->account) + bytes;
    device->used += bytes;
    if (total > 0)
        g_hash_table_insert(device->accounts, key, GSIZE_TO_POINTER(total));
    else
        g_hash_table_remove(device->accounts, key);
}

Buffer *buffer_new(Task *task, size_t size)
{
    Device *device = task->device;
    size_t allocated = allocation_for(device, size);
    if (!task_ok(task) || !check_budget(task, allocated))
        return NULL;

    Buffer *buffer = take_spare(device, allocated);
    if (!buffer) {
        buffer_release_spares(device, device->budget - device->used - allocated);
        buffer = allocate(device, allocated);
    }
    if (!buffer && task_finish(task)) {
        buffer_release_spares(device, 0);
        buffer = allocate(device, allocated);
    }
    if (!buffer) {
        task_fail(task, ERROR_MEMORY, "%s is out of memory: it cannot allocate %zu bytes",
                  device->info.name, allocated);
        return NULL;
    }
    buffer->size = size;
    buffer->references = 1;
    buffer->account = task->account;
    charge(buffer, (int64_t)allocated);
    if (device->poisons)
        buffer_fill(task, buffer, 0, allocated, POISON);
    return buffer;
}

Buffer *buffer_ref(Buffer *buffer)
{
    if (buffer)
        buffer->references++;
    return buffer;
}

void buffer_own(Task *task, Buffer **buffer)
{
    if (*buffer && (*buffer)->references > 1)
        buffer_resize(task, buffer, (*buffer)->size);
}

void buffer_free(Buffer *buffer)
{
    if (!buffer || --buffer->references > 0)
        return;
    Device *device = buffer->device;
    charge(buffer, -(int64_t)buffer->allocated);
    if (buffer->allocated > LARGEST_SPARE) {
        release(buffer);
        return;
    }
    g_queue_push_head(&device->spare_buffers, buffer);
    device->spare_bytes += buffer->allocated;
    buffer_release_spares(device, MIN(device->budget / 16, (uint64_t)LARGEST_SPARE * 4));
}

Buffer *buffer_zeroed(Task *task, size_t size)
{
    Buffer *buffer = buffer_new(task, size);
    buffer_fill(task, buffer, 0, (size + 3) / 4 * 4, 0);
    return buffer;
}

Buffer *buffer_from(Task *task, const void *data, size_t size)
{
    Buffer *buffer = buffer_new(task, size);
    buffer_write(task, buffer, 0, size, data);
    return buffer;
}

size_t buffer_size(const Buffer *buffer)
{
    return buffer ? buffer->size : 0;
}

size_t buffer_room(const Task *task)
{
    /* Else what can be made again would fill the budget, and leave only tiny blocks to work in. */
    enum { LEAST_SHARE = 16 };
    const Device *device = task->device;
    buffer_fits(task, device->budget / LEAST_SHARE);
    uint64_t unused = device->budget - MIN(device->used, device->budget);
    return MIN(unused, device->info.max_buffer) / 9 * 8;
}

void buffer_resize(Task *task, Buffer **buffer, size_t size)
{
    g_autoptr(Buffer) resized = buffer_new(task, size);
    buffer_copy(task, resized, 0, *buffer, 0, MIN(size, buffer_size(*buffer)));
    if (!task_ok(task))
        return;
    buffer_free(*buffer);
    *buffer = g_steal_pointer(&resized);
}

void buffer_reserve(Task *task, Buffer **buffer, size_t size)
{
    if (*buffer && (*buffer)->size >= size)
        return;
    size_t roomy = buffer_size(*buffer) / 32 * 40; /* a quarter more, in whole ulongs */
    buffer_resize(task, buffer, MAX(size, MIN(roomy, buffer_room(task) / 8 * 8)));
}

void buffer_trim(Task *task, Buffer **buffer, size_t size)
{
    if (size < buffer_size(*buffer) && size <= buffer_room(task))
        buffer_resize(task, buffer, size);
}

uint64_t ladder_rung(uint64_t value, unsigned bits)
{
    uint64_t step = MAX((UINT64_C(1) << g_bit_storage(value)) >> bits, 1);
    return (value + step - 1) / step * step;
}

/* Rungs are at most a quarter apart, and allocation_for leaves them as they are. */
static size_t grown_size(size_t size)
{
    enum { RUNG_BITS = 3, LOWEST_RUNG = 1024 };
    return ladder_rung(MAX(size, LOWEST_RUNG), RUNG_BITS);
}

size_t buffer_own_size(const Buffer *buffer)
{
    return buffer && buffer->references == 1 ? buffer->size : 0;
}

size_t buffer_growth(const Buffer *buffer, size_t size)
{
    return buffer && buffer->size >= size ? 0 : grown_size(size) - buffer_own_size(buffer);
}

void buffer_grow(Task *task, Buffer **buffer, size_t size)
{
    size_t growth = buffer_growth(*buffer, size), old_size = buffer_size(*buffer);
    if (growth == 0 || !buffer_expect(task, growth))
        return;
    if (buffer_fits(task, grown_size(size))) {
        buffer_resize(task, buffer, grown_size(size));
        return;
    }
    g_autofree void *contents = buffer_download(task, *buffer, old_size);
    buffer_free(*buffer);
    *buffer = buffer_new(task, grown_size(size));
    buffer_write(task, *buffer, 0, old_size, contents);
}

static bool is_to_do(const Task *task, const Buffer *buffer, size_t offset, size_t size)
{
    if (!task_ok(task) || size == 0)
        return false;
    g_assert(buffer && offset + size <= buffer->allocated);
    return true;
}

void buffer_write(Task *task, Buffer *buffer, size_t offset, size_t size, const void *data)
{
    if (is_to_do(task, buffer, offset, size))
        staging_write(task, buffer->memory, offset, size, data);
}

void buffer_read(Task *task, const Buffer *buffer, size_t offset, size_t size, void *data)
{
    if (is_to_do(task, buffer, offset, size))
        task_check(task,
                   clEnqueueReadBuffer(task->device->queue, buffer->memory, CL_TRUE, offset, size,
                                       data, 0, NULL, NULL),
                   "clEnqueueReadBuffer");
    if (!task_ok(task) && size > 0)
        memset(data, 0, size);
}

void *buffer_download(Task *task, const Buffer *buffer, size_t size)
{
    void *data = g_malloc(MAX(size, 1));
    buffer_read(task, buffer, 0, size, data);
    return data;
}

uint32_t buffer_uint(Task *task, const Buffer *buffer, size_t index)
{
    uint32_t value = 0;
    buffer_read(task, buffer, index * sizeof value, sizeof value, &value);
    return value;
}

uint64_t buffer_ulong(Task *task, const Buffer *buffer, size_t index)
{
    uint64_t value = 0;
    buffer_read(task, buffer, index * sizeof value, sizeof value, &value);
    return value;
}

void buffer_copy(Task *task, Buffer *target, size_t target_offset, const Buffer *source,
                 size_t source_offset, size_t size)
{
    if (is_to_do(task, target, target_offset, size) && is_to_do(task, source, source_offset, size))
        task_check(task,
                   clEnqueueCopyBuffer(task->device->queue, source->memory, target->memory,
                                       source_offset, target_offset, size, 0, NULL, NULL),
                   "clEnqueueCopyBuffer");
}

/* A kernel, because clEnqueueFillBuffer has hung NVIDIA's driver on buffers of gigabytes. */
void buffer_fill(Task *task, Buffer *buffer, size_t offset, size_t size, uint32_t value)
{
    if (is_to_do(task, buffer, offset, size))
        launch(task, "base/primitives.fill", size / 4, buffer, offset / 4, size / 4, value);
}
