#include "client/input/replacement.h"

#include "client/input/source_names.h"

struct Replacement {
    GTree *held; /* NULL if the model is still to be made */
    char *stage;
    GArray *inputs; /* unsigned */
    GPtrArray *names;
    uint64_t pieces;
};

Replacement *replacement_begin(Invocation *invocation)
{
    Replacement *replacement = g_new(Replacement, 1);
    *replacement = (Replacement){.held = source_names_held(invocation),
                                 .stage = g_uuid_string_random(),
                                 .inputs = g_array_new(FALSE, FALSE, sizeof(unsigned)),
                                 .names = g_ptr_array_new_with_free_func(g_free)};
    if (invocation->error.code == ERROR_UNKNOWN_NAME)
        invocation->error = (Error){0};
    return replacement;
}

void replacement_free(Replacement *replacement)
{
    g_clear_pointer(&replacement->held, g_tree_unref);
    g_free(replacement->stage);
    g_array_unref(replacement->inputs);
    g_ptr_array_unref(replacement->names);
    g_free(replacement);
}

bool replacement_add(Replacement *replacement, unsigned input, const char *name)
{
    if (!replacement->held || !g_tree_lookup_node(replacement->held, name))
        return false;
    g_array_append_val(replacement->inputs, input);
    g_ptr_array_add(replacement->names, g_strdup(name));
    return true;
}

void replacement_stage(Replacement *replacement, Packer *params)
{
    pack_string(params, "stage", replacement->stage);
    replacement->pieces++;
}

/* The ledger must be complete when this returns, so it waits even under `learn --detach`. */
static Message *swap(const Replacement *replacement, Invocation *invocation)
{
    g_autoptr(Packer) params = packer_new();
    pack_string(params, "stage", replacement->stage);
    pack_uint(params, "pieces", replacement->pieces);
    pack_array(params, "sources");
    for (guint i = 0; i < replacement->names->len; i++)
        pack_string(params, NULL, replacement->names->pdata[i]);
    pack_end(params);
    Invocation waiting = {.connection = invocation->connection};
    Message *result = invocation_call(&waiting, "replace", params);
    invocation->error = waiting.error;
    return result;
}

Message *replacement_finish(Replacement *replacement, Invocation *invocation, Ledger *ledger)
{
    bool is_due = replacement->inputs->len > 0 && invocation->error.code == ERROR_NONE;
    Message *result = is_due ? swap(replacement, invocation) : NULL;
    for (guint i = 0; !result && i < replacement->inputs->len; i++)
        ledger_withdraw_input(ledger, g_array_index(replacement->inputs, unsigned, i));
    return result;
}
