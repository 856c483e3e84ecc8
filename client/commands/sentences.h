/* The commands that print running text with what the model makes of it. */
#pragma once

#include "client/input/corpus_input.h"

/* clang-format off */
#define SENTENCE_FLAGS \
    INPUT_FLAGS, \
    {.name = "text", .type = FIELD_BYTES, .summary = "the text itself, in place of files"}
/* clang-format on */

/* Each reads the files, or standard input, and prints as the option `format` says. */
bool run_parse(Invocation *invocation);
bool run_tag(Invocation *invocation);
bool run_score(Invocation *invocation);
