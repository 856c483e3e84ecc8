/* Nothing is subtracted. The journal is edited and the model built again from it, so the result is
 * by construction the model that never had the text, and the one that a restart would load.
 *
 * The edits are planned on the host, and the new model is built before anything is committed, so a
 * failure or a kill leaves the old model whole. It is built beside the old one, which answers
 * queries meanwhile, or in its place if the budget has no room for both. */
#include "daemon/engine/forgetting.h"

#include <inttypes.h>

#include "daemon/engine/forgetting_plan.h"
#include "daemon/engine/replay.h"

/* Nobody may see the model while it is missing, so this takes no step. */
static Model *build_in_place(Call *call, const Commit *commit, Error *error)
{
    Task alone = {.device = call->task->device};
    g_clear_pointer(&call->named->model, model_free);
    g_clear_pointer(&call->grammar_before, grammar_unref);
    call->model = NULL;
    Model *model = replay_finish(&alone, replay_start_after(call->named->store, commit));
    *error = alone.error;
    return model;
}

static Model *build(Call *call, const Commit *commit)
{
    Model *model = replay_finish(call->task, replay_start_after(call->named->store, commit));
    return call->task->error.code == ERROR_MEMORY ? build_in_place(call, commit, &call->task->error)
                                                  : model;
}

static void bring_back(Call *call)
{
    Error error = {0};
    call->named->model = call->model = build_in_place(call, &(Commit){0}, &error);
    if (call->model)
        return;
    error_prefix(&error, "the model \"%s\" needs a restart of lgd", call->named->name);
    named_model_unload(call->named, &error);
}

static void pack_result(Call *call, const ForgettingPlan *plan, const Model *model)
{
    g_autofree char *digest = g_strdup_printf("%016" PRIx64, model->counts->digest);
    pack_uint(call->result, "sources", plan->sources);
    pack_uint(call->result, "sentences", plan->sentences);
    pack_uint(call->result, "tokens", plan->tokens);
    pack_uint(call->result, "words", plan->words);
    pack_string(call->result, "digest", digest);
    g_autoptr(GPtrArray) grammars = store_list_grammars(call->named->store, &call->task->error);
    if (grammars && grammars->len > 0)
        call_note(call, "the kept grammars hold no sentence of the old text, but what they learned "
                        "from it stays, as do words in class names and taught sentences; `learn "
                        "--fresh` learns without it");
    call_note(call, "backups, copies and exports that were made earlier still hold the old text");
}

static void scrub(Call *call)
{
    Error error = {0};
    Store *store = call->named->store;
    call_leave_device(call);
    bool is_scrubbed = store_scrub(store, &error);
    call_return_to_device(call, "scrub");
    if (is_scrubbed)
        return;
    g_clear_pointer(&call->answer, g_bytes_unref);
    call->is_final = false;
    task_fail(call->task, error.code,
              "the text is out of the counts, but may stay in the file until lgd is restarted: %s",
              error.message);
}

void call_forget(Call *call, const char *const *names, const char *stage, uint64_t staged_pieces)
{
    g_auto(ForgettingPlan) plan = forgetting_plan_new(call, names, stage);
    call_leave_device(call);
    forgetting_plan_make(&plan, staged_pieces);
    call_return_to_device(call, "plan");
    if (!task_ok(call->task))
        return;

    Store *store = call->named->store;
    Commit commit = forgetting_plan_commit(&plan);
    g_autoptr(Model) built = build(call, &commit);
    if (built)
        pack_result(call, &plan, built);
    if (!built || !call_commit_alone(call, store, commit)) {
        g_clear_pointer(&built, model_free);
        if (!call->named->model)
            bring_back(call);
        return;
    }
    call->model = built;
    named_model_put(call->named, g_steal_pointer(&built), store_ref(store));
    scrub(call);
}
