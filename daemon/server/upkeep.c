#include "daemon/server/upkeep.h"

#include <malloc.h>

#include "daemon/base/log.h"
#include "daemon/engine/background.h"
#include "daemon/methods/table.h"
#include "daemon/server/lanes.h"

enum {
    QUIET_MICROSECONDS = 2 * G_USEC_PER_SEC,
    LARGE_LOG_BYTES = 512 << 20, /* is checkpointed without waiting for quiet */
    EXPIRY_MICROSECONDS = 10 * G_USEC_PER_SEC,
    STEADY_DELAYS = 12, /* a model that is never quiet waits this many times the delay */
};

struct Upkeep {
    Server *server;
    Store *checkpointed; /* now */
    bool is_expiring, spares_uploads;
    int64_t expired_at, released_at;
};

Upkeep *upkeep_new(Server *server)
{
    Upkeep *upkeep = g_new0(Upkeep, 1);
    upkeep->server = server;
    return upkeep;
}

static bool is_quiet(const ModelQueue *queue, int64_t now, int64_t microseconds)
{
    return queue->unfinished[LANE_CHANGE] == 0 && now - queue->changed_at >= microseconds;
}

/* It follows from the stored grammar, so a restart forgets nothing. */
static bool is_due_to_learn(ModelQueue *queue, const Config *config, int64_t now)
{
    ModelStatus status = named_model_status(queue->named);
    if (background_state(&status, config->background_learning) != LEARNING_ON ||
        background_new_tokens(&status) < config->background_tokens) {
        queue->due_since = 0;
        return false;
    }
    if (queue->due_since == 0)
        queue->due_since = now;
    int64_t delay = (int64_t)config->background_delay_seconds * G_USEC_PER_SEC;
    return !queue->holds_learning && queue->unfinished[LANE_JOB] == 0 &&
           (is_quiet(queue, now, delay) || now - queue->due_since >= STEADY_DELAYS * delay);
}

/* One model learns in the background at a time: the one that has been due the longest. */
static void learn_if_due(Server *server, const ModelList *models, int64_t now)
{
    const ModelQueue *chosen = NULL;
    for (unsigned i = 0; i < models->count; i++) {
        ModelQueue *queue = lanes_queue(server->lanes, models->items[i]);
        if (queue->is_learning)
            return;
        if (is_due_to_learn(queue, server->config, now) &&
            (!chosen || queue->due_since < chosen->due_since))
            chosen = queue;
    }
    if (!chosen)
        return;
    Request *request = request_new(server);
    Call *call = request->call;
    call->frame = (Frame){.method = method_named("learn"), .model = g_strdup(chosen->named->name)};
    call->is_background = true;
    call_bind(call, handler_of(call->frame.method, NULL));
    lanes_admit(request);
}

static void checkpoint(void *data)
{
    const Upkeep *upkeep = data;
    Error error = {0};
    if (!store_checkpoint(upkeep->checkpointed, &error))
        log_line(LEVEL_WARNING, "a checkpoint failed, which loses nothing: %s", error.message);
    /* A burst of batches is over: its buffers can go back to the system. */
    malloc_trim(0);
}

static void on_checkpointed(void *data)
{
    Upkeep *upkeep = data;
    g_clear_pointer(&upkeep->checkpointed, store_unref);
}

static void checkpoint_if_due(Upkeep *upkeep, NamedModel *named, int64_t now)
{
    g_autoptr(Store) store = named_model_store(named);
    bool is_calm = is_quiet(lanes_queue(upkeep->server->lanes, named), now, QUIET_MICROSECONDS);
    if (upkeep->checkpointed || !store || store_log_bytes(store) <= (is_calm ? 0 : LARGE_LOG_BYTES))
        return;
    upkeep->checkpointed = g_steal_pointer(&store);
    pool_run(upkeep->server, checkpoint, on_checkpointed, upkeep);
}

static void expire_transfers(void *data)
{
    const Upkeep *upkeep = data;
    transfers_expire(upkeep->server->engine->transfers, upkeep->spares_uploads);
}

static void on_expired(void *upkeep)
{
    ((Upkeep *)upkeep)->is_expiring = false;
}

static void expire_if_due(Upkeep *upkeep, int64_t now)
{
    if (upkeep->is_expiring || now - upkeep->expired_at < EXPIRY_MICROSECONDS)
        return;
    upkeep->is_expiring = true;
    upkeep->expired_at = now;
    upkeep->spares_uploads = lanes_unfinished(upkeep->server->lanes, LANE_JOB) > 0;
    pool_run(upkeep->server, expire_transfers, on_expired, upkeep);
}

static void release_spares(void *engine)
{
    engine_release_spares(engine);
}

static void release_spares_at_rest(Upkeep *upkeep, int64_t now)
{
    int64_t idle_since = lanes_idle_since(upkeep->server->lanes);
    if (idle_since <= upkeep->released_at || now - idle_since < QUIET_MICROSECONDS)
        return;
    upkeep->released_at = now;
    pool_run(upkeep->server, release_spares, NULL, upkeep->server->engine);
}

void upkeep_tick(Upkeep *upkeep)
{
    int64_t now = g_get_monotonic_time();
    g_autoptr(ModelList) models = engine_models(upkeep->server->engine);
    learn_if_due(upkeep->server, models, now);
    for (unsigned i = 0; i < models->count; i++)
        checkpoint_if_due(upkeep, models->items[i], now);
    lanes_cancel_abandoned(upkeep->server->lanes);
    expire_if_due(upkeep, now);
    release_spares_at_rest(upkeep, now);
}
