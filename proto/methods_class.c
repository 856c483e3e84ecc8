#include "proto/methods.h"

const Method class_methods[] = {
    {0},
};
