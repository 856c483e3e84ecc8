/* Background learning: a `learn` job that the daemon starts by itself, and that gives way to
 * clients. Whether one is due follows from the stored grammar, so a restart forgets nothing. */
#include "daemon/server/jobs.h"

enum {
    STEADY_DELAYS = 12, /* a model that is never quiet waits this many times the delay */
    MOST_YIELDS = 3,    /* then changes wait for the job, so that it does not starve */
};

static bool is_due(Slot *slot, const Config *config, int64_t now)
{
    if (slot_view(slot).summary.unlearned_tokens < config->background_tokens) {
        slot->due_since = 0;
        return false;
    }
    if (slot->due_since == 0)
        slot->due_since = now;
    int64_t delay = (int64_t)config->background_delay_seconds * G_USEC_PER_SEC;
    bool is_quiet = slot->waiting_changes == 0 && now - slot->changed_at >= delay;
    return !slot->learning_held && (is_quiet || now - slot->due_since >= STEADY_DELAYS * delay);
}

void background_consider(Server *server)
{
    if (!server->config->background_learning || server->running[LANE_LONG] ||
        jobs_queued(server->jobs) > 0)
        return;
    int64_t now = g_get_monotonic_time();
    Slot *slot = NULL, *chosen = NULL;
    FOR_EACH_SLOT (slot, server->slots) {
        if (is_due(slot, server->config, now) && (!chosen || slot->due_since < chosen->due_since))
            chosen = slot;
    }
    const Method *learn = method_named("learn");
    if (!chosen || !learn)
        return;
    /* It has no parameters until it runs, and can read the model's. */
    Request *request = request_new(server);
    request->frame = (Frame){.method = learn, .model = g_strdup(chosen->name)};
    jobs_admit(request);
}

void background_yield(Server *server, const Request *request)
{
    const Request *running = server->running[LANE_LONG];
    if (!running || !running->job->is_background || running->job->cancelled)
        return;
    bool is_in_the_way =
        request->frame.method->kind == METHOD_JOB || request->slot == running->slot;
    if (is_in_the_way && running->slot->yields < MOST_YIELDS) {
        running->job->yielded = true;
        job_cancel(running->job);
    }
}

void background_note_end(Slot *slot, bool succeeded, bool yielded)
{
    slot->due_since = 0;
    slot->yields = yielded && !succeeded ? slot->yields + 1 : 0;
    slot->learning_held = !succeeded && !yielded;
}
