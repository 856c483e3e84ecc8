#include "proto/methods.h"

const Method service_methods[] = {
    {0},
};
