#include "client/command.h"

const Command report_commands[] = {
    {0},
};
