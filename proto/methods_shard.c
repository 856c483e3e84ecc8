#include "proto/methods.h"

const Method shard_methods[] = {
    {0},
};
