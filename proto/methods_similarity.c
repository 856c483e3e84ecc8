#include "proto/methods.h"

const Method similarity_methods[] = {
    {0},
};
