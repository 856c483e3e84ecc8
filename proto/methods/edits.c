/* Correcting a grammar's classes by hand. */
#include "proto/methods/methods.h"

#define EDITS_MADE "`made`, `edits` (the first 20, as `edits` gives them), `notes`"

static const Field name_fields[] = {
    {.name = "classes",
     .type = FIELD_STRINGS,
     .required = true,
     .summary = "each class's name now, or one of its words"},
    {.name = "names", .type = FIELD_STRINGS, .required = true, .summary = "their new names"},
    {0},
};

static const Field move_fields[] = {
    {.name = "words", .type = FIELD_STRINGS, .required = true, .summary = "the words to move"},
    {.name = "classes",
     .type = FIELD_STRINGS,
     .required = true,
     .summary = "each word's new class: its name, or one of its words"},
    {.name = "new",
     .type = FIELD_BOOL,
     .summary = "open a class for each name that no class has, and take none for a word"},
    {0},
};

static const Field edits_fields[] = {PAGE_FIELDS(100), GRAMMAR_FIELD, {0}};

static const Field unedit_fields[] = {
    {.name = "edits",
     .type = FIELD_STRINGS,
     .summary = "the edits' numbers; without any, the last edit"},
    {.name = "all", .type = FIELD_BOOL, .summary = "undo every edit"},
    {0},
};

const Method edits_methods[] = {
    {.name = "name",
     .kind = METHOD_JOB,
     .fields = name_fields,
     .summary = "Give classes names that last through learning",
     .returns = EDITS_MADE},
    {.name = "move",
     .kind = METHOD_JOB,
     .fields = move_fields,
     .summary = "Put words in other classes, where learning will leave them",
     .returns = EDITS_MADE "; `unknown_words` (how many the model lacks) and `unknown` (the first "
                           "20)"},
    {.name = "edits",
     .kind = METHOD_QUERY,
     .fields = edits_fields,
     .summary = "List the names given and the words moved, oldest first",
     .returns = "`total`, `next`, `edits`: each has `edit` (its number), `kind` (`name` or "
                "`move`), `word`, `from`, `to`, and `class` (what that class is called now)"},
    {.name = "unedit",
     .kind = METHOD_JOB,
     .fields = unedit_fields,
     .summary = "Undo some edits, and keep the others and all that was learned since",
     .returns = "`undone` and `left` (edits), `notes`"},
    {0},
};
