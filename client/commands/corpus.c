#include "client/command.h"

const Command corpus_commands[] = {
    {0},
};
