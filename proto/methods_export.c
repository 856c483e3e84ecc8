#include "proto/methods.h"

const Method export_methods[] = {
    {0},
};
