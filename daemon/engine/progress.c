#include "daemon/engine/progress.h"

#include <string.h>

#include "proto/wire/frame.h"

typedef struct {
    const char *stage;
    double seconds;
} StageTime;

Progress *progress_new(void)
{
    Progress *progress = g_new0(Progress, 1);
    g_mutex_init(&progress->lock);
    progress->events = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    progress->stage_times = g_array_new(FALSE, FALSE, sizeof(StageTime));
    return progress;
}

void progress_free(Progress *progress)
{
    g_mutex_clear(&progress->lock);
    g_ptr_array_unref(progress->events);
    g_array_unref(progress->stage_times);
    g_free(progress);
}

void progress_resume(Progress *progress)
{
    progress->charged_at = g_get_monotonic_time();
    if (progress->began_at == 0)
        progress->began_at = progress->charged_at;
}

void progress_charge(Progress *progress, const char *stage)
{
    if (!stage)
        stage = progress->stage ? progress->stage : "prepare";
    GArray *times = progress->stage_times;
    guint index = 0;
    while (index < times->len && strcmp(g_array_index(times, StageTime, index).stage, stage) != 0)
        index++;
    if (index == times->len)
        g_array_append_vals(times, &(StageTime){.stage = stage}, 1);
    int64_t now = g_get_monotonic_time();
    g_array_index(times, StageTime, index).seconds +=
        (double)(now - progress->charged_at) / G_USEC_PER_SEC;
    progress->charged_at = now;
}

void progress_step(Progress *progress, const char *stage, uint64_t done, uint64_t total)
{
    /* A step with nothing done yet opens its stage, and so closes the one before. */
    progress_charge(progress, done == 0 ? NULL : stage);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress->lock);
    progress->stage = stage;
    progress->done = done;
    progress->total = total;
}

void progress_add_event(Progress *progress, GBytes *event)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&progress->lock);
    g_ptr_array_add(progress->events, g_bytes_ref(event));
}

GBytes *progress_add_timings(Progress *progress, GBytes *result)
{
    progress_charge(progress, NULL);
    g_autoptr(Packer) packer = packer_new();
    pack_double(packer, "seconds",
                (double)(progress->charged_at - progress->began_at) / G_USEC_PER_SEC);
    pack_map(packer, "stages");
    for (guint i = 0; i < progress->stage_times->len; i++) {
        const StageTime *time = &g_array_index(progress->stage_times, StageTime, i);
        pack_double(packer, time->stage, time->seconds);
    }
    g_autoptr(GBytes) timings = packer_finish(packer);
    return frame_extend(result, timings);
}
