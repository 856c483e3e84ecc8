#include "client/command.h"

const Command class_commands[] = {
    {0},
};
