/* What this machine shows of its GPUs and OpenCL drivers, without calling OpenCL. */
#pragma once

#include <glib.h>

typedef struct {
    const char *maker;  /* "NVIDIA" */
    const char *advice; /* how to get its OpenCL driver */
} GpuMaker;

typedef struct {
    char *directory;     /* where the ICD loader looks */
    GPtrArray *loadable; /* the libraries that it names, and that load */
    GPtrArray *broken;   /* why each of the others does not */
    const GpuMaker *gpu; /* of a graphics card on the PCI bus; NULL for none */
    char *closed_node;   /* a GPU's device file that this user may not open; NULL for none */
} Drivers;

Drivers *drivers_find(void);
void drivers_free(Drivers *drivers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Drivers, drivers_free)
