/* The signal handler behind interrupt.h. */
#include "client/input/interrupt.h"

#include <glib.h>
#include <pthread.h>
#include <signal.h>

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
static struct sigaction before[G_N_ELEMENTS(signals)];
static pthread_t main_thread;
static volatile sig_atomic_t came;

/* The main thread must take the signal itself, to leave a read that waits. */
static void note_signal(int number)
{
    if (!pthread_equal(pthread_self(), main_thread)) {
        pthread_kill(main_thread, number);
        return;
    }
    came = 1;
    interrupt_release();
}

void interrupt_catch(void)
{
    main_thread = pthread_self();
    for (size_t index = 0; index < G_N_ELEMENTS(signals); index++)
        sigaction(signals[index], NULL, &before[index]);
    for (size_t index = 0; index < G_N_ELEMENTS(signals); index++)
        if (before[index].sa_handler != SIG_IGN)
            sigaction(signals[index], &(struct sigaction){.sa_handler = note_signal}, NULL);
}

void interrupt_release(void)
{
    for (size_t index = 0; index < G_N_ELEMENTS(signals); index++)
        sigaction(signals[index], &before[index], NULL);
}

bool interrupt_came(void)
{
    return came;
}
