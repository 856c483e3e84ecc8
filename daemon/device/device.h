/* Choosing and opening an OpenCL device. One thread at a time may use a device, its buffers and
 * its tasks; device_info, device_memory_used and device_is_lost are safe from any. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/wire/error.h"

typedef struct Device Device;

typedef struct {
    void *handle;   /* OpenCL's */
    uint32_t index; /* over all platforms, as --device takes it */
    char name[128], platform[128], platform_version[256], driver[128];
    char flaw[512]; /* why lgd cannot use it; empty if it can */
    bool is_gpu, is_cpu;
    bool shares_host_memory;
    bool has_watchdog; /* its driver may end a long launch, to keep a display alive */
    uint32_t compute_units;
    uint32_t nvidia_architecture; /* 90 for Hopper; 0 where there is no inline PTX */
    uint64_t memory, max_buffer, local_memory;
} DeviceInfo;

/* Every device of every platform, as DeviceInfo. */
GArray *device_list(void);

/* Opens the best of the listed devices that matches `choice` (auto, gpu, cpu or an index) and
 * passes the self-test, whose passes are kept in `cache`. One that fails gets its flaw noted in the
 * list. A budget of 0 means most of the device's memory. */
Device *device_open_tested(GArray *devices, const char *choice, uint64_t memory_budget,
                           const char *cache, Error *error);
/* The same without the self-test, for tests that say more exactly what is wrong. */
Device *device_open(const char *choice, uint64_t memory_budget, Error *error);
void device_close(Device *device);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Device, device_close)

/* The directory for the self-test's passes (g_free it). That is in the user's own cache if it can
 * be written. Otherwise it is `fallback`, where the drivers then keep compiled kernels too, unless
 * the environment names a place. Call it before any thread starts. */
char *device_prepare_cache(const char *fallback);

/* Compiles every kernel file now, in parallel, so that no request waits for the compiler. */
void device_compile_all(Device *device);

const DeviceInfo *device_info(const Device *device);
uint64_t device_memory_used(const Device *device);
uint64_t device_memory_budget(const Device *device);
void device_set_memory_budget(Device *device, uint64_t memory_budget);
/* Has launches cut into parts of about this time; 0 leaves them whole. Call it before any launch.
 */
void device_set_launch_budget(Device *device, uint64_t microseconds);
/* A buffer counts toward the account of the task that made it, until it is freed. */
uint32_t device_new_account(Device *device);
uint64_t device_account_bytes(const Device *device, uint32_t account);
/* When a buffer does not fit, `reclaim` is called until it does. It frees some buffer that can be
 * made again, or returns false. */
void device_set_reclaimer(Device *device, bool (*reclaim)(void));
/* Gives the driver the freed buffers that were kept for reuse. They never count as used. */
void device_release_spares(Device *device);

/* After a failed OpenCL call, the pools cannot be trusted: the daemon exits, and replays. */
bool device_is_lost(const Device *device);
