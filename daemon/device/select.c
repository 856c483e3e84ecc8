/* Finds the devices of every platform, and picks one. */
#include <CL/cl_ext.h>
#include <stdio.h>
#include <string.h>

#include "daemon/device/internal.h"

static void read_text(cl_device_id id, cl_device_info what, char *text, size_t size)
{
    char whole[1024] = "";
    clGetDeviceInfo(id, what, sizeof whole - 1, whole, NULL);
    g_strlcpy(text, g_strstrip(whole), size);
}

static uint64_t read_ulong(cl_device_id id, cl_device_info what)
{
    cl_ulong value = 0;
    clGetDeviceInfo(id, what, sizeof value, &value, NULL);
    return value;
}

static uint32_t read_uint(cl_device_id id, cl_device_info what)
{
    cl_uint value = 0;
    clGetDeviceInfo(id, what, sizeof value, &value, NULL);
    return value;
}

static bool has_extension(cl_device_id id, const char *name)
{
    size_t size = 0;
    clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS, 0, NULL, &size);
    g_autofree char *extensions = g_malloc0(size + 1);
    clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS, size, extensions, NULL);
    return strstr(extensions, name) != NULL;
}

/* The version reads "OpenCL C 1.2", and then whatever the maker likes. */
static bool has_our_language(const char *version)
{
    static const char prefix[] = "OpenCL C ";
    return g_str_has_prefix(version, prefix) &&
           g_ascii_strtod(version + strlen(prefix), NULL) >= 1.2;
}

static void find_flaw(cl_device_id id, DeviceInfo *info)
{
    /* The kernels' only extension, and the largest group and most local memory that they ask for.
     */
    static const char atomics[] = "cl_khr_int64_base_atomics";
    enum { GROUP = 256, LOCAL_KIB = 32 };
    char language[64];
    read_text(id, CL_DEVICE_OPENCL_C_VERSION, language, sizeof language);
    char *flaw = info->flaw;
    size_t size = sizeof info->flaw;

    if (!read_uint(id, CL_DEVICE_AVAILABLE))
        snprintf(flaw, size, "its driver says that it is not available");
    else if (!read_uint(id, CL_DEVICE_COMPILER_AVAILABLE))
        snprintf(flaw, size, "its driver has no compiler");
    else if (!has_our_language(language))
        snprintf(flaw, size, "it has %s, and lgd needs OpenCL C 1.2", language);
    else if (!has_extension(id, atomics))
        snprintf(flaw, size, "it lacks 64-bit atomics (%s)", atomics);
    else if (read_ulong(id, CL_DEVICE_MAX_WORK_GROUP_SIZE) < GROUP)
        snprintf(flaw, size, "it cannot run groups of %d work-items", GROUP);
    else if (info->local_memory >> 10 < LOCAL_KIB)
        snprintf(flaw, size, "it has less than %d KiB of local memory", LOCAL_KIB);
}

static DeviceInfo describe(cl_device_id id, uint32_t index)
{
    DeviceInfo info = {
        .handle = id,
        .index = index,
        .is_gpu = read_ulong(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU,
        .is_cpu = read_ulong(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU,
        .shares_host_memory = read_uint(id, CL_DEVICE_HOST_UNIFIED_MEMORY),
        .compute_units = read_uint(id, CL_DEVICE_MAX_COMPUTE_UNITS),
        .memory = read_ulong(id, CL_DEVICE_GLOBAL_MEM_SIZE),
        .max_buffer = read_ulong(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .local_memory = read_ulong(id, CL_DEVICE_LOCAL_MEM_SIZE),
    };
    cl_platform_id platform = NULL;
    clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof info.platform - 1, info.platform, NULL);
    clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof info.platform_version - 1,
                      info.platform_version, NULL);
    read_text(id, CL_DEVICE_NAME, info.name, sizeof info.name);
    read_text(id, CL_DRIVER_VERSION, info.driver, sizeof info.driver);
    /* Only NVIDIA's driver tells whether it has one. */
    info.has_watchdog = info.is_gpu;
    if (has_extension(id, "cl_nv_device_attribute_query")) {
        info.nvidia_architecture = 10 * read_uint(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                                   read_uint(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
        info.has_watchdog = read_uint(id, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV);
    }
    find_flaw(id, &info);
    return info;
}

static GArray *all_device_ids(void)
{
    GArray *ids = g_array_new(FALSE, TRUE, sizeof(cl_device_id));
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(0, NULL, &platform_count) != CL_SUCCESS || platform_count == 0)
        return ids;
    g_autofree cl_platform_id *platforms = g_new0(cl_platform_id, platform_count);
    clGetPlatformIDs(platform_count, platforms, NULL);

    for (cl_uint i = 0; i < platform_count; i++) {
        cl_uint count = 0, first = ids->len;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 0, NULL, &count) != CL_SUCCESS)
            continue;
        g_array_set_size(ids, first + count);
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, count,
                       &g_array_index(ids, cl_device_id, first), NULL);
    }
    return ids;
}

