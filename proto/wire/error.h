/* The error codes that both ends agree on, and the struct that carries one with its message. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>

typedef enum {
    ERROR_NONE,
    ERROR_USAGE,        /* a malformed request, or a wrong flag, type or range */
    ERROR_BAD_INPUT,    /* text or a file that cannot be taken */
    ERROR_UNKNOWN_NAME, /* no such word, class, model, job or method */
    ERROR_UNREACHABLE,  /* no daemon answers */
    ERROR_BUSY,         /* a queue is full: try again */
    ERROR_MEMORY,       /* the memory budget is full */
    ERROR_NOT_READY,    /* the model lacks what the request needs: text, classes, a proposal */
    ERROR_CONFLICT,     /* a reused request id, a shard merged twice, other settings */
    ERROR_DENIED,       /* a change through a read-only listener */
    ERROR_VERSION,      /* a protocol or stored format that this release does not know */
    ERROR_CANCELLED,
    ERROR_STORE,  /* a disk or the store failed */
    ERROR_DEVICE, /* OpenCL failed */
    ERROR_INTERNAL,
} ErrorCode;

/* Starts as {0} and needs no freeing. The message is always valid UTF-8. */
typedef struct {
    ErrorCode code;
    char message[1024];
} Error;

/* Records the error unless one is there already: the first cause is the one worth reporting.
 * Returns false, for `return error_set(...)`. */
bool error_set(Error *error, ErrorCode code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
bool error_set_list(Error *error, ErrorCode code, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

/* Puts "context: " before the message. Returns false. */
bool error_prefix(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A code's name on the wire, and back. An unknown name reads as ERROR_INTERNAL. */
const char *error_code_name(ErrorCode code);
ErrorCode error_code_named(const char *name);
