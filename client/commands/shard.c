#include "client/command.h"

const Command shard_commands[] = {
    {0},
};
