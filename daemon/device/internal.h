/* What the files of this folder share. Nothing outside it includes this, or calls OpenCL. */
#pragma once

#include <CL/cl.h>
#include <stdatomic.h>

#include "daemon/device/launch.h"

enum { STAGING_PARTS = 8 };

typedef struct {
    cl_mem memory;
    char *bytes;                     /* `memory`, mapped */
    cl_event drained[STAGING_PARTS]; /* complete once the device has read that part */
    size_t part_size;
    unsigned part; /* the one being filled */
    size_t used;   /* of that part */
} Staging;

struct Device {
    DeviceInfo info;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    atomic_bool lost;
    bool is_race_checker; /* Oclgrind */
    bool poisons;         /* new buffers are filled with rubbish, to expose reads of them */

    _Atomic uint64_t budget, used;
    GQueue spare_buffers; /* freed and ready for reuse, newest first */
    uint64_t spare_bytes;
    bool (*reclaim)(void);
    GHashTable *accounts; /* account -> bytes, for those that have any */
    uint32_t last_account;
    Staging staging;

    GHashTable *programs; /* file name -> cl_program */
    GHashTable *kernels;  /* "file.kernel" -> Kernel */
    bool profiling; /* LGD_PROFILE=1: wait for each launch, and log each kernel's time at the end */
};

struct Buffer {
    Device *device;
    cl_mem memory;
    size_t size, allocated;
    unsigned references;
    uint32_t account;
};

/* The chosen device's id and description. */
bool device_select(const char *choice, cl_device_id *id, DeviceInfo *info, Error *error);

/* True for CL_SUCCESS. Otherwise fails the task, and marks the device lost. */
bool task_check(Task *task, cl_int status, const char *call);

void buffer_release_spares(Device *device, uint64_t bytes_to_keep);

bool staging_open(Device *device, Error *error);
void staging_close(Device *device);
/* Queues the upload. The caller's memory is free to use on return. */
void staging_write(Task *task, cl_mem target, size_t offset, size_t size, const void *data);

/* The compiled kernels/FILE.cl, which the device owns. */
cl_program program_get(Device *device, const char *file, Error *error);

void kernels_init(Device *device);
void kernels_release(Device *device);
