/* Safe text, warnings and the progress bar. Only the main thread may draw the bar. */
#include "client/output/terminal.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "client/lib/json.h"
#include "client/output/sheet.h"

enum { BAR_WIDTH = 24, REDRAW_MS = 100, DEFAULT_COLUMNS = 100 };

static _Atomic bool progress_shown;

static void append_safe(GString *safe, const char *text, size_t size)
{
    for (const char *at = text, *end = text + size; at < end;) {
        gunichar character = g_utf8_get_char_validated(at, end - at);
        if (character > 0x10ffff) {
            g_string_append_printf(safe, "\\x%02x", (unsigned char)*at++);
            continue;
        }
        if (is_control_character(character))
            g_string_append_printf(safe, "\\u{%x}", character);
        else
            g_string_append_unichar(safe, character);
        at = g_utf8_next_char(at);
    }
}

char *terminal_safe(const char *text)
{
    GString *safe = g_string_new(NULL);
    append_safe(safe, text, text ? strlen(text) : 0);
    return g_string_free(safe, FALSE);
}

size_t terminal_width(const char *text)
{
    g_autofree char *safe = terminal_safe(text);
    size_t width = 0;
    for (const char *at = safe; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        width += g_unichar_iszerowidth(character) ? 0 : g_unichar_iswide(character) ? 2 : 1;
    }
    return width;
}

static size_t columns_of(int descriptor)
{
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : DEFAULT_COLUMNS;
}

size_t terminal_columns(void)
{
    return isatty(STDOUT_FILENO) ? columns_of(STDOUT_FILENO) : SIZE_MAX;
}

/* The format's own line ends and tabs must pass. Formatting the part of the format before one
 * tells where it stands in the text. */
G_GNUC_PRINTF(2, 0) static void print_safely(FILE *stream, const char *format, va_list arguments)
{
    va_list copy;
    va_copy(copy, arguments);
    g_autofree char *text = g_strdup_vprintf(format, copy);
    va_end(copy);
    g_autoptr(GString) safe = g_string_new(NULL);
    size_t done = 0, length = strlen(text);

    for (const char *at = strpbrk(format, "\n\t"); at; at = strpbrk(at + 1, "\n\t")) {
        g_autofree char *head = g_strndup(format, at - format);
        va_copy(copy, arguments);
        size_t place = (size_t)vsnprintf(NULL, 0, head, copy);
        va_end(copy);
        if (place >= length)
            break;
        append_safe(safe, text + done, place - done);
        g_string_append_c(safe, *at);
        done = place + 1;
    }
    append_safe(safe, text + done, length - done);
    fputs(safe->str, stream);
}

void terminal_print(const char *format, ...)
{
    va_list arguments;
    if (progress_shown && (isatty(STDOUT_FILENO) || sheet_is_wanted()))
        terminal_progress_end();
    va_start(arguments, format);
    print_safely(sheet_is_wanted() ? stderr : stdout, format, arguments);
    va_end(arguments);
}

void terminal_warn(const char *format, ...)
{
    g_autofree char *line = g_strconcat("lgctl: ", format, "\n", NULL);
    va_list arguments;

    terminal_progress_end();
    fflush(stdout);
    va_start(arguments, format);
    print_safely(stderr, line, arguments);
    va_end(arguments);
}

void terminal_progress(const char *label, uint64_t done, uint64_t total)
{
    static int64_t drawn_at;
    int64_t now = g_get_monotonic_time();
    if (now - drawn_at < REDRAW_MS * G_TIME_SPAN_MILLISECOND || !isatty(STDERR_FILENO) ||
        g_strcmp0(g_getenv("TERM"), "dumb") == 0)
        return;

    g_autoptr(GString) line = g_string_new(NULL);
    if (total > 0) {
        double share = MIN(1.0, (double)done / (double)total);
        for (int cell = 0; cell < BAR_WIDTH; cell++)
            g_string_append(line, cell < (int)(share * BAR_WIDTH) ? "█" : "░");
        g_string_append_printf(line, " %3d%% ", (int)(100 * share));
    }
    append_safe(line, label, label ? strlen(label) : 0);
    if (total == 0 && done > 0)
        g_string_append_printf(line, " %" PRIu64, done);
    /* A line that wrapped could not be erased. */
    while (line->len > 0 && terminal_width(line->str) >= columns_of(STDERR_FILENO))
        g_string_truncate(line, g_utf8_prev_char(line->str + line->len) - line->str);
    fprintf(stderr, "\r%s\033[K", line->str);
    drawn_at = now;
    progress_shown = true;
}

void terminal_progress_end(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}
