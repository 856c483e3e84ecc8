#include "daemon/base/batch_parts.h"

#include <string.h>
#include <xxhash.h>

enum { STRING_CHUNK_BYTES = 4096 };
static const uint32_t NOT_MET = UINT32_MAX;

/* It tells the text again in a shard. */
static uint64_t fingerprint_of(const Batch *batch)
{
    uint64_t hash = XXH3_64bits(batch->tokens, batch->token_count * sizeof(uint32_t));
    hash = XXH3_64bits_withSeed(batch->sentence_starts, batch->sentence_count * sizeof(uint32_t),
                                hash);
    for (const BatchForm *form = batch->forms; form < batch->forms + batch->form_count; form++)
        hash = hash * 31 + XXH3_64bits(form->folded, strlen(form->folded));
    return hash;
}

static const char *keep_string(GStringChunk *strings, const char *text)
{
    return text ? g_string_chunk_insert(strings, text) : NULL;
}

static BatchPart keep_part(GStringChunk *strings, BatchPart part)
{
    part.source = keep_string(strings, part.source);
    part.name = keep_string(strings, part.name);
    part.first_document_key = keep_string(strings, part.first_document_key);
    part.last_document_key = keep_string(strings, part.last_document_key);
    return part;
}

BatchPart batch_as_part(const Batch *batch, BatchPart origin)
{
    origin.sentence_count = batch->sentence_count;
    origin.respelled_tokens = batch->respelled_tokens;
    origin.fingerprint = fingerprint_of(batch);
    origin.first_document_key = batch->first_document_key;
    origin.last_document_key = batch->last_document_key;
    return origin;
}

void batch_set_origin(Batch *batch, BatchPart origin)
{
    if (batch->sentence_count == 0)
        return;
    batch->part_count = 1;
    batch->parts = g_new(BatchPart, 1);
    batch->parts[0] = keep_part(batch->strings, batch_as_part(batch, origin));
    g_clear_pointer(&batch->first_document_key, g_free);
    g_clear_pointer(&batch->last_document_key, g_free);
}

typedef struct {
    GStringChunk *strings;
    GHashTable *form_ids; /* by spelling */
    GArray *forms, *parts;
    GArray *tokens, *sentence_starts, *documents, *lines, *link_starts, *links; /* uint32_t */
    uint32_t document;
} Builder;

static GArray *numbers_new(guint zeros)
{
    return g_array_set_size(g_array_new(TRUE, TRUE, sizeof(uint32_t)), zeros);
}

static void append(GArray *numbers, uint32_t number)
{
    g_array_append_val(numbers, number);
}

static Builder builder_new(void)
{
    return (Builder){.strings = g_string_chunk_new(STRING_CHUNK_BYTES),
                     .form_ids = g_hash_table_new(g_str_hash, g_str_equal),
                     .forms = g_array_new(TRUE, TRUE, sizeof(BatchForm)),
                     .parts = g_array_new(FALSE, FALSE, sizeof(BatchPart)),
                     .tokens = numbers_new(0),
                     .sentence_starts = numbers_new(1),
                     .documents = numbers_new(0),
                     .lines = numbers_new(0),
                     .link_starts = numbers_new(1),
                     .links = numbers_new(0)};
}

static uint32_t form_id(Builder *builder, const BatchForm *form)
{
    void *known = NULL;
    if (g_hash_table_lookup_extended(builder->form_ids, form->spelling, NULL, &known))
        return GPOINTER_TO_UINT(known);
    BatchForm kept = {.spelling = keep_string(builder->strings, form->spelling),
                      .folded = keep_string(builder->strings, form->folded)};
    g_hash_table_insert(builder->form_ids, (char *)kept.spelling,
                        GUINT_TO_POINTER(builder->forms->len));
    return g_array_append_val(builder->forms, kept)->len - 1;
}

