/* The daemon itself, its models and its jobs. */
#include "proto/methods/methods.h"

/* clang-format off */
#define JOB_FIELD \
    {.name = "job", .type = FIELD_INTEGER, .required = true, .minimum = 1, \
     .maximum = 9007199254740991.0, .summary = "the job's number"}
#define OFFSET_FIELD \
    {.name = "offset", .type = FIELD_INTEGER, .fallback = "0", .minimum = 0, \
     .maximum = 9007199254740991.0, .summary = "where the page starts, in bytes"}
#define UPLOAD_FIELD \
    {.name = "upload", .type = FIELD_STRING, .required = true, \
     .summary = "a name that the client makes up, spelled like a model's"}
/* clang-format on */

const Method service_methods[] = {
    {
        .name = "status",
        .kind = METHOD_INSTANT,
        .summary = "Show the device, and what the model holds",
        .returns =
            "`model`; `device`, the device's name, and `gpu`; `sentences`, `tokens`, "
            "`documents`; the distinct `words` and `pairs`; `sections`, as the last `learn` or "
            "`substitute` counted them (before that, 0 until a query needs them); `classes`; "
            "`corpus_sentences`, whose text it has: fewer after merging shards; "
            "`pruned_pairs`, dropped for want of memory, here or in shards; "
            "`long_sentences`, too long to parse; `unlearned_tokens`, added since the last "
            "`learn`, and its `rounds`; `window`; the text rules, as `create` takes them; "
            "`digest`, 16 hex digits; `version`, which "
            "differs after every change; `grammar`, the current one's id, or nil; `background` "
            "learning: `on`, `off`, or `held` by classes that a user put in; `memory`, the bytes "
            "of the "
            "device that the model holds; `job`, the one that runs on the model, or nil; "
            "`memory_used` and `memory_budget`, in bytes of the device; `release`",
    },
    {
        .name = "abbreviations",
        .kind = METHOD_INSTANT,
        .summary = "List the abbreviations that the model's language and settings add",
        .returns = "`abbreviations`, and the model's `language` and `letters`: what a client needs "
                   "in order to cut raw prose between sentences. A model that does not exist has "
                   "none",
    },
    {
        .name = "devices",
        .kind = METHOD_INSTANT,
        .summary = "List the OpenCL devices",
        .returns = "`devices`: a list of `index`, `name`, `platform`, `driver`, `gpu`, `usable`, "
                   "`flaw` (why it is not, or nil), `compute_units`, `memory` and `in_use`",
    },
    {
        .name = "describe",
        .kind = METHOD_INSTANT,
        .summary = "List the methods and their parameters",
        .returns = "`protocol`, `release`, `max_request_bytes`, and `methods`: a list of `name`, "
                   "`kind`, `summary`, `returns` and `fields`, each a `name`, `type`, `summary`, "
                   "`required`, `default`, `minimum`, `maximum` and `choices`",
    },
    {
        .name = "metrics",
        .kind = METHOD_INSTANT,
        .summary = "Print the daemon's metrics for Prometheus",
        .returns = "`text`, in Prometheus's text format",
    },
    {
        .name = "models",
        .kind = METHOD_INSTANT,
        .summary = "List the models",
        .returns = "`models`: a list of `model`, the figures of `status` from `sentences` to "
                   "`job`, and `error`: why the model could not be loaded, or nil",
    },
    {
        .name = "create",
        .kind = METHOD_CHANGE,
        .summary = "Create an empty model with its own settings, or set an empty one's text rules",
        .fields = FIELDS({.name = "window",
                          .type = FIELD_INTEGER,
                          .minimum = 1,
                          .maximum = 32,
                          .summary = "how far apart a pair's words may stand (default: the "
                                     "daemon's setting, 6)"},
                         TEXT_RULES_FIELDS),
        .returns = "`model`, `window`, the text rules, and `created`: false if the model was there "
                   "already. "
                   "Another window, or other text rules once it has text, are a `conflict`",
    },
    {
        .name = "drop",
        .kind = METHOD_CHANGE,
        .summary = "Delete a model with all its text, and cancel its jobs",
        .returns = "`model`",
    },
    {
        .name = "jobs",
        .kind = METHOD_INSTANT,
        .summary = "List the jobs of all models",
        .returns = "`jobs`: a list of `job`, `model`, `method`, `state`, `stage`, `done`, `total`, "
                   "`seconds` and `background`, oldest first",
    },
    {
        .name = "wait",
        .kind = METHOD_INSTANT,
        .summary = "Wait for a job to end or to report an event",
        .fields = FIELDS(JOB_FIELD, TIMEOUT_FIELD,
                         {.name = "events_from",
                          .type = FIELD_INTEGER,
                          .fallback = "0",
                          .minimum = 0,
                          .maximum = 4294967295.0,
                          .summary = "how many events the caller has seen"}),
        .returns = "the job as in `jobs`, where `state` is `queued`, `running`, `done`, `failed` "
                   "or `cancelled`; `events`, the new ones; and at the end `result` or `error`",
    },
    {
        .name = "cancel",
        .kind = METHOD_INSTANT,
        .summary = "Stop a job; what it has committed stays",
        .fields = FIELDS(JOB_FIELD),
        .returns = "the job as in `jobs`. A running job stops at its next step",
    },
    {
        .name = "backup",
        .kind = METHOD_QUERY,
        .summary = "Read a page of a model's backup",
        .fields = FIELDS({.name = "snapshot",
                          .type = FIELD_STRING,
                          .summary = "from the first page's reply; without it, a new one is taken"},
                         OFFSET_FIELD),
        .returns = "`snapshot`; its `size` in bytes; `data`, up to 8 MiB from the offset. Asking "
                   "at `size` gives no data and releases the snapshot, as ten idle minutes do",
    },
    {
        .name = "upload",
        .kind = METHOD_CHANGE,
        .summary = "Send a page of a file, for `restore` or `merge`",
        .fields = FIELDS(UPLOAD_FIELD, OFFSET_FIELD,
                         {.name = "data",
                          .type = FIELD_BYTES,
                          .required = true,
                          .summary = "the file's bytes from that offset, with no gap before"}),
        .returns = "`size`: how many bytes the upload holds. It is kept for ten idle minutes",
    },
    {
        .name = "restore",
        .kind = METHOD_JOB,
        .summary = "Make a new model from a backup",
        .fields = FIELDS(UPLOAD_FIELD),
        .returns = "`model`, `sentences`, `tokens`, `classes` and `digest`. The model must not "
                   "exist; it appears once the whole backup has been checked and loaded",
    },
    {0},
};
