#include "daemon/server/call.h"

const Handler graph_handlers[] = {
    {0},
};
