/* A lock that threads get in the order in which they asked, so that long work that lets go and asks
 * again goes behind whoever waited. A zeroed FairLock is ready. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    GMutex mutex;
    GCond changed;
    uint64_t next_ticket, serving;
} FairLock;

static inline void fair_lock_take(FairLock *lock)
{
    g_mutex_lock(&lock->mutex);
    for (uint64_t ticket = lock->next_ticket++; lock->serving != ticket;)
        g_cond_wait(&lock->changed, &lock->mutex);
    g_mutex_unlock(&lock->mutex);
}

static inline void fair_lock_give(FairLock *lock)
{
    g_mutex_lock(&lock->mutex);
    lock->serving++;
    g_cond_broadcast(&lock->changed);
    g_mutex_unlock(&lock->mutex);
}
