#include "daemon/server/call.h"

const Handler similarity_handlers[] = {
    {0},
};
