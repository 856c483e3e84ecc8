/* Compilers go wrong on particular code, so the test runs real kernels, one for each thing that the
 * others rest on: barriers and local memory, 64-bit atomics under contention, and single-precision
 * functions. The host works out each answer in another way. */
#include "daemon/device/self_test.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

#include "daemon/device/primitives.h"
#include "daemon/device/sources.h"
#include "kernels/base/abi.h"
#include "kernels/explore/association.h"

enum { ITEMS = 5000 /* several groups of each kernel, and a partial one */ };

static bool sorts(Task *task)
{
    g_autofree uint64_t *keys = g_new(uint64_t, ITEMS);
    for (uint32_t i = 0; i < ITEMS; i++)
        keys[i] = mix64(i);
    g_autoptr(Buffer) device_keys = buffer_from(task, keys, ITEMS * sizeof *keys);
    g_autoptr(Buffer) device_places = buffer_sequence(task, ITEMS);
    sort_by_key(task, device_keys, device_places, ITEMS, 64);
    buffer_read(task, device_keys, 0, ITEMS * sizeof *keys, keys);
    g_autofree uint32_t *places = buffer_download(task, device_places, ITEMS * sizeof *places);

    for (uint32_t i = 0; i < ITEMS; i++)
        if (places[i] >= ITEMS || keys[i] != mix64(places[i]) || (i > 0 && keys[i - 1] >= keys[i]))
            return false;
    return true;
}

static bool counts(Task *task)
{
    enum { PAIRS = 50, CAPACITY = 128 };
    const uint64_t amount = UINT32_MAX; /* every sum carries into the upper half */
    g_autofree uint64_t *keys = g_new(uint64_t, ITEMS), *amounts = g_new(uint64_t, ITEMS);
    for (uint32_t i = 0; i < ITEMS; i++) {
        keys[i] = PAIR_KEY(i % PAIRS, 1);
        amounts[i] = amount;
    }
    g_autoptr(Buffer) device_keys = buffer_from(task, keys, ITEMS * sizeof *keys);
    g_autoptr(Buffer) device_amounts = buffer_from(task, amounts, ITEMS * sizeof *amounts);
    g_autoptr(Buffer) table = buffer_new(task, CAPACITY * sizeof(PairSlot));
    g_autoptr(Buffer) tally = buffer_zeroed(task, sizeof(uint32_t));
    launch(task, "counts/pairs.clear", CAPACITY, table, (uint32_t)CAPACITY);
    launch(task, "counts/pairs.add_list", ITEMS, device_keys, device_amounts, (uint32_t)ITEMS,
           table, (uint32_t)CAPACITY, tally);
    g_autofree PairSlot *slots = buffer_download(task, table, CAPACITY * sizeof *slots);

    uint32_t right = 0;
    for (uint32_t i = 0; i < CAPACITY; i++)
        right += slots[i].key != EMPTY_KEY && slots[i].count == ITEMS / PAIRS * amount;
    return right == PAIRS && buffer_uint(task, tally, 0) == PAIRS;
}

static double x_log_x(uint64_t x)
{
    return (double)x * log((double)x);
}

/* Half of Dunning's G2, by the entropies of the table and of its margins. */
static double half_log_likelihood(uint64_t both, uint64_t left, uint64_t right, uint64_t total)
{
    return x_log_x(both) + x_log_x(left - both) + x_log_x(right - both) +
           x_log_x(total - left - right + both) - x_log_x(left) - x_log_x(total - left) -
           x_log_x(right) - x_log_x(total - right) + x_log_x(total);
}

/* A sort key holds the inverted ordered_bits of a score, which is not negative. */
static double score_in(uint64_t sort_key)
{
    union {
        uint32_t bits;
        float score;
    } upper = {.bits = (uint32_t)(~sort_key >> 32) & INT32_MAX};
    return upper.score;
}

