#include "daemon/learn/shards/merged_sections.h"

#include <xxhash.h>

uint64_t model_parse_basis(const Model *model)
{
    g_autoptr(GArray) no_rounds = g_array_new(FALSE, FALSE, sizeof(Round));
    g_autoptr(GBytes) encoded =
        grammar_encode(&(Grammar){.linker = model->grammar->linker, .rounds = no_rounds});
    return XXH3_64bits_withSeed(g_bytes_get_data(encoded, NULL), g_bytes_get_size(encoded),
                                model->counts->digest);
}

static const Shard *shard_at(const Model *model, guint index)
{
    return model->section_shards->pdata[index];
}

bool model_has_section_shards(const Model *model)
{
    return model->section_shards && shard_at(model, 0)->basis == model_parse_basis(model);
}

GArray *model_parts(const Model *model, ShardKind kind)
{
    const Counts *counts = model->counts;
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (guint i = 0; i < counts->corpus->segments->len; i++) {
        const Segment *segment = &g_array_index(counts->corpus->segments, Segment, i);
        if (segment->origin != TEXT_SAMPLE)
            g_array_append_val(parts, segment->fingerprint);
    }
    if (kind == SHARD_OF_COUNTS) {
        /* The digest tells the same text again when it was cut into other batches. */
        g_array_append_val(parts, counts->digest);
        g_array_append_vals(parts, counts->merged_parts->data, counts->merged_parts->len);
    } else if (model_has_section_shards(model)) {
        for (guint i = 0; i < model->section_shards->len; i++)
            g_array_append_vals(parts, shard_at(model, i)->parts->data,
                                shard_at(model, i)->parts->len);
    }
    return parts;
}

void model_keep_section_shard(Model *model, Shard *shard)
{
    if (model->section_shards && shard_at(model, 0)->basis != shard->basis)
        g_clear_pointer(&model->section_shards, g_ptr_array_unref);
    if (!model->section_shards)
        model->section_shards = g_ptr_array_new_with_free_func((GDestroyNotify)shard_free);
    g_ptr_array_add(model->section_shards, shard);
}

static Buffer *upload(Task *task, GArray *array)
{
    return buffer_from(task, array->data, (size_t)array->len * g_array_get_element_size(array));
}

static void count_shard(Task *task, const Vocabulary *vocabulary, const Shard *shard,
                        SectionCounter *counter)
{
    g_autofree uint32_t *ids = g_new(uint32_t, shard->word_count);
    for (uint32_t i = 0; i < shard->word_count; i++)
        ids[i] = vocabulary_find(vocabulary, shard->words[i].folded);
    g_autoptr(Buffer) symbols = buffer_from(task, ids, shard->word_count * sizeof *ids);
    g_autoptr(SectionPool) pool = g_new0(SectionPool, 1);
    pool->count = shard->heads->len;
    pool->heads = upload(task, shard->heads);
    pool->counts = upload(task, shard->counts);
    pool->starts = upload(task, shard->starts);
    pool->connectors = upload(task, shard->connectors);
    section_counter_add_pool(task, counter, pool, symbols);
}

void count_section_shards(Task *task, const Model *model, SectionCounter *counter)
{
    for (guint i = 0; i < model->section_shards->len && task_ok(task); i++)
        count_shard(task, model->counts->vocabulary, shard_at(model, i), counter);
}
