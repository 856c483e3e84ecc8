/* The inside of an annotator, for the files of this folder. */
#pragma once

#include "daemon/learn/teach/tags.h"
#include "daemon/learn/teach/taught.h"

struct Annotator {
    ClassCuts cuts; /* of the classes that it was trained on */
    TagModel tags;
    Weights heads, relations; /* without a table if no head was taught */
    GStrv relation_names;     /* likewise NULL */
};

/* A draft with nothing in it. */
Annotator *annotator_new(void);