/* Pairs on both sides of chance, near it and far from it, so that every branch is taken. */
static bool scores(Task *task)
{
    enum { WORDS = 20, PAIRS = WORDS * WORDS, TOTAL = 100000, LEAST_TOTAL = 500, MOST_COUNT = 400 };
    const double tolerance = 1e-3;
    uint64_t totals[WORDS], keys[PAIRS], amounts[PAIRS], order[PAIRS];
    uint32_t places[PAIRS];
    for (uint64_t i = 0; i < WORDS; i++)
        totals[i] = LEAST_TOTAL * (i + 1);
    for (uint32_t i = 0; i < PAIRS; i++) {
        keys[i] = PAIR_KEY(i / WORDS, i % WORDS);
        amounts[i] = 1 + mix64(i) % MOST_COUNT;
    }
    g_autoptr(Buffer) device_totals = buffer_from(task, totals, sizeof totals);
    g_autoptr(Buffer) device_keys = buffer_from(task, keys, sizeof keys);
    g_autoptr(Buffer) device_amounts = buffer_from(task, amounts, sizeof amounts);
    g_autoptr(Buffer) length = buffer_zeroed(task, sizeof(uint32_t));
    g_autoptr(Buffer) device_order = buffer_zeroed(task, sizeof order);
    g_autoptr(Buffer) device_places = buffer_zeroed(task, sizeof places);
    launch(task, "explore/collocations.rank", PAIRS, device_keys, device_amounts, (uint32_t)PAIRS,
           device_totals, device_totals, (uint64_t)TOTAL, device_totals, MEASURE_LOG_LIKELIHOOD,
           false, length, device_order, device_places);
    buffer_read(task, device_order, 0, sizeof order, order);
    buffer_read(task, device_places, 0, sizeof places, places);

    uint32_t right = 0;
    for (uint32_t i = 0; i < PAIRS && places[i] < PAIRS; i++) {
        uint32_t pair = places[i];
        double expected =
            half_log_likelihood(amounts[pair], totals[pair / WORDS], totals[pair % WORDS], TOTAL);
        right += fabs(score_in(order[i]) - expected) <= tolerance * (1 + expected);
    }
    return right == PAIRS && buffer_uint(task, length, 0) == PAIRS;
}

static const struct {
    const char *verb;
    bool (*is_right)(Task *task);
} checks[] = {{"sorts", sorts}, {"counts", counts}, {"scores pairs", scores}};

/* The file whose presence says that this build's kernels passed on this device and driver. */
static char *pass_path(const DeviceInfo *info, const char *cache)
{
    g_autofree char *identity = g_strjoin("\n", LGD_VERSION, info->name, info->platform,
                                          info->platform_version, info->driver, NULL);
    uint64_t hash = XXH3_64bits(identity, strlen(identity));
    for (const KernelSource *source = kernel_sources; source->name; source++)
        hash = XXH3_64bits_withSeed(source->text, strlen(source->text), hash);
    return g_strdup_printf("%s/passed-%016" G_GINT64_MODIFIER "x", cache, hash);
}

bool device_self_test(Device *device, const char *cache, Error *error)
{
    const DeviceInfo *info = device_info(device);
    g_autofree char *pass = pass_path(info, cache);
    if (g_file_test(pass, G_FILE_TEST_EXISTS))
        return true;

    /* A GPU compiles every file at its start anyway, and that is quicker all at once. */
    if (info->is_gpu)
        device_compile_all(device);
    Task task = {.device = device};
    for (size_t i = 0; i < G_N_ELEMENTS(checks) && task_ok(&task); i++)
        if (!checks[i].is_right(&task))
            task_fail(&task, ERROR_DEVICE, "it %s wrongly with driver %s", checks[i].verb,
                      info->driver);
    device_release_spares(device);
    if (!task_ok(&task))
        return error_set(error, ERROR_DEVICE, "it failed the self-test: %s", task.error.message);
    /* A pass that cannot be saved only means another test at the next start. */
    if (g_mkdir_with_parents(cache, 0700) == 0)
        g_file_set_contents_full(pass, info->name, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    return true;
}
