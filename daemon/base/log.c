#include "daemon/base/log.h"

#include <glib.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static atomic_int threshold = LEVEL_INFO;

void log_set_level(LogLevel level)
{
    threshold = level;
}

/* A shell under systemd inherits the variable, and may send our output elsewhere. */
static bool writes_to_journal(void)
{
    struct stat status;
    if (fstat(STDERR_FILENO, &status) != 0)
        return false;
    g_autofree char *stream =
        g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    return g_strcmp0(g_getenv("JOURNAL_STREAM"), stream) == 0;
}

void log_line(LogLevel level, const char *format, ...)
{
    if ((int)level > threshold)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    /* Messages quote clients' words, which must not forge a line or reach a terminal as codes. */
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) line = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        g_string_append_unichar(line, g_unichar_iscntrl(character) ? ' ' : character);
    }
    const char *label = level == LEVEL_ERROR     ? "error: "
                        : level == LEVEL_WARNING ? "warning: "
                                                 : "";
    if (writes_to_journal())
        fprintf(stderr, "<%d>%s\n", level, line->str);
    else
        fprintf(stderr, "lgd: %s%s\n", label, line->str);
}
