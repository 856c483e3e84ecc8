#include "client/command.h"

const Command service_commands[] = {
    {0},
};
