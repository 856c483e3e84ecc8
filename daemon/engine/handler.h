/* One row of the method table: what runs a method, where, and under which rules. The engine and its
 * host read nothing else about a method, and never compare its name. */
#pragma once

typedef struct Call Call;

typedef enum {
    LANE_LOOP,   /* answered at once from the models' published figures, without the device */
    LANE_DISK,   /* reads or writes a page of a transfer, without the device */
    LANE_QUERY,  /* reads a model on the device */
    LANE_HEAVY,  /* a query that can take minutes, and so may not take the others' threads */
    LANE_CHANGE, /* changes a model in one step */
    LANE_JOB,    /* a long change, which lets queries in at each task_step */
    LANE_COUNT,
} Lane;

enum {
    /* It gets no call->model, and works on call->named. */
    HANDLER_WITHOUT_MODEL = 1 << 0,
    /* It removes the model: it cancels the model's jobs, runs even if the model is out of service,
     * and commits nothing. */
    HANDLER_DROPS = 1 << 1,
    /* The parameter `to` names a second model, call->target, which is held and queued for too. */
    HANDLER_HAS_TARGET = 1 << 2,
    /* A read-only address refuses it, though it changes no model. */
    HANDLER_CONTROLS = 1 << 3,
    /* A query that waits for the model's changes that came before it. */
    HANDLER_AFTER_CHANGES = 1 << 4,
    /* With HANDLER_ON_SNAPSHOT: it reads the pair counts, which new text must then copy. */
    HANDLER_READS_PAIRS = 1 << 5,
    /* What the answer rests on, of which a merged model may have only a sample. */
    HANDLER_READS_TEXT = 1 << 6,
    HANDLER_READS_DOCUMENTS = 1 << 7,
    HANDLER_READS_SECTIONS = 1 << 8,
    /* Text may be added during its steps. Such a job takes a snapshot of the model; every query is
     * given one, but without this flag it lets only other models' calls in. */
    HANDLER_ON_SNAPSHOT = 1 << 9,
    /* It only adds text, and so need not wait for a job that works on a snapshot. */
    HANDLER_ADDS_TEXT = 1 << 10,
    /* It needs only the words and the grammar. A model from a grammar file refuses any other. */
    HANDLER_GRAMMAR_ALONE = 1 << 11,
    /* A query that holds its model's lock together with others like it. It touches the model only
     * while it has the device, and in task_aside, where they work side by side. */
    HANDLER_SHARES_LOCK = 1 << 12,
    /* A query that takes text, treats each sentence by itself, and gives a LateAnswer. Short ones
     * that wait at the same time are run as one (gathering.h). */
    HANDLER_GATHERS = 1 << 13,
};

typedef struct {
    const char *method; /* NULL ends a list */
    void (*run)(Call *call);
    Lane lane;
    unsigned flags;
} Handler;
