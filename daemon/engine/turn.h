/* The turn at the device: a lock that threads get in the order in which they asked, so that a job
 * that hands it over and asks again goes behind whoever waited. A zeroed Turn is ready. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    GMutex lock;
    GCond changed;
    uint64_t next_ticket, serving;
} Turn;

static inline void turn_take(Turn *turn)
{
    g_mutex_lock(&turn->lock);
    for (uint64_t ticket = turn->next_ticket++; turn->serving != ticket;)
        g_cond_wait(&turn->changed, &turn->lock);
    g_mutex_unlock(&turn->lock);
}

static inline void turn_give(Turn *turn)
{
    g_mutex_lock(&turn->lock);
    turn->serving++;
    g_cond_broadcast(&turn->changed);
    g_mutex_unlock(&turn->lock);
}
