/* One annotated sentence of a lesson. It is counted by reference, and never changes. */
#pragma once

#include "daemon/learn/teach/lesson.h"

/* A sentence comes, and is stored, as columns: strings with a value for each word, separated by
 * spaces. A label that is not known is `_`. */
enum { COLUMN_WORDS, COLUMN_FOLDED, COLUMN_UPOS, COLUMN_HEADS, COLUMN_RELATIONS, COLUMN_COUNT };
extern const char *const COLUMN_KEYS[COLUMN_COUNT];

typedef struct {
    uint32_t length;
    uint64_t hash; /* lesson_sentence_hash */
    GStrv words, folded;
    uint8_t *tags;
    uint16_t *heads;
    GStrv relations; /* in lower case; `_` for a root, and for a word without a head */
} Annotated;

/* A column of labels may be NULL. Adds to the notes. Fails with ERROR_BAD_INPUT. */
Annotated *annotated_read(const char *const *columns, LessonNotes *notes, Error *error);
Annotated *annotated_ref(Annotated *sentence);
void annotated_unref(Annotated *sentence);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Annotated, annotated_unref)

bool annotated_is_bare(const Annotated *sentence);
/* The caller frees it. */
char *annotated_column(const Annotated *sentence, unsigned column);
