#include "proto/methods.h"

const Method grammar_methods[] = {
    {0},
};