GArray *device_list(void)
{
    g_autoptr(GArray) ids = all_device_ids();
    GArray *devices = g_array_new(FALSE, FALSE, sizeof(DeviceInfo));
    for (guint i = 0; i < ids->len; i++) {
        DeviceInfo info = describe(g_array_index(ids, cl_device_id, i), i);
        g_array_append_val(devices, info);
    }
    return devices;
}

static bool matches(const char *choice, const DeviceInfo *info)
{
    if (strcmp(choice, "gpu") == 0)
        return info->is_gpu;
    if (strcmp(choice, "cpu") == 0)
        return info->is_cpu;
    return strcmp(choice, "auto") == 0 || g_ascii_strtoull(choice, NULL, 10) == info->index;
}

/* Any GPU before a CPU; a card with its own memory before one that borrows the host's. */
static uint64_t merit(const DeviceInfo *info)
{
    uint64_t tier = info->is_gpu ? 3 - info->shares_host_memory : 1;
    return tier << 56 | (uint64_t)info->compute_units << 32 | info->memory >> 20;
}

static void explain_absence(const GArray *devices, const char *choice, Error *error)
{
    static const char advice[] = "install your GPU's OpenCL driver (for AMD, ROCm's: Mesa's cannot "
                                 "run lgd), or pocl-opencl-icd to run on the CPU";
    g_autoptr(GString) flaws = g_string_new(NULL);
    bool has_other = false;
    for (guint i = 0; i < devices->len; i++) {
        const DeviceInfo *info = &g_array_index(devices, DeviceInfo, i);
        has_other |= !*info->flaw;
        if (matches(choice, info))
            g_string_append_printf(flaws, "%s (%s): %s; ", info->name, info->platform, info->flaw);
    }
    if (devices->len == 0)
        error_set(error, ERROR_DEVICE, "no OpenCL device: %s", advice);
    else
        error_set(error, ERROR_DEVICE,
                  "no usable OpenCL device matches \"%s\" among the %u found: %s%s", choice,
                  devices->len, flaws->str,
                  has_other ? "`--device auto` takes the best there is" : advice);
}

DeviceInfo *device_select(GArray *devices, const char *choice, Error *error)
{
    const char *const kinds[] = {"auto", "gpu", "cpu", NULL};
    if (!g_strv_contains(kinds, choice) &&
        !g_ascii_string_to_unsigned(choice, 10, 0, UINT32_MAX, NULL, NULL)) {
        error_set(error, ERROR_USAGE, "the device \"%s\" is not auto, gpu, cpu or an index",
                  choice);
        return NULL;
    }
    DeviceInfo *best = NULL;
    for (guint i = 0; i < devices->len; i++) {
        DeviceInfo *info = &g_array_index(devices, DeviceInfo, i);
        if (!*info->flaw && matches(choice, info) && (!best || merit(info) > merit(best)))
            best = info;
    }
    if (!best)
        explain_absence(devices, choice, error);
    return best;
}
