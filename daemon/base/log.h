/* Log lines on standard error, from any thread. Under journald they carry their priority. */
#pragma once

typedef enum { LEVEL_ERROR = 3, LEVEL_WARNING = 4, LEVEL_INFO = 6, LEVEL_DEBUG = 7 } LogLevel;

void log_set_level(LogLevel level);
void log_line(LogLevel level, const char *format, ...) __attribute__((format(printf, 2, 3)));
