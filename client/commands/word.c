#include "client/command.h"

const Command word_commands[] = {
    {0},
};
