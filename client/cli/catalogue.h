/* The commands and their flags, as the command and method tables give them. */
#pragma once

#include "client/cli/command.h"

/* The flags that every command takes, before or after its name. */
extern const Field global_flags[];

/* Every command in turn, then NULL. `topic`, unless NULL, receives its heading in the help. */
const Command *command_at(size_t index, const char **topic);
/* Fails with ERROR_USAGE, and a suggestion if a name is close. */
const Command *command_named(const char *name, Error *error);
const char *command_summary(const Command *command);

/* The command's own flags and its method's visible fields, positional ones too. g_free it. */
Field *command_fields(const Command *command);
bool command_is_positional(const Command *command, const Field *field);

/* "--distance-weight" for distance_weight. g_free it. */
char *flag_spelling(const Field *field);

/* Finds the name closest to a misspelt one. Starts as {.typed = ...}. */
typedef struct {
    const char *typed;
    const char *closest; /* NULL while none is close */
    size_t distance;
} Suggestion;
void suggestion_offer(Suggestion *suggestion, const char *name);
