/* lgctl's arguments, checked against the command's fields. */
#pragma once

#include "client/cli/command.h"

typedef struct {
    const Command *command; /* NULL if none was named */
    bool json, help, version;
    /* Set unless `help` or `version` is: */
    Message *globals, *options; /* with the defaults filled in */
    Message *given;             /* the command's options that the user gave */
    char **arguments;           /* the positional arguments that no field took */
} CommandLine;

/* `words` excludes the program's name. `line->json` is right even after a failure. Clear the line
 * either way. */
bool command_line_parse(CommandLine *line, char **words, Error *error);
void command_line_clear(CommandLine *line);