/* `ids` has each of the batch's forms' id in the builder, or NOT_MET. */
static void add_sentence(Builder *builder, const Batch *batch, uint32_t sentence, uint32_t *ids)
{
    for (uint32_t at = batch->sentence_starts[sentence]; at < batch->sentence_starts[sentence + 1];
         at++) {
        uint32_t form = batch->tokens[at];
        if (ids[form] == NOT_MET)
            ids[form] = form_id(builder, &batch->forms[form]);
        append(builder->tokens, ids[form]);
    }
    append(builder->sentence_starts, builder->tokens->len);
    append(builder->documents, builder->document);
    append(builder->lines, batch->lines ? batch->lines[sentence] : 0);
    if (!batch->link_starts)
        return;
    const uint32_t *starts = batch->link_starts + sentence;
    g_array_append_vals(builder->links, batch->links + starts[0], starts[1] - starts[0]);
    append(builder->link_starts, builder->links->len);
}

static void add_excerpt(Builder *builder, const Batch *batch, const Excerpt *excerpt, uint32_t *ids)
{
    for (uint32_t i = excerpt->first; i < excerpt->first + excerpt->part.sentence_count; i++) {
        builder->document += i == excerpt->first ? builder->parts->len > 0
                                                 : batch->documents[i] - batch->documents[i - 1];
        add_sentence(builder, batch, i, ids);
    }
    BatchPart part = keep_part(builder->strings, excerpt->part);
    g_array_append_val(builder->parts, part);
}

static Batch *builder_finish(Builder *builder)
{
    Batch *batch = g_new0(Batch, 1);
    bool lacks_links = builder->link_starts->len == 1;
    batch->form_count = builder->forms->len;
    batch->token_count = builder->tokens->len;
    batch->sentence_count = builder->documents->len;
    batch->part_count = builder->parts->len;
    batch->strings = builder->strings;
    batch->forms = (BatchForm *)g_array_free(builder->forms, FALSE);
    batch->parts = (BatchPart *)g_array_free(builder->parts, FALSE);
    batch->tokens = (uint32_t *)g_array_free(builder->tokens, FALSE);
    batch->sentence_starts = (uint32_t *)g_array_free(builder->sentence_starts, FALSE);
    batch->documents = (uint32_t *)g_array_free(builder->documents, FALSE);
    batch->lines = (uint32_t *)g_array_free(builder->lines, FALSE);
    batch->link_starts = (uint32_t *)g_array_free(builder->link_starts, lacks_links);
    batch->links = (uint32_t *)g_array_free(builder->links, lacks_links);
    g_hash_table_unref(builder->form_ids);
    for (uint32_t i = 0; i < batch->part_count; i++)
        batch->respelled_tokens += batch->parts[i].respelled_tokens;
    batch_count_forms(batch);
    return batch;
}

Batch *batch_join(Batch *const *batches, size_t count)
{
    Builder builder = builder_new();
    for (size_t index = 0; index < count; index++) {
        const Batch *batch = batches[index];
        g_autofree uint32_t *ids = g_new(uint32_t, batch->form_count + 1);
        for (uint32_t form = 0; form < batch->form_count; form++)
            ids[form] = form_id(&builder, &batch->forms[form]);
        for (uint32_t part = 0, first = 0; part < batch->part_count; part++) {
            add_excerpt(&builder, batch, &(Excerpt){first, batch->parts[part]}, ids);
            first += batch->parts[part].sentence_count;
        }
    }
    return builder_finish(&builder);
}

Batch *batch_select(const Batch *batch, const Excerpt *excerpts, size_t count)
{
    Builder builder = builder_new();
    g_autofree uint32_t *ids = g_new(uint32_t, batch->form_count + 1);
    for (uint32_t form = 0; form < batch->form_count; form++)
        ids[form] = NOT_MET;
    for (size_t index = 0; index < count; index++)
        add_excerpt(&builder, batch, &excerpts[index], ids);
    return builder_finish(&builder);
}
