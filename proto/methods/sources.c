/* The methods that show a model's text by its sources and take it back, and that copy and rename
 * models. */
#include "proto/methods/methods.h"

/* clang-format off */
#define SOURCES_FIELD(text) \
    {.name = "sources", .type = FIELD_STRINGS, .required = true, .minimum = 1, \
     .maximum = 1000000, .summary = (text)}
#define REPLACE_FIELD \
    {.name = "replace", .type = FIELD_BOOL, \
     .summary = "if a model has the new name, put this one in its place, in one step"}
/* clang-format on */

#define FORGET_RETURNS                                                                          \
    "How many `sources`, `sentences` and `tokens` went, and `words` that no other text holds; " \
    "the model's new `digest`; and `notes` on what is kept elsewhere"
#define MOVE_RETURNS "`model`, its new name; `replaced`; its `tokens` and `digest`"

const Method sources_methods[] = {
    {.name = "sources",
     .kind = METHOD_QUERY,
     .summary = "list the sources of the model's text, with their sizes and times",
     .fields = FIELDS(PAGE_FIELDS(10000)),
     .returns = "`sources` by name: each one's `source`, `sentences`, `tokens`, `bytes`, and when "
                "text of it was `first_added` and `last_added`, in UTC (nil for what store format "
                "1 did not record). `unnamed_tokens` have no known source, and `merged_tokens` "
                "came in shards. `total` and `next`"},
    {.name = "text",
     .kind = METHOD_QUERY,
     .summary = "read the corpus back, a sentence a line, with a space between words",
     .fields =
         FIELDS({.name = "source",
                 .type = FIELD_STRING,
                 .minimum = 1,
                 .maximum = 8192,
                 .summary = "only this source's sentences"},
                {.name = "offset",
                 .type = FIELD_INTEGER,
                 .fallback = "0",
                 .minimum = 0,
                 .maximum = 4294967295.0,
                 .summary = "the page before's `next`"},
                {.name = "epoch",
                 .type = FIELD_STRING,
                 .minimum = 1,
                 .maximum = 64,
                 .summary = "the first page's; `unknown_name` if text has left the model since"}),
     .returns = "About a megabyte of `text`, its `sentences`, the model's `epoch`, and `next`, "
                "which is nil on the last page"},
    {.name = "forget",
     .kind = METHOD_JOB,
     .summary = "take sources out of the model and its file, as if they had never been submitted",
     .fields = FIELDS(SOURCES_FIELD("their names, as `sources` lists them")),
     .returns = FORGET_RETURNS ". `conflict` if counts were pruned or merged"},
    {.name = "replace",
     .kind = METHOD_JOB,
     .summary = "forget sources and count the text that was staged for them, in one step",
     .fields = FIELDS(SOURCES_FIELD("their names; one that the model lacks is only added"),
                      {.name = "stage",
                       .type = FIELD_STRING,
                       .required = true,
                       .minimum = 1,
                       .maximum = 256,
                       .summary = "the name that `submit` was given"},
                      {.name = "pieces",
                       .type = FIELD_INTEGER,
                       .required = true,
                       .minimum = 0,
                       .maximum = 4294967295.0,
                       .summary = "how many were staged; `conflict` if a restart has lost any"}),
     .returns = "As `forget`"},
    {.name = "copy",
     .kind = METHOD_JOB,
     .summary = "make this model a copy of another, with its text, grammars and settings",
     .fields = FIELDS({.name = "original",
                       .type = FIELD_STRING,
                       .required = true,
                       .summary = "the model to copy, which goes on serving"},
                      REPLACE_FIELD),
     .returns = MOVE_RETURNS},
    {.name = "rename",
     .kind = METHOD_CHANGE,
     .summary = "give the model another name",
     .fields =
         FIELDS({.name = "to", .type = FIELD_STRING, .required = true, .summary = "the new name"},
                REPLACE_FIELD),
     .returns = MOVE_RETURNS},
    {0},
};
