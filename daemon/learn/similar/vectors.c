/* Builds connector vectors from sections, and reads them out as dense rows. */
#include "daemon/learn/similar/vectors.h"

#include <math.h>
#include <string.h>

#include "daemon/device/primitives.h"
#include "daemon/learn/derived.h"

enum { GROUP = 256, ROW_GROUP = 64 };

static void vectors_clear(void *data)
{
    ConnectorVectors *vectors = data;
    buffer_free(vectors->starts);
    buffer_free(vectors->connectors);
    buffer_free(vectors->weights);
    buffer_free(vectors->inverse_norms);
    g_free(vectors->host_starts);
    g_free(vectors->host_inverse_norms);
}

ConnectorVectors *vectors_ref(const ConnectorVectors *vectors)
{
    return g_rc_box_acquire((ConnectorVectors *)vectors);
}

void vectors_free(ConnectorVectors *vectors)
{
    if (vectors)
        g_rc_box_release_full(vectors, vectors_clear);
}

float *inverse_norms_of(Task *task, const Buffer *squared_norms, uint32_t count)
{
    g_autofree uint32_t *squares = buffer_download(task, squared_norms, count * sizeof *squares);
    float *inverses = g_new0(float, count + 1);
    for (uint32_t i = 0; i < count; i++)
        if (squares[i] > 0)
            inverses[i] = (float)(1 / sqrt(squares[i]));
    return inverses;
}

ConnectorVectors *vectors_from_counts(Task *task, const PairList *list, uint32_t symbol_count)
{
    if (!task_ok(task))
        return NULL;
    uint32_t count = list->count;
    size_t start_bytes = ((size_t)symbol_count + 1) * sizeof(uint32_t);
    g_autoptr(ConnectorVectors) vectors = g_rc_box_new0(ConnectorVectors);
    vectors->symbol_count = symbol_count;
    vectors->entry_count = count;
    vectors->starts = buffer_zeroed(task, start_bytes);
    vectors->connectors = buffer_new(task, count * sizeof(uint32_t));
    vectors->weights = buffer_new(task, count);

    g_autoptr(Buffer) places = buffer_new(task, count * sizeof(uint32_t));
    g_autoptr(Buffer) row_counts = buffer_new(task, count * sizeof(uint64_t));
    g_autoptr(Buffer) squared_norms = buffer_new(task, symbol_count * sizeof(uint32_t));
    launch(task, "similar/vectors.count_entries", count, list->keys, count, vectors->starts,
           places);
    prefix_sum(task, vectors->starts, symbol_count);
    launch(task, "similar/vectors.place_entries", count, list->keys, list->counts, count,
           vectors->starts, places, vectors->connectors, row_counts);
    launch(task, "similar/vectors.weigh", (size_t)symbol_count * ROW_GROUP, vectors->starts,
           row_counts, vectors->weights, squared_norms);
    vectors->host_starts = buffer_download(task, vectors->starts, start_bytes);
    vectors->host_inverse_norms = inverse_norms_of(task, squared_norms, symbol_count);
    vectors->inverse_norms =
        buffer_from(task, vectors->host_inverse_norms, symbol_count * sizeof(float));
    return task_ok(task) ? g_steal_pointer(&vectors) : NULL;
}

/* How often each head has each connector. */
static PairList *count_connectors(Task *task, const SectionPool *sections,
                                  const Buffer *substitutes)
{
    uint32_t total = sections->connector_count, room = MIN(total, task_items_a_step(task));
    g_autoptr(Buffer) keys = buffer_new(task, room * sizeof(uint64_t));
    g_autoptr(Buffer) counts = buffer_new(task, room * sizeof(uint64_t));
    PairTable table = {0};
    pair_table_reserve(task, &table, 1);

    for (uint32_t first = 0; first < total && task_step(task, "vectors", first, total);) {
        PairList part = {.count = MIN(room, total - first), .keys = keys, .counts = counts};
        launch(task, "similar/vectors.list_connectors", part.count, sections->heads,
               sections->counts, sections->starts, sections->connectors, sections->count,
               substitutes, first, part.count, keys, counts);
        pair_table_reserve(task, &table, part.count);
        pair_table_add(task, &table, &part);
        first += part.count;
    }
    PairList *list = pair_table_list(task, &table, 1);
    pair_table_clear(&table);
    return list;
}

ConnectorVectors *vectors_new(Task *task, const SectionPool *sections, uint32_t symbol_count,
                              const Buffer *substitutes)
{
    if (!task_ok(task))
        return NULL;
    g_autoptr(PairList) list = count_connectors(task, sections, substitutes);
    return vectors_from_counts(task, list, symbol_count);
}

