/* The files in kernels/, embedded by kernels/embed.sh. A NULL name ends the list. */
#pragma once

typedef struct {
    const char *name;
    const char *text;
} KernelSource;

extern const KernelSource kernel_sources[];
