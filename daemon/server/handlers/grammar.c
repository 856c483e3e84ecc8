#include "daemon/server/call.h"

const Handler grammar_handlers[] = {
    {0},
};
