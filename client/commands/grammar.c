#include "client/command.h"

const Command grammar_commands[] = {
    {0},
};