ConnectorVectors *vector_of_head(Task *task, const SectionPool *sections, uint32_t head,
                                 uint32_t symbol_count)
{
    if (!task_ok(task))
        return NULL;
    uint32_t most = 2 * symbol_count;
    g_autoptr(Buffer) sums = buffer_zeroed(task, most * sizeof(uint64_t));
    g_autoptr(Buffer) length = buffer_zeroed(task, sizeof(uint32_t));
    g_autoptr(PairList) list = pair_list_new(task, most);
    if (!list)
        return NULL;
    launch(task, "similar/vectors.sum_connectors", sections->count, sections->heads,
           sections->counts, sections->starts, sections->connectors, sections->count, head, sums);
    launch(task, "similar/vectors.list_sums", most, sums, most, length, list->keys, list->counts);
    list->count = buffer_uint(task, length, 0);
    return vectors_from_counts(task, list, 1);
}

static void *make_word_vectors(Task *task, Model *model)
{
    const SectionPool *sections = model_sections(task, model);
    return vectors_new(task, sections, model->counts->vocabulary->word_count, NULL);
}

const ConnectorVectors *model_word_vectors(Task *task, Model *model)
{
    static const DerivedKind kind = {.is_alike = grammar_parses_alike,
                                     .make = make_word_vectors,
                                     .free = (GDestroyNotify)vectors_free};
    return model_derive(task, model, &kind);
}

static void *make_class_vectors(Task *task, Model *model)
{
    const Classes *classes = model_classes(task, model);
    const SectionPool *sections = model_class_sections(task, model);
    return sections ? vectors_new(task, sections, classes->word_count + classes->class_count, NULL)
                    : NULL;
}

const ConnectorVectors *model_class_vectors(Task *task, Model *model)
{
    static const DerivedKind kind = {.is_alike = grammar_tags_and_parses_alike,
                                     .make = make_class_vectors,
                                     .free = (GDestroyNotify)vectors_free};
    return model_derive(task, model, &kind);
}

GArray *vectors_commonest_connectors(Task *task, const ConnectorVectors *vectors,
                                     const Counts *counts, uint32_t wanted)
{
    const Ranking *ranking = counts_ranking(task, counts);
    if (!task_ok(task))
        return NULL;
    uint32_t count = 2 * vectors->symbol_count;
    g_autoptr(Buffer) holders = buffer_zeroed(task, count * sizeof(uint32_t));
    g_autoptr(Buffer) keys = buffer_new(task, count * sizeof(uint64_t));
    g_autoptr(Buffer) order = buffer_sequence(task, count);
    launch(task, "similar/vectors.count_holders", vectors->entry_count, vectors->connectors,
           vectors->entry_count, holders);
    launch(task, "similar/vectors.connector_keys", count, holders, count, ranking->device_ranks,
           counts->vocabulary->word_count, keys);
    sort_by_key(task, keys, order, count, 64);

    wanted = MIN(wanted, count);
    g_autofree uint64_t *best_keys = buffer_download(task, keys, wanted * sizeof *best_keys);
    g_autofree uint32_t *best = buffer_download(task, order, wanted * sizeof *best);
    if (!task_ok(task))
        return NULL;
    GArray *connectors = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (uint32_t i = 0; i < wanted && ~PAIR_LEFT(best_keys[i]) > 0; i++)
        g_array_append_val(connectors, best[i]);
    return connectors;
}

Buffer *vectors_columns(Task *task, const ConnectorVectors *vectors, const GArray *connectors)
{
    if (!task_ok(task))
        return NULL;
    size_t size = 2 * (size_t)vectors->symbol_count * sizeof(uint32_t);
    g_autofree uint32_t *columns = g_malloc(size + 1);
    memset(columns, 0xff, size);
    for (uint32_t column = 0; column < connectors->len; column++)
        columns[g_array_index(connectors, uint32_t, column)] = column;
    return buffer_from(task, columns, size);
}

float *vectors_dense_rows(Task *task, const ConnectorVectors *vectors, const uint32_t *symbols,
                          uint32_t count, const GArray *connectors)
{
    if (!task_ok(task))
        return NULL;
    size_t size = (size_t)count * connectors->len * sizeof(float);
    g_autoptr(Buffer) columns = vectors_columns(task, vectors, connectors);
    g_autoptr(Buffer) chosen = buffer_from(task, symbols, count * sizeof *symbols);
    g_autoptr(Buffer) rows = buffer_zeroed(task, size);
    launch(task, "similar/vectors.spread_rows", (size_t)count * GROUP, chosen, vectors->starts,
           vectors->connectors, vectors->weights, vectors->inverse_norms, columns, connectors->len,
           rows);
    g_autofree float *values = task_ok(task) ? buffer_download(task, rows, size) : NULL;
    return task_ok(task) ? g_steal_pointer(&values) : NULL;
}
