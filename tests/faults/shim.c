/* A library for LD_PRELOAD that makes chosen calls of the daemon fail. The test says which, through
 * the file $LGD_FAULT_PLAN, which both have mapped. tests/system/faults.py is the other end. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

typedef enum {
    FAULT_NONE,
    FAULT_ALLOCATE,
    FAULT_DEVICE,
    FAULT_WRITE,
    FAULT_SYNC,
    FAULT_DIE,
    FAULT_STALL_DEVICE,
    FAULT_STALL_SYNC
} Fault;

/* Of the calls that the fault is about, `spared` succeed and all later ones fail. */
static struct {
    _Atomic int32_t spared, calls, fault;
} * plan;

__attribute__((constructor)) static void map_plan(void)
{
    const char *path = getenv("LGD_FAULT_PLAN");
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (plan == MAP_FAILED)
        abort();
    close(file);
    /* The driver's compiler runs programs of its own, which are not under test. */
    unsetenv("LD_PRELOAD");
}

static bool strikes(Fault fault)
{
    return plan && plan->fault == (int32_t)fault && plan->calls++ >= plan->spared;
}

static void stall_at(Fault fault)
{
    for (bool stalls = strikes(fault); stalls; stalls = plan->fault == (int32_t)fault)
        usleep(1000);
}

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                      cl_int *status)
{
    if (!strikes(FAULT_ALLOCATE))
        return REAL(clCreateBuffer)(context, flags, size, host, status);
    if (status)
        *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return NULL;
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    if (strikes(FAULT_DEVICE))
        return CL_OUT_OF_RESOURCES;
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local,
                                        wait_count, waits, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size, void *host, cl_uint wait_count, const cl_event *waits,
                           cl_event *event)
{
    if (strikes(FAULT_DEVICE))
        return CL_OUT_OF_RESOURCES;
    return REAL(clEnqueueReadBuffer)(queue, buffer, blocks, offset, size, host, wait_count, waits,
                                     event);
}

cl_int clFinish(cl_command_queue queue)
{
    stall_at(FAULT_STALL_DEVICE);
    cl_int status = REAL(clFinish)(queue);
    return strikes(FAULT_DEVICE) ? CL_OUT_OF_RESOURCES : status;
}

/* SQLite writes through this. The dying process gets half its bytes out. */
ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t offset)
{
    if (strikes(FAULT_DIE) && REAL(pwrite64)(file, bytes, size / 2, offset) >= 0)
        raise(SIGKILL);
    if (!strikes(FAULT_WRITE))
        return REAL(pwrite64)(file, bytes, size, offset);
    errno = ENOSPC;
    return -1;
}

int fdatasync(int file)
{
    stall_at(FAULT_STALL_SYNC);
    if (strikes(FAULT_DIE))
        raise(SIGKILL);
    if (!strikes(FAULT_SYNC))
        return REAL(fdatasync)(file);
    errno = EIO;
    return -1;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
