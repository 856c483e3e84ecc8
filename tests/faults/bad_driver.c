/* A library for LD_PRELOAD that gives OpenCL devices the flaw named by $LGD_DRIVER_FLAW: those
 * whose names match the regular expression $LGD_FLAWED_DEVICE, or else all. See test_devices.py. */
#include <CL/cl.h>
#include <dlfcn.h>
#include <regex.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REAL(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

/* The driver's compiler runs programs of its own, which are not under test. */
__attribute__((constructor)) static void spare_children(void)
{
    unsetenv("LD_PRELOAD");
}

static bool has_flaw(cl_device_id device, const char *flaw)
{
    const char *wanted = getenv("LGD_DRIVER_FLAW"), *pattern = getenv("LGD_FLAWED_DEVICE");
    char name[256] = "";
    regex_t names;
    if (!wanted || strcmp(wanted, flaw) != 0 ||
        regcomp(&names, pattern ? pattern : ".", REG_EXTENDED) != 0)
        return false;
    REAL(clGetDeviceInfo)(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    bool matches = regexec(&names, name, 0, NULL, 0) == 0;
    regfree(&names);
    return matches;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info what, size_t room, void *value,
                       size_t *size)
{
    cl_int status = REAL(clGetDeviceInfo)(device, what, room, value, size);
    if (value && what == CL_DEVICE_OPENCL_C_VERSION && has_flaw(device, "language"))
        snprintf(value, room, "OpenCL C 1.1 ");
    if (value && what == CL_DEVICE_EXTENSIONS && has_flaw(device, "atomics"))
        snprintf(value, room, "cl_khr_icd");
    if (value && what == CL_DRIVER_VERSION && has_flaw(device, "compiler"))
        snprintf(value, room, "0");
    return status;
}

/* The flawed compiler takes log1p for log10. */
cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *status)
{
    cl_device_id device = NULL;
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, NULL);
    char *text = strdup(texts[0]), *call = text ? strstr(text, "log1p(") : NULL;
    if (call && has_flaw(device, "compiler"))
        call[strlen("log1")] = '0';
    cl_program program =
        REAL(clCreateProgramWithSource)(context, count, (const char **)&text, lengths, status);
    free(text);
    return program;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
