/* Measures what the device can do at best, in bytes or operations a second. */
#include "daemon/learn/similar/product.h"
#include "tests/bench/bench.h"

enum { RUNS = 5, ITEMS_A_UNIT = 8192, RESULT_BYTES = 64, COPY_BYTES = 1 << 30 };

typedef struct {
    Task *task;
    const char *kernel;
    uint32_t items, turns;
    Buffer *source, *target;
} Probe;

static double run_copy(void *context)
{
    Probe *probe = context;
    gint64 start = g_get_monotonic_time();
    buffer_copy(probe->task, probe->target, 0, probe->source, 0, buffer_size(probe->source));
    return seconds_since(probe->task, start);
}

/* Counts the bytes read and those written. */
static double copy_rate(Task *task)
{
    size_t size = MIN(COPY_BYTES, buffer_room(task) / 16 * 4);
    g_autoptr(Buffer) source = buffer_new(task, size), target = buffer_new(task, size);
    buffer_fill(task, source, 0, size, 0x9e3779b9);
    Probe probe = {.task = task, .source = source, .target = target};
    return 2 * (double)size / median_seconds(run_copy, &probe, RUNS);
}

static double run_kernel(void *context)
{
    Probe *probe = context;
    gint64 start = g_get_monotonic_time();
    launch(probe->task, probe->kernel, probe->items, probe->turns, 0.999F, probe->target);
    return seconds_since(probe->task, start);
}

static double rate_of(Task *task, const char *kernel, double operations_a_turn)
{
    const DeviceInfo *info = device_info(task->device);
    uint32_t items = info->compute_units * ITEMS_A_UNIT, turns = info->is_gpu ? 4096 : 512;
    g_autoptr(Buffer) results = buffer_new(task, (size_t)items * RESULT_BYTES);
    Probe probe = {task, kernel, items, turns, NULL, results};
    return operations_a_turn * items * turns / median_seconds(run_kernel, &probe, RUNS);
}

/* All but `bytes` are multiply-adds: of bytes (as floats, on the portable path) and of bits. */
void bench_ceilings(Task *task, cJSON *report)
{
    cJSON_AddNumberToObject(report, "bytes", copy_rate(task));
    cJSON *path = cJSON_AddObjectToObject(report, "portable");
    double operations = rate_of(task, "bench/ceiling.multiply_adds", 64);
    cJSON_AddNumberToObject(path, "bytes", operations);
    cJSON_AddNumberToObject(path, "bits", operations * 32); /* at best one operation a word */
    if (!product_uses_tensor_units(task, CELLS_BYTES) ||
        !product_uses_tensor_units(task, CELLS_BITS))
        return;
    /* Eight instructions of 16 x 8 sums, shared by the 32 lanes of a warp. */
    double sums_a_turn = 8.0 * 16 * 8 / 32;
    path = cJSON_AddObjectToObject(report, "tensor");
    cJSON_AddNumberToObject(path, "bytes",
                            rate_of(task, "bench/ceiling_ptx.bytes", sums_a_turn * 32));
    cJSON_AddNumberToObject(path, "bits",
                            rate_of(task, "bench/ceiling_ptx.bits", sums_a_turn * 256));
}
