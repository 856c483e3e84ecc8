#include "daemon/server/call.h"

const Handler export_handlers[] = {
    {0},
};
