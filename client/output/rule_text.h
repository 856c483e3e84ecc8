/* How rules and their origins are worded, on the terminal and in the report. */
#pragma once

#include "proto/wire/unpack.h"

/* As in "takes on its left". Rules of one kind and side get the same pointer. */
const char *rule_heading(const Value *rule);
/* What follows the heading: a frame, or a class after its relation, if any. The caller frees it. */
char *rule_object(const Value *rule);

/* Each row's `source` and `line`, as in "alice.txt:12", without the folders that all share,
 * or the start of a long name. The caller frees them. */
GStrv origins_in_short(const Value *rows);
