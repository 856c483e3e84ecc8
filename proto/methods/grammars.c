/* A model's published grammars. */
#include "proto/methods/methods.h"

const Method grammars_methods[] = {
    {.name = "grammars",
     .kind = METHOD_QUERY,
     .summary = "List the grammars that the model keeps",
     .returns =
         "`grammar`, the current one's id, and `grammars`, oldest first: each has `grammar`, "
         "`current`, `parent` (the one that it replaced), `interim` (a round that a later one "
         "followed), `made_at` (UTC), `made_by` (the method), `background`, the `settings` and "
         "`rounds` of its `learn`, the `tokens` that it was learned from, `classes`, and against "
         "its parent: `new_words`, and `words_changed` and `tokens_changed`, whose class has "
         "another name. From `made_at` on they are nil for a grammar of format 1"},
    {.name = "rollback",
     .kind = METHOD_CHANGE,
     .summary = "Return to a kept grammar; the text and the later grammars stay",
     .fields = FIELDS({.name = "grammar",
                       .type = FIELD_STRING,
                       .required = true,
                       .summary = "an id from `grammars`, or `none` for nothing learned"}),
     .returns = "`grammar`, and the `previous` one"},
    {.name = "watch",
     .kind = METHOD_INSTANT,
     .summary = "Wait until the model has another grammar",
     .fields = FIELDS({.name = "after",
                       .type = FIELD_STRING,
                       .summary = "the id of the grammar last seen, or `none`; without it, the "
                                  "current one is told at once"},
                      TIMEOUT_FIELD),
     .returns = "`grammar`, its `classes` and `rounds`, and `changed`: false if the time ran out"},
    {.name = "background",
     .kind = METHOD_CHANGE,
     .summary = "Switch the model's background learning",
     .fields = FIELDS({.name = "mode",
                       .type = FIELD_STRING,
                       .required = true,
                       .choices = "on|off|default",
                       .summary = "`default` follows the daemon's setting background_learning"},
                      {.name = "replace_classes",
                       .type = FIELD_BOOL,
                       .summary = "let it replace classes that `substitute` put in"}),
     .returns = "`model`, `background` as in `status`, and `notes`"},
    {0},
};
