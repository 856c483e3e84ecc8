#include "client/command.h"

const Command graph_commands[] = {
    {0},
};
