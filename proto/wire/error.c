#include "proto/wire/error.h"

#include <glib.h>
#include <string.h>

static const char *const code_names[] = {
    [ERROR_NONE] = "none",
    [ERROR_USAGE] = "usage",
    [ERROR_BAD_INPUT] = "bad_input",
    [ERROR_UNKNOWN_NAME] = "unknown_name",
    [ERROR_UNREACHABLE] = "unreachable",
    [ERROR_BUSY] = "busy",
    [ERROR_MEMORY] = "memory",
    [ERROR_NOT_READY] = "not_ready",
    [ERROR_CONFLICT] = "conflict",
    [ERROR_DENIED] = "denied",
    [ERROR_VERSION] = "version",
    [ERROR_CANCELLED] = "cancelled",
    [ERROR_STORE] = "store",
    [ERROR_DEVICE] = "device",
    [ERROR_INTERNAL] = "internal",
};

/* Messages quote users' bytes, and travel as msgpack strings, which must be UTF-8. */
static void store_message(Error *error, const char *text)
{
    static const char ellipsis[] = "...";
    g_autofree char *valid = g_utf8_make_valid(text, -1);

    if (g_strlcpy(error->message, valid, sizeof error->message) < sizeof error->message)
        return;
    char *cut = g_utf8_prev_char(error->message + sizeof error->message - sizeof ellipsis);
    memcpy(cut, ellipsis, sizeof ellipsis);
}

bool error_set_list(Error *error, ErrorCode code, const char *format, va_list arguments)
{
    if (error->code != ERROR_NONE)
        return false;
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    error->code = code;
    store_message(error, text);
    return false;
}

bool error_set(Error *error, ErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_set_list(error, code, format, arguments);
    va_end(arguments);
    return false;
}

bool error_prefix(Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *context = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text = g_strconcat(context, ": ", error->message, NULL);
    store_message(error, text);
    return false;
}

const char *error_code_name(ErrorCode code)
{
    return code_names[code];
}

ErrorCode error_code_named(const char *name)
{
    for (size_t code = ERROR_USAGE; code < G_N_ELEMENTS(code_names); code++)
        if (strcmp(code_names[code], name) == 0)
            return (ErrorCode)code;
    return ERROR_INTERNAL;
}
