/* Notes a signal, and raises it again later. */
#include "client/output/export/interruption.h"

#include <glib.h>
#include <signal.h>

static volatile sig_atomic_t pending_signal;

static void note_signal(int number)
{
    pending_signal = number;
}

void interruption_defer(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction before, noting = {.sa_handler = note_signal};
        noting.sa_flags = signals[i] == SIGINT ? SA_RESETHAND : 0;
        if (sigaction(signals[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(signals[i], &noting, NULL);
    }
    /* Past `ulimit -f` a write then fails, as on a full disk. */
    signal(SIGXFSZ, SIG_IGN);
}

bool interruption_pending(void)
{
    return pending_signal != 0;
}

void interruption_deliver(void)
{
    if (!pending_signal)
        return;
    signal(pending_signal, SIG_DFL);
    raise(pending_signal);
}
