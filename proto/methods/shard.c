/* Adding the work of other daemons to a model. */
#include "proto/methods/methods.h"

static const Field merge_fields[] = {
    {.name = "upload",
     .type = FIELD_STRING,
     .required = true,
     .summary = "the name under which `upload` was sent the shard; merging uses it up"},
    {.name = "frozen",
     .type = FIELD_BOOL,
     .summary = "make this empty model a worker's copy, which parses text and does not count it"},
    {.name = "again", .type = FIELD_BOOL, .summary = "count a shard even if its text is in"},
    {.name = "resume",
     .type = FIELD_BOOL,
     .summary = "pass over a shard that is in already, instead of refusing it"},
    {0},
};

const Method shard_methods[] = {
    {.name = "merge",
     .kind = METHOD_JOB,
     .summary = "Add a shard's counts or sections to the model",
     .fields = merge_fields,
     .returns = "the shard's `kind` (`counts` or `sections`), `sentences` and `tokens`; `merged`, "
                "false if `resume` passed it over; `notes`; and `pruned_pairs` and `pruned_below` "
                "as for `submit`. A shard that is refused changes nothing"},
    {.name = "import",
     .kind = METHOD_JOB,
     .summary = "Make an empty model apply a file that `export grammar` wrote",
     .fields = FIELDS({.name = "upload",
                       .type = FIELD_STRING,
                       .required = true,
                       .summary = "the name under which `upload` was sent the file"}),
     .returns =
         "`model`, `words` and `grammar`, whose id is as it was. The model then tags, parses "
         "and scores, and refuses what needs a corpus"},
    {0},
};
