/* lgctl's one signal handler. A signal that would end lgctl first removes its unfinished files, or
 * else is put off, so that a command can tidy up and say how far it got. A signal that lgctl was
 * started to ignore stays ignored. Main thread only. */
#pragma once

#include <stdbool.h>

/* Each puts off what those before it do. A second Ctrl-C is never put off. */
typedef enum {
    DEFER_NOTHING,
    DEFER_CTRL_C,
    DEFER_FIRST_STOP, /* the first SIGINT, SIGTERM or SIGHUP */
    DEFER_ALL,        /* further ones, and SIGPIPE; past `ulimit -f`, a write fails */
} Deferral;

/* Puts off at least that much. Returns what to give signals_resume afterwards. A signal that is put
 * off makes a waiting read fail with EINTR. */
Deferral signals_defer(Deferral deferral);
void signals_resume(Deferral before);

/* Whether a signal has been put off. */
bool signals_came(void);
/* Ends the process by that signal, if there was one. */
void signals_deliver(void);

/* Has the file removed if a signal ends lgctl. The path must live until it is forgotten. */
void signals_add_unfinished(const char *path);
void signals_forget_unfinished(const char *path);
