/* Choosing and opening an OpenCL device. One thread at a time may use a device, its buffers and
 * its tasks; device_info, device_memory_used and device_is_lost are safe from any. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/wire/error.h"

typedef struct Device Device;

typedef struct {
    uint32_t index; /* over all platforms, as --device takes it */
    char name[128], platform[128], driver[128];
    bool is_gpu;
    bool usable; /* it has a compiler and 64-bit atomics */
    uint32_t compute_units;
    uint32_t nvidia_architecture; /* 90 for Hopper; 0 where there is no inline PTX */
    uint64_t memory, max_buffer, local_memory;
} DeviceInfo;

/* Every device of every platform, as DeviceInfo. */
GArray *device_list(void);

/* `choice` is auto, gpu, cpu or an index. A budget of 0 means most of the device's memory. */
Device *device_open(const char *choice, uint64_t memory_budget, Error *error);
void device_close(Device *device);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Device, device_close)

/* Has the drivers keep compiled kernels under `directory`, unless the environment names a place or
 * the user's own cache can be written. Call it before any thread starts. */
void device_fallback_cache(const char *directory);

/* Compiles every kernel file now, in parallel, so that no request waits for the compiler. */
void device_compile_all(Device *device);

const DeviceInfo *device_info(const Device *device);
uint64_t device_memory_used(const Device *device);
uint64_t device_memory_budget(const Device *device);
void device_set_memory_budget(Device *device, uint64_t memory_budget);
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
