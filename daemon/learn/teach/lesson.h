/* A lesson: the annotated sentences that a model was taught. They stand in an order that depends on
 * their content alone, so the same sentences teach the same, however they came. */
#pragma once

#include "daemon/base/batch.h"
#include "daemon/learn/teach/taught.h"
#include "kernels/teach/abi.h"

enum { MOST_LESSON_WORDS = 2000000, MOST_RELATIONS = 200, MOST_RELATION_BYTES = 64 };

struct Lesson {
    uint32_t sentence_count, token_count;
    uint32_t tagged, attached, related; /* tokens with a tag; with a head; with a relation too */
    Batch *batch;                       /* the words */
    uint8_t *tags;                      /* for each token; or NO_LABEL */
    uint16_t *heads;                    /* likewise; or NO_HEAD */
    uint8_t *relations;                 /* places in relation_names, or NO_LABEL, as for a root */
    GStrv relation_names;               /* sorted; at least one */
    GPtrArray *sentences;               /* private */
};

/* What reading a lesson passed over, in sentences. */
typedef struct {
    uint32_t bare;       /* without any label */
    uint32_t too_long;   /* to parse: only their tags count */
    uint32_t many_roots; /* their roots are taken as not annotated */
    uint32_t replaced;   /* earlier ones, whose words came again */
} LessonNotes;

/* The lesson of `earlier`, which may be NULL, and the batch's sentences. `labels` has the fields
 * `upos`, `heads`, `relations` and `places` of the method `teach`. Fails with ERROR_BAD_INPUT. */
Lesson *lesson_read(Task *task, const Lesson *earlier, const Batch *batch, const Value *labels,
                    LessonNotes *notes);

/* A hash of a sentence's words, whose case does not count. */
uint64_t lesson_sentence_hash(const char *const *folded, uint32_t length);
bool lesson_has_sentence(const Lesson *lesson, uint64_t hash);

/* Whether a name can be a relation's: short, and without white space or control codes. */
bool relation_name_is_sound(const char *name);
