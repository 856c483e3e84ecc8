#include "client/command.h"

const Command export_commands[] = {
    {0},
};
