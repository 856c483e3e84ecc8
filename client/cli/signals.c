/* The handler is installed when it is first needed, and stays. */
#include "client/cli/signals.h"

#include <glib.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum { MOST_UNFINISHED = 16 };

static pthread_t main_thread;
static volatile sig_atomic_t deferring, came;
static const char *volatile unfinished[MOST_UNFINISHED];

static void end_by(int number)
{
    for (int index = 0; index < MOST_UNFINISHED; index++)
        if (unfinished[index])
            unlink(unfinished[index]);
    signal(number, SIG_DFL);
    raise(number);
}

static bool is_put_off(int number)
{
    if (number == SIGINT)
        return deferring >= DEFER_CTRL_C && !came;
    bool is_stop = number == SIGTERM || number == SIGHUP;
    return deferring == DEFER_ALL || (deferring == DEFER_FIRST_STOP && is_stop && !came);
}

static void on_signal(int number)
{
    /* The main thread must take the signal itself, to leave a read that waits. */
    if (!pthread_equal(pthread_self(), main_thread))
        pthread_kill(main_thread, number);
    else if (!is_put_off(number))
        end_by(number);
    else if (number != SIGXFSZ)
        came = number;
}

static void install_handler(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ};
    main_thread = pthread_self();
    for (size_t index = 0; index < G_N_ELEMENTS(numbers); index++) {
        struct sigaction before;
        if (sigaction(numbers[index], NULL, &before) == 0 && before.sa_handler == SIG_DFL)
            sigaction(numbers[index], &(struct sigaction){.sa_handler = on_signal}, NULL);
    }
}

Deferral signals_defer(Deferral deferral)
{
    Deferral before = deferring;
    deferring = MAX(before, deferral);
    install_handler();
    return before;
}

void signals_resume(Deferral before)
{
    deferring = before;
}

bool signals_came(void)
{
    return came != 0;
}

void signals_deliver(void)
{
    if (came)
        end_by(came);
}

static void replace_unfinished(const char *old, const char *new)
{
    for (int index = 0; index < MOST_UNFINISHED; index++)
        if (unfinished[index] == old) {
            unfinished[index] = new;
            return;
        }
}

void signals_add_unfinished(const char *path)
{
    install_handler();
    replace_unfinished(NULL, path);
}

void signals_forget_unfinished(const char *path)
{
    replace_unfinished(path, NULL);
}
