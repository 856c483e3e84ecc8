/* The parts of bench-device. Each adds its figures to one JSON object, which bench.py reads. */
#pragma once

#include <cJSON.h>

#include "daemon/learn/model.h"

/* Calls `run`, which returns the time that it took. A first call, which compiles and allocates, is
 * not counted. */
double median_seconds(double (*run)(void *context), void *context, int runs);

/* Waits for the device first. `start` is from g_get_monotonic_time. */
double seconds_since(Task *task, gint64 start);

void bench_ceilings(Task *task, cJSON *report);
void bench_counting(Task *task, const Counts *counts, cJSON *report);
void bench_network(Task *task, const Counts *counts, cJSON *report);
void bench_parsers(Task *task, const Model *model, cJSON *report);
/* With a directory, the vectors are written there for torch_baselines.py. */
void bench_matrices(Task *task, Model *model, const char *directory, cJSON *report);
