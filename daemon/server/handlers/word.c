#include "daemon/server/call.h"

const Handler word_handlers[] = {
    {0},
};
