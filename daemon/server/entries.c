/* The table of journal entries. */
#include "daemon/server/entries.h"

static void apply_batch(Task *task, Model *model, void *batch)
{
    model_reserve(task, model, batch);
    model_add(task, model, batch);
}

static void *decode_batch(GBytes *encoded, Error *error)
{
    return batch_decode(encoded, error);
}

static void destroy_batch(void *batch)
{
    batch_free(batch);
}

static const EntryType types[] = {
    {.kind = ENTRY_BATCH, .apply = apply_batch, .decode = decode_batch, .destroy = destroy_batch},
};

const EntryType *entry_type(uint32_t kind)
{
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (types[i].kind == kind)
            return &types[i];
    return NULL;
}
