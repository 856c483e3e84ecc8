/* Tells archives, and the common files that hold no plain text, by their first bytes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The message for a file of such a type. */
#define FILE_TYPE_REFUSAL "this is %s, not text; save or convert it as plain text first"

/* "a PDF document", and so on. NULL for any other file. */
const char *file_type_by_head(const char *bytes, size_t size);

/* Whether it is a zip, tar or 7z archive. */
bool file_type_is_archive(const char *bytes, size_t size);

/* Some documents are zip files. This is the type that a member's name shows, or NULL. */
const char *file_type_by_member(const char *name);
