/* Choosing between a kernel for NVIDIA's tensor units and its portable twin. A card's architecture
 * does not tell which is faster: newer ones accept instructions that they only emulate. */
#pragma once

#include "daemon/device/launch.h"

typedef struct {
    const char *kernel; /* as `launch` takes it, in a file that ends in _ptx.cl */
    unsigned variant;   /* for the functions below, where several paths share them */
    /* Whether it gives the portable kernel's results on a sample. */
    bool (*agrees)(Task *task, unsigned variant);
    /* Queues the same typical work either way: enough to fill the card for a moment. NULL if the
     * two round differently, since a result must depend neither on a timing nor on free memory. */
    void (*trial)(Task *task, unsigned variant, bool by_tensor_units);
} TensorPath;

/* Whether the kernel compiles, agrees with its twin and wins its trial, if it has one. The first
 * call for a device finds out and logs it, and later ones remember. */
bool tensor_path_is_best(Task *task, const TensorPath *path);
