#include "daemon/server/call.h"

const Handler shard_handlers[] = {
    {0},
};
