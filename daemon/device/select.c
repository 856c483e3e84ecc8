/* Finds the devices of every platform, and picks one. */
#include <CL/cl_ext.h>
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

static DeviceInfo describe(cl_device_id id, uint32_t index)
{
    DeviceInfo info = {
        .index = index,
        .is_gpu = read_ulong(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU,
        .usable = read_uint(id, CL_DEVICE_AVAILABLE) &&
                  read_uint(id, CL_DEVICE_COMPILER_AVAILABLE) &&
                  has_extension(id, "cl_khr_int64_base_atomics"),
        .compute_units = read_uint(id, CL_DEVICE_MAX_COMPUTE_UNITS),
        .memory = read_ulong(id, CL_DEVICE_GLOBAL_MEM_SIZE),
        .max_buffer = read_ulong(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE),
        .local_memory = read_ulong(id, CL_DEVICE_LOCAL_MEM_SIZE),
    };
    cl_platform_id platform = NULL;
    clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof info.platform - 1, info.platform, NULL);
    read_text(id, CL_DEVICE_NAME, info.name, sizeof info.name);
    read_text(id, CL_DRIVER_VERSION, info.driver, sizeof info.driver);
    if (has_extension(id, "cl_nv_device_attribute_query"))
        info.nvidia_architecture = 10 * read_uint(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) +
                                   read_uint(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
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

static bool matches(const char *choice, cl_device_id id, const DeviceInfo *info)
{
    if (strcmp(choice, "gpu") == 0)
        return info->is_gpu;
    if (strcmp(choice, "cpu") == 0)
        return read_ulong(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
    return strcmp(choice, "auto") == 0 || g_ascii_strtoull(choice, NULL, 10) == info->index;
}

/* Any GPU before a CPU; a card with its own memory before one that borrows the host's. */
static uint64_t merit(cl_device_id id, const DeviceInfo *info)
{
    uint64_t tier = info->is_gpu ? 3 - read_uint(id, CL_DEVICE_HOST_UNIFIED_MEMORY) : 1;
    return tier << 56 | (uint64_t)info->compute_units << 32 | info->memory >> 20;
}

bool device_select(const char *choice, cl_device_id *id, DeviceInfo *info, Error *error)
{
    const char *const kinds[] = {"auto", "gpu", "cpu", NULL};
    if (!g_strv_contains(kinds, choice) &&
        !g_ascii_string_to_unsigned(choice, 10, 0, UINT32_MAX, NULL, NULL))
        return error_set(error, ERROR_USAGE, "the device \"%s\" is not auto, gpu, cpu or an index",
                         choice);

    g_autoptr(GArray) ids = all_device_ids();
    uint64_t best = 0;
    for (guint i = 0; i < ids->len; i++) {
        cl_device_id candidate = g_array_index(ids, cl_device_id, i);
        DeviceInfo described = describe(candidate, i);
        if (described.usable && matches(choice, candidate, &described) &&
            merit(candidate, &described) > best) {
            best = merit(candidate, &described);
            *id = candidate;
            *info = described;
        }
    }
    if (best > 0)
        return true;
    if (ids->len == 0)
        return error_set(error, ERROR_DEVICE,
                         "no OpenCL device: install your GPU's OpenCL driver, or pocl-opencl-icd "
                         "to run on the CPU");
    return error_set(error, ERROR_DEVICE,
                     "no OpenCL device with 64-bit atomics matches \"%s\" among the %u found; "
                     "`--device auto` takes the best there is",
                     choice, ids->len);
}
