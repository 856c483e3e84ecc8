/* Numbers a model's symbols, and makes the tables that were asked for. */
#include <string.h>

#include "daemon/learn/export/source.h"
#include "daemon/learn/shards/shard.h"
#include "daemon/learn/vectors/dense_vectors.h"

typedef struct {
    const char *name;
    GBytes *(*make)(const Source *source);
    enum { NEEDS_NOTHING, NEEDS_FORM_PLACES, NEEDS_CORPUS } needs;
} TableKind;

static GBytes *table_shard(const Source *source)
{
    return shard_write(source->task, source->model, SHARD_OF_COUNTS);
}

static GBytes *table_section_shard(const Source *source)
{
    return shard_write(source->task, source->model, SHARD_OF_SECTIONS);
}

static GBytes *table_grammar(const Source *source)
{
    return shard_write(source->task, source->model, SHARD_OF_GRAMMAR);
}

static GBytes *table_dense_vectors(const Source *source)
{
    const SnapshotOptions *options = &source->options;
    if (options->of_classes)
        task_fail(source->task, ERROR_USAGE, "dense vectors are of words, not of classes");
    return dense_vectors(source->task, source->model->counts, options->minimum_count,
                         options->dimensions);
}

static const TableKind table_kinds[] = {
    {"word_names", table_word_names, NEEDS_NOTHING},
    {"word_counts", table_word_counts, NEEDS_NOTHING},
    {"word_classes", table_word_classes, NEEDS_NOTHING},
    {"senses", table_senses, NEEDS_NOTHING},
    {"form_names", table_form_names, NEEDS_FORM_PLACES},
    {"forms", table_forms, NEEDS_FORM_PLACES},
    {"class_names", table_class_names, NEEDS_NOTHING},
    {"class_paths", table_class_paths, NEEDS_NOTHING},
    {"symbol_names", table_symbol_names, NEEDS_NOTHING},
    {"symbol_counts", table_symbol_counts, NEEDS_NOTHING},
    {"pairs", table_pairs, NEEDS_CORPUS},
    {"left_totals", table_left_totals, NEEDS_CORPUS},
    {"right_totals", table_right_totals, NEEDS_CORPUS},
    {"sections", table_sections, NEEDS_CORPUS},
    {"vector_columns", table_vector_columns, NEEDS_CORPUS},
    {"vectors", table_vectors, NEEDS_CORPUS},
    {"dense_vectors", table_dense_vectors, NEEDS_CORPUS},
    {"grammar", table_grammar, NEEDS_NOTHING},
    {"shard", table_shard, NEEDS_CORPUS},
    {"section_shard", table_section_shard, NEEDS_CORPUS},
};

static const TableKind *table_kind_named(Task *task, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(table_kinds); i++)
        if (strcmp(table_kinds[i].name, name) == 0)
            return &table_kinds[i];
    task_fail(task, ERROR_USAGE, "there is no table \"%s\"", name);
    return NULL;
}

static uint32_t add_symbol(Source *source, uint32_t symbol)
{
    source->symbols[source->place_count] = symbol;
    source->places[symbol] = source->place_count;
    return source->place_count++;
}

static void number_symbols(Source *source, const Classes *classes)
{
    uint32_t word_count = source->vocabulary->word_count;
    uint32_t symbol_count = word_count + (classes ? classes->class_count : 0);
    source->symbols = g_new(uint32_t, symbol_count);
    source->places = g_new(uint32_t, symbol_count);
    source->symbol_counts = g_new0(uint64_t, symbol_count);
    for (uint32_t symbol = word_count; symbol < symbol_count; symbol++)
        add_symbol(source, symbol);
    for (uint32_t rank = 0; rank < word_count; rank++) {
        uint32_t word = source->ranking->words[rank];
        uint32_t place = commonest_class(classes, word);
        source->places[word] = NO_ID;
        if (place == NO_ID)
            place = add_symbol(source, word);
        source->symbol_counts[place] += source->vocabulary->words[word].count;
    }
    source->device_places =
        buffer_from(source->task, source->places, symbol_count * sizeof(uint32_t));
}

GHashTable *snapshot_take(Task *task, Model *model, const char *const *names,
                          SnapshotOptions options)
{
    for (const char *const *name = names; *name; name++) {
        const TableKind *kind = table_kind_named(task, *name);
        if (kind && kind->needs == NEEDS_CORPUS)
            model_needs_corpus(task, model, "export");
    }
    if (model->counts->vocabulary->word_count == 0)
        task_fail(task, ERROR_NOT_READY, "the model has no text to export: submit some first");
    const Classes *classes = options.of_classes ? model_classes(task, model) : NULL;
    Source source = {.task = task,
                     .model = model,
                     .options = options,
                     .vocabulary = model->counts->vocabulary,
                     .ranking = counts_ranking(task, model->counts)};
    if (!task_ok(task))
        return NULL;

    number_symbols(&source, classes);
    g_autoptr(GHashTable) tables =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_bytes_unref);
    for (const char *const *name = names; *name && task_step(task, "tables", 0, 1); name++) {
        const TableKind *kind = table_kind_named(task, *name);
        if (kind->needs == NEEDS_FORM_PLACES && !source.form_places)
            source.form_places = place_forms(&source);
        if (!g_hash_table_contains(tables, kind->name))
            g_hash_table_insert(tables, (char *)kind->name, kind->make(&source));
    }
    g_free(source.symbols);
    g_free(source.places);
    g_free(source.form_places);
    g_free(source.symbol_counts);
    buffer_free(source.device_places);
    return task_ok(task) ? g_steal_pointer(&tables) : NULL;
}
