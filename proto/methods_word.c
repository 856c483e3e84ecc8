#include "proto/methods.h"

const Method word_methods[] = {
    {0},
};
