#include "proto/methods.h"

const Method corpus_methods[] = {
    {0},
};
