#include "daemon/learn/shards/merged_sections.h"

#include <xxhash.h>

#include "daemon/learn/derived.h"
#include "daemon/learn/sections/model_sections.h"

static void *hash_parse_basis(Task *task G_GNUC_UNUSED, Model *model)
{
    g_autoptr(Grammar) bare = grammar_new();
    Linker linker = model->grammar->linker;
    linker.classes = classes_before_naming(linker.classes); /* a name changes no parse */
    grammar_set_linker(bare, linker);
    g_autoptr(GBytes) encoded = grammar_encode(bare);
    uint64_t basis = XXH3_64bits_withSeed(g_bytes_get_data(encoded, NULL),
                                          g_bytes_get_size(encoded), model->counts->digest);
    return g_memdup2(&basis, sizeof basis);
}

/* It is kept, since queries ask for it and the linker has a class for every word. */
uint64_t model_parse_basis(const Model *model)
{
    static const DerivedKind kind = {
        .is_alike = grammar_parses_alike, .make = hash_parse_basis, .free = g_free};
    return *(const uint64_t *)model_derive(&(Task){0}, (Model *)model, &kind);
}

static const Shard *shard_at(const Model *model, guint index)
{
    return *(Shard **)model->section_shards->pdata[index];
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

uint64_t model_sentences_in_sections(const Model *model)
{
    const Corpus *corpus = model->counts->corpus;
    if (!model_has_section_shards(model))
        return corpus->sentence_count;
    uint64_t count = 0;
    for (guint i = 0; i < corpus->segments->len; i++) {
        const Segment *segment = &g_array_index(corpus->segments, Segment, i);
        count += segment->origin == TEXT_SAMPLE ? 0 : segment->sentence_count;
    }
    for (guint i = 0; i < model->section_shards->len; i++)
        count += shard_at(model, i)->sentence_count;
    return count;
}

static void clear_shard(void *box)
{
    shard_free(*(Shard **)box);
}

static void release_shard(void *box)
{
    g_rc_box_release_full(box, clear_shard);
}

/* Snapshots share the list, so it is replaced and not changed. */
void model_keep_section_shard(Model *model, Shard *shard)
{
    g_autoptr(GPtrArray) old = model->section_shards;
    bool is_same_basis = old && shard_at(model, 0)->basis == shard->basis;
    model->section_shards = g_ptr_array_new_with_free_func(release_shard);
    for (guint i = 0; is_same_basis && i < old->len; i++)
        g_ptr_array_add(model->section_shards, g_rc_box_acquire(old->pdata[i]));
    g_ptr_array_add(model->section_shards, g_rc_box_dup(sizeof(Shard *), &shard));
    model_changed(model);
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

SectionPool *count_with_section_shard(Task *task, Model *model, const Shard *shard)
{
    g_autoptr(SectionCounter) counter = section_counter_new(task);
    if (model_has_section_shards(model)) {
        const SectionPool *so_far = model_sections(task, model);
        section_counter_add_pool(task, counter, so_far, NULL);
    } else {
        count_own_sections(task, model, counter);
    }
    count_shard(task, model->counts->vocabulary, shard, counter);
    return section_counter_finish(task, counter);
}
