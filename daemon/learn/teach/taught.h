/* The two parts of a grammar that `teach` makes. Each is counted by reference, and never changes.
 *
 * A lesson is the annotated sentences. An annotator is what they taught: it holds weights and
 * hashes, and none of the lesson's words, so it can be shipped without the lesson. */
#pragma once

#include "daemon/device/task.h"
#include "proto/wire/pack.h"
#include "proto/wire/unpack.h"

typedef struct Lesson Lesson;
typedef struct Annotator Annotator;

/* These take NULL. */
Lesson *lesson_ref(Lesson *lesson);
void lesson_unref(Lesson *lesson);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lesson, lesson_unref)
Annotator *annotator_ref(Annotator *annotator);
void annotator_unref(Annotator *annotator);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Annotator, annotator_unref)
/* Whether it was taught heads, and not only tags. */
bool annotator_has_trees(const Annotator *annotator);

/* The stored forms: fields of the open map. Unpacking checks them, and fails with ERROR_STORE. */
void lesson_pack(const Lesson *lesson, Packer *packer);
Lesson *lesson_unpack(Task *task, const Value *map);
void annotator_pack(const Annotator *annotator, Packer *packer);
Annotator *annotator_unpack(Task *task, const Value *map);
