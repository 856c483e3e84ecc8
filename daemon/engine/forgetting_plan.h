/* Works out, on the host, what a store must change to forget some sources. */
#pragma once

#include "daemon/engine/call.h"

typedef struct {
    uint64_t sources, sentences, tokens, words; /* that go */

    /* Private. */
    Call *call;
    Store *store;
    Error *error;
    Forgetting forgetting;
    GHashTable *names;      /* to whether the store has that source */
    Vocabulary *vocabulary; /* the model's, as it was */
    GArray *token_runs;     /* TokenRun */
    GArray *edits;          /* EntryEdit, by number */
    Vocabulary *staying;    /* of the text that stays or comes */
    bool *stays;            /* by old word id */
} ForgettingPlan;

/* With the model in hand. The arguments are call_forget's. */
ForgettingPlan forgetting_plan_new(Call *call, const char *const *names, const char *stage);
void forgetting_plan_clear(ForgettingPlan *plan);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ForgettingPlan, forgetting_plan_clear)

/* Reads the whole journal, and needs neither the model nor the device. Fails the call's task if a
 * source is unknown, or cannot be forgotten exactly. */
void forgetting_plan_make(ForgettingPlan *plan, uint64_t staged_pieces);
/* What carries it out. It points into the plan. */
Commit forgetting_plan_commit(ForgettingPlan *plan);
