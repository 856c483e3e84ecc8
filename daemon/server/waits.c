#include "daemon/server/waits.h"

struct Waits {
    GQueue requests;
    uv_timer_t timer; /* for the earliest timeout */
};

Waits *waits_new(uv_loop_t *loop)
{
    Waits *waits = g_new0(Waits, 1);
    uv_timer_init(loop, &waits->timer);
    waits->timer.data = waits;
    return waits;
}

void waits_close(Waits *waits)
{
    g_queue_clear_full(&waits->requests, (GDestroyNotify)request_free);
    uv_close((uv_handle_t *)&waits->timer, NULL);
}

static int64_t deadline_of(const Request *request)
{
    return request->arrived_at + 1000 * field_int(request->call->params, "timeout_ms");
}

static bool answer_if_due(Request *request, int64_t now)
{
    request->call->is_overdue = now >= deadline_of(request);
    call_run(request->call);
    if (request->call->is_postponed)
        return false;
    request_finish(request);
    return true;
}

static void on_timeout(uv_timer_t *timer)
{
    waits_answer(timer->data);
}

void waits_answer(Waits *waits)
{
    int64_t now = g_get_monotonic_time(), earliest = INT64_MAX;
    for (GList *item = waits->requests.head, *next = NULL; item; item = next) {
        next = item->next;
        if (answer_if_due(item->data, now))
            g_queue_delete_link(&waits->requests, item);
        else if (deadline_of(item->data) > now)
            earliest = MIN(earliest, deadline_of(item->data));
    }
    if (earliest < INT64_MAX)
        uv_timer_start(&waits->timer, on_timeout, (earliest - now) / 1000 + 1, 0);
}

void waits_serve(Request *request)
{
    Waits *waits = request->server->waits;
    if (answer_if_due(request, g_get_monotonic_time()) ||
        request_refuse_if_busy(request, waits->requests.length, "clients"))
        return;
    g_queue_push_tail(&waits->requests, request);
    waits_answer(waits);
}
