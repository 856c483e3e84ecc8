/* Reads the ICD loader's directory, the PCI bus and the GPUs' device files. */
#include "client/commands/drivers.h"

#include <dlfcn.h>
#include <glob.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

/* A machine with two makers' cards most likely computes on the one listed first. */
static const struct {
    const char *pci_vendor;
    GpuMaker maker;
} makers[] = {
    {"0x10de",
     {"NVIDIA", "install NVIDIA's driver with its OpenCL library (nvidia-opencl-icd on "
                "Debian); in a container, pass the GPU in"}},
    {"0x1002", {"AMD", "install ROCm's OpenCL runtime; Mesa's drivers cannot run lgd"}},
    {"0x8086", {"Intel", "install intel-opencl-icd"}},
};

static char *read_first_line(const char *directory, const char *name)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    char *text = NULL;
    if (!g_file_get_contents(path, &text, NULL, NULL))
        return g_strdup("");
    text[strcspn(text, "\r\n")] = '\0';
    return g_strstrip(text);
}

static void find_libraries(Drivers *drivers)
{
    g_autoptr(GDir) listing = g_dir_open(drivers->directory, 0, NULL);

    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        if (!g_str_has_suffix(name, ".icd"))
            continue;
        g_autofree char *library = read_first_line(drivers->directory, name);
        /* Drivers do not expect to be unloaded, so the handle stays. */
        if (*library && dlopen(library, RTLD_LAZY | RTLD_LOCAL))
            g_ptr_array_add(drivers->loadable, g_utf8_make_valid(library, -1));
        else
            g_ptr_array_add(drivers->broken,
                            g_strdup_printf("%s: %s", name, *library ? dlerror() : "it is empty"));
    }
}

static const GpuMaker *find_card(void)
{
    static const char bus[] = "/sys/bus/pci/devices";
    g_autoptr(GDir) listing = g_dir_open(bus, 0, NULL);
    size_t best = G_N_ELEMENTS(makers);

    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *directory = g_build_filename(bus, name, NULL);
        g_autofree char *class = read_first_line(directory, "class");
        g_autofree char *vendor = read_first_line(directory, "vendor");
        for (size_t i = 0; g_str_has_prefix(class, "0x03") && i < best; i++)
            if (strcmp(vendor, makers[i].pci_vendor) == 0)
                best = i;
    }
    return best < G_N_ELEMENTS(makers) ? &makers[best].maker : NULL;
}

static char *find_closed_node(void)
{
    glob_t nodes = {0};
    char *closed = NULL;

    glob("/dev/{nvidiactl,nvidia[0-9]*,kfd,dri/renderD*}", GLOB_BRACE, NULL, &nodes);
    for (size_t i = 0; !closed && i < nodes.gl_pathc; i++)
        if (access(nodes.gl_pathv[i], R_OK | W_OK) != 0)
            closed = g_strdup(nodes.gl_pathv[i]);
    globfree(&nodes);
    return closed;
}

Drivers *drivers_find(void)
{
    const char *chosen = g_getenv("OCL_ICD_VENDORS");
    bool is_directory = chosen && g_file_test(chosen, G_FILE_TEST_IS_DIR);
    Drivers *drivers = g_new(Drivers, 1);

    *drivers = (Drivers){.directory = g_strdup(is_directory ? chosen : "/etc/OpenCL/vendors"),
                         .loadable = g_ptr_array_new_with_free_func(g_free),
                         .broken = g_ptr_array_new_with_free_func(g_free),
                         .gpu = find_card(),
                         .closed_node = find_closed_node()};
    find_libraries(drivers);
    return drivers;
}

void drivers_free(Drivers *drivers)
{
    g_free(drivers->directory);
    g_ptr_array_unref(drivers->loadable);
    g_ptr_array_unref(drivers->broken);
    g_free(drivers->closed_node);
    g_free(drivers);
}
