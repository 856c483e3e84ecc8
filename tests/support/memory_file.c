/* One memfd for the whole process. */
#include "tests/support/memory_file.h"

#include <glib.h>
#include <sys/mman.h>
#include <unistd.h>

const char *memory_file(const void *bytes, size_t size)
{
    static int descriptor = -1;
    static char path[32];
    if (descriptor < 0)
        descriptor = memfd_create("input", MFD_CLOEXEC);
    if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, bytes, size, 0) != (ssize_t)size)
        g_error("cannot write a file in memory");
    g_snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return path;
}
