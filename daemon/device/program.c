/* Compiles the embedded kernel files. The drivers cache the results between runs. */
#include <string.h>

#include "daemon/device/internal.h"
#include "daemon/device/sources.h"

/* OpenCL leaves the global offset out of get_group_id, so a part of a launch would count from 0. */
static const char group_id_in_parts[] =
    "#define get_group_id(axis) "
    "(get_group_id(axis) + get_global_offset(axis) / get_local_size(axis))\n";

static const KernelSource *source_named(const char *name)
{
    for (const KernelSource *source = kernel_sources; source->name; source++)
        if (strcmp(source->name, name) == 0)
            return source;
    return NULL;
}

/* Pastes each included file in, once: the driver's compiler cannot see the embedded files. */
static void expand(GString *text, const KernelSource *source, GHashTable *included)
{
    static const char directive[] = "#include \"";
    if (!g_hash_table_add(included, (char *)source->name))
        return;
    g_auto(GStrv) lines = g_strsplit(source->text, "\n", -1);
    g_string_append_printf(text, "#line 1 \"%s\"\n", source->name);

    for (int i = 0; lines[i]; i++) {
        const KernelSource *header = NULL;
        if (g_str_has_prefix(lines[i], directive)) {
            const char *start = lines[i] + strlen(directive);
            g_autofree char *name = g_strndup(start, strcspn(start, "\""));
            header = source_named(name);
        }
        if (header) {
            expand(text, header, included);
            g_string_append_printf(text, "#line %d \"%s\"", i + 2, source->name);
        } else if (strcmp(lines[i], "#pragma once") != 0) {
            g_string_append(text, lines[i]);
        }
        g_string_append_c(text, '\n');
    }
}

static GString *expanded(const KernelSource *source)
{
    GString *text = g_string_new(NULL);
    g_autoptr(GHashTable) included = g_hash_table_new(g_str_hash, g_str_equal);
    expand(text, source, included);
    return text;
}

bool program_needs_whole_launches(const char *file)
{
    g_autofree char *name = g_strconcat("kernels/", file, ".cl", NULL);
    g_autoptr(GString) text = expanded(source_named(name));
    return strstr(text->str, "get_num_groups") || strstr(text->str, "get_global_size");
}

static void report_build_failure(const Device *device, cl_program program, const char *name,
                                 cl_int status, Error *error)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    g_autofree char *log = g_malloc0(size + 1);
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    error_set(error, ERROR_DEVICE, "%s does not compile on %s (OpenCL error %d): %s", name,
              device->info.name, status, log);
}

static cl_program compile(const Device *device, const KernelSource *source, Error *error)
{
    g_autoptr(GString) text = expanded(source);
    if (device->launch_nanoseconds > 0)
        g_string_prepend(text, group_id_in_parts);

    cl_int status = CL_SUCCESS;
    cl_program program =
        clCreateProgramWithSource(device->context, 1, (const char **)&text->str, NULL, &status);
    if (status != CL_SUCCESS) {
        error_set(error, ERROR_DEVICE, "cannot load %s: OpenCL error %d", source->name, status);
        return NULL;
    }
    const char *options =
        device->is_race_checker ? "-cl-std=CL1.2 -w -DRACE_CHECKER" : "-cl-std=CL1.2 -w";
    status = clBuildProgram(program, 1, &device->id, options, NULL, NULL);
    if (status == CL_SUCCESS)
        return program;
    report_build_failure(device, program, source->name, status, error);
    clReleaseProgram(program);
    return NULL;
}

cl_program program_get(Device *device, const char *file, Error *error)
{
    g_autofree char *name = g_strconcat("kernels/", file, ".cl", NULL);
    const KernelSource *source = source_named(name);
    if (!source) {
        error_set(error, ERROR_INTERNAL, "there is no kernel file %s", name);
        return NULL;
    }
    cl_program program = g_hash_table_lookup(device->programs, name);
    if (!program && (program = compile(device, source, error)))
        g_hash_table_insert(device->programs, (char *)source->name, program);
    return program;
}

typedef struct {
    const KernelSource *source;
    cl_program program;
} Compilation;

/* A failure is reported when the file is first needed, by compiling it again. */
static void compile_in_pool(void *item, void *device)
{
    Compilation *compilation = item;
    Error ignored = {0};
    compilation->program = compile(device, compilation->source, &ignored);
}

void device_compile_all(Device *device)
{
    g_autoptr(GPtrArray) compilations = g_ptr_array_new_with_free_func(g_free);
    GThreadPool *pool =
        g_thread_pool_new(compile_in_pool, device, (int)g_get_num_processors(), FALSE, NULL);

    for (const KernelSource *source = kernel_sources; source->name; source++) {
        bool is_foreign =
            g_str_has_suffix(source->name, "_ptx.cl") && !device->info.nvidia_architecture;
        if (!g_str_has_suffix(source->name, ".cl") || is_foreign ||
            g_hash_table_contains(device->programs, source->name))
            continue;
        Compilation *compilation = g_new0(Compilation, 1);
        compilation->source = source;
        g_ptr_array_add(compilations, compilation);
        g_thread_pool_push(pool, compilation, NULL);
    }
    g_thread_pool_free(pool, FALSE, TRUE);

    for (guint i = 0; i < compilations->len; i++) {
        const Compilation *done = compilations->pdata[i];
        if (done->program)
            g_hash_table_insert(device->programs, (char *)done->source->name, done->program);
    }
}
