#include "daemon/server/call.h"

const Handler corpus_handlers[] = {
    {0},
};
