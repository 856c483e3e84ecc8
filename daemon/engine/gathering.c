/* A call of the engine's own, the party, runs on the members' sentences laid end to end. Each
 * member then packs its share of what the party found. If the party fails, each runs alone, so that
 * it gets its own error or none. */
#include "daemon/engine/gathering.h"

/* Longer texts are better split and packed side by side, on threads of their own. */
enum { LONGEST_GATHERED_TEXT = 4 << 10 };

/* The parameters that bear only on splitting and on packing, which each member does for itself. */
static const char *const OWN_FIELDS[] = {"text",       "tokenized", "document",
                                         "no_offsets", "packed",    NULL};

bool call_may_gather(const Call *call)
{
    size_t size = 0;
    return call_has(call, HANDLER_GATHERS) && field_bytes(call->params, "text", &size) &&
           size <= LONGEST_GATHERED_TEXT;
}

bool calls_ask_alike(const Call *one, const Call *other)
{
    if (one->handler != other->handler)
        return false;
    for (const Field *field = one->frame.method->fields; field->name; field++) {
        if (g_strv_contains(OWN_FIELDS, field->name))
            continue;
        const Value *a = value_field(one->params, field->name);
        const Value *b = value_field(other->params, field->name);
        if (a && b ? !msgpack_object_equal(*a, *b) : a != b)
            return false;
    }
    return true;
}

static void append_batch(Batch *joined, const Batch *batch)
{
    for (uint32_t i = 1; i <= batch->sentence_count; i++)
        joined->sentence_starts[++joined->sentence_count] =
            joined->token_count + batch->sentence_starts[i];
    for (uint32_t i = 0; i < batch->token_count; i++)
        joined->tokens[joined->token_count++] = joined->form_count + batch->tokens[i];
    for (uint32_t i = 0; i < batch->form_count; i++)
        joined->forms[joined->form_count++] = batch->forms[i];
}

/* It has only sentences, tokens and forms, which may repeat, and it borrows their strings. */
static Batch *join_batches(const GPtrArray *members)
{
    size_t forms = 0, tokens = 0;
    for (guint i = 0; i < members->len; i++) {
        const Call *member = members->pdata[i];
        forms += member->batch->form_count;
        tokens += member->batch->token_count;
    }
    Batch *joined = g_new0(Batch, 1);
    joined->forms = g_new(BatchForm, forms + 1);
    joined->tokens = g_new(uint32_t, tokens + 1);
    joined->sentence_starts = g_new0(uint32_t, tokens + 1);
    for (guint i = 0; i < members->len; i++)
        append_batch(joined, ((const Call *)members->pdata[i])->batch);
    return joined;
}

static Call *party_new(const GPtrArray *members)
{
    const Call *first = members->pdata[0];
    Call *party = call_new(first->engine, first->host, first->settings);
    party->frame = (Frame){.method = first->frame.method, .model = g_strdup(first->frame.model)};
    call_bind(party, first->handler);
    party->params = first->params;
    party->split_by = text_rules_ref(first->split_by);
    party->batch = join_batches(members);
    party->is_party = true;
    return party;
}

/* The model may have got other rules since a member's text was split. */
static bool has_answered(const Call *party, const GPtrArray *members)
{
    for (guint i = 0; i < members->len; i++)
        if (!text_rules_equal(party->split_by, ((const Call *)members->pdata[i])->split_by))
            return false;
    return task_ok(party->task);
}

static void share_out(Call *party, const GPtrArray *members)
{
    g_autoptr(Message) common = message_decode(call_answer(party), SIZE_MAX, &(Error){0});
    const msgpack_object_map *fields = &message_root(common)->via.map;
    uint32_t first_sentence = 0;
    for (guint i = 0; i < members->len; i++) {
        Call *member = members->pdata[i];
        for (uint32_t k = 0; k < fields->size; k++)
            pack_object(member->result, value_string(&fields->ptr[k].key), &fields->ptr[k].val);
        party->late_answer.pack(party->late_answer.data, member, first_sentence);
        call_answer(member);
        first_sentence += member->batch->sentence_count;
    }
}

static bool run_as_party(const GPtrArray *members)
{
    Call *party = party_new(members);
    call_run(party);
    bool is_answered = has_answered(party, members);
    if (is_answered)
        share_out(party, members);
    call_free(party);
    return is_answered;
}

void calls_run_together(const GPtrArray *calls)
{
    g_autoptr(GPtrArray) members = g_ptr_array_sized_new(calls->len);
    for (guint i = 0; i < calls->len; i++) {
        Call *call = calls->pdata[i];
        call_split(call);
        if (task_ok(call->task))
            g_ptr_array_add(members, call);
    }
    if (members->len > 1 && run_as_party(members))
        return;
    for (guint i = 0; i < members->len; i++)
        call_run(members->pdata[i]);
}
