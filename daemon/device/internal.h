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
    uint64_t profiled_nanoseconds; /* of all launches made while profiling */
    uint64_t launch_nanoseconds;   /* the budget of one launch; 0 for none */
    GHashTable *tensor_verdicts;   /* a TensorPath's kernel -> whether it is best */
};

typedef struct {
    char *name;
    cl_kernel handle;
    size_t group_size;
    cl_uint argument_count;
    bool needs_whole_launch; /* its file asks how large the launch is */
    size_t groups_a_launch;  /* that fit the budget; 0 until one has been timed */
    cl_event watched;        /* a launch whose time is still to be read, or NULL */
    size_t watched_groups;
    uint64_t launches, nanoseconds; /* of those that were timed */
} Kernel;

struct Buffer {
    Device *device;
    cl_mem memory;
    size_t size, allocated;
    unsigned references;
    uint32_t account;
};

/* The best device without a flaw that matches `choice`. The error tells the others' flaws. */
DeviceInfo *device_select(GArray *devices, const char *choice, Error *error);

/* True for CL_SUCCESS. Otherwise fails the task, and marks the device lost. */
bool task_check(Task *task, cl_int status, const char *call);

void buffer_release_spares(Device *device, uint64_t bytes_to_keep);

bool staging_open(Device *device, Error *error);
void staging_close(Device *device);
/* Queues the upload. The caller's memory is free to use on return. */
void staging_write(Task *task, cl_mem target, size_t offset, size_t size, const void *data);

/* The compiled kernels/FILE.cl, which the device owns. */
cl_program program_get(Device *device, const char *file, Error *error);
/* Whether a launch of its kernels must not be cut into parts. */
bool program_needs_whole_launches(const char *file);

/* Queues so many groups of a kernel whose arguments are set. */
void kernel_enqueue(Task *task, Kernel *kernel, size_t groups);

void kernels_init(Device *device);
void kernels_release(Device *device);
