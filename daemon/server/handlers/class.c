#include "daemon/server/call.h"

const Handler class_handlers[] = {
    {0},
};
