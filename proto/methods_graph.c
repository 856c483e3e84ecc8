#include "proto/methods.h"

const Method graph_methods[] = {
    {0},
};
