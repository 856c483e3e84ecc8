#include "client/command.h"

const Command similarity_commands[] = {
    {0},
};
