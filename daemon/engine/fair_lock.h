/* A lock that threads get in the order in which they asked, so that long work that lets go and asks
 * again goes behind whoever waited. Those who ask to share it, one after another, hold it together.
 * A zeroed FairLock is ready. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    GMutex mutex;
    GCond changed;
    uint64_t next_ticket, serving;
    unsigned sharers;
} FairLock;

static inline void fair_lock_take_as(FairLock *lock, bool shares)
{
    g_mutex_lock(&lock->mutex);
    uint64_t ticket = lock->next_ticket++;
    while (lock->serving != ticket || (!shares && lock->sharers > 0))
        g_cond_wait(&lock->changed, &lock->mutex);
    if (shares) {
        lock->sharers++;
        lock->serving++;
        g_cond_broadcast(&lock->changed);
    }
    g_mutex_unlock(&lock->mutex);
}

static inline void fair_lock_take(FairLock *lock)
{
    fair_lock_take_as(lock, false);
}

static inline void fair_lock_give(FairLock *lock)
{
    g_mutex_lock(&lock->mutex);
    if (lock->sharers > 0)
        lock->sharers--;
    else
        lock->serving++;
    if (lock->sharers == 0)
        g_cond_broadcast(&lock->changed);
    g_mutex_unlock(&lock->mutex);
}
