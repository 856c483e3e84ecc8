/* Opening, reading and closing snapshots. */
#include <inttypes.h>

#include "daemon/engine/call.h"
#include "daemon/learn/export/snapshot.h"

static void pack_model_state(Packer *result, const Model *model)
{
    ModelSummary summary = model_summary(model);
    g_autofree char *digest = g_strdup_printf("%016" PRIx64, summary.digest);
    pack_string(result, "digest", digest);
    pack_uint(result, "version", summary.version);
    pack_uint(result, "sentences", summary.sentences);
    pack_uint(result, "tokens", summary.tokens);
    pack_uint(result, "respelled_tokens", summary.respelled_tokens);
    pack_uint(result, "window", summary.window);
    pack_string(result, "parser", parser_name(model->grammar->linker.parser));
}

static void handle_open(Call *call)
{
    if (!transfers_make_room(call->engine->transfers, &call->client, &call->task->error))
        return;
    const Value *wanted = value_field(call->params, "tables");
    g_autofree const char **names = g_new0(const char *, value_length(wanted) + 1);
    for (size_t i = 0; i < value_length(wanted); i++)
        names[i] = value_string(value_item(wanted, i));
    SnapshotOptions options = {.of_classes = field_bool(call->params, "classes"),
                               .minimum_count = field_uint(call->params, "min_count"),
                               .dimensions = (uint32_t)field_uint(call->params, "dimensions")};
    GHashTable *tables = snapshot_take(call->task, call->model, names, options);
    if (!tables)
        return;

    if (g_strv_contains(names, "sections") || g_strv_contains(names, "vectors"))
        call_note_coverage(call, HANDLER_READS_SECTIONS);
    pack_model_state(call->result, call->model);
    pack_map(call->result, "tables");
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, tables);
    for (void *name = NULL, *table = NULL; g_hash_table_iter_next(&iterator, &name, &table);)
        pack_uint(call->result, name, g_bytes_get_size(table));
    pack_end(call->result);
    g_autofree char *cursor = g_uuid_string_random();
    transfers_add_tables(call->engine->transfers, &call->client, cursor, tables);
    pack_string(call->result, "cursor", cursor);
}

static void handle_read(Call *call)
{
    g_autoptr(GBytes) table =
        transfers_table(call->engine->transfers, field_string(call->params, "cursor"),
                        field_string(call->params, "table"), &call->task->error);
    if (!table)
        return;
    size_t total = 0;
    const char *data = g_bytes_get_data(table, &total);
    /* Not call_page: offsets here pass 32 bits. */
    size_t first = MIN(field_uint(call->params, "offset"), total);
    size_t size = MIN(field_uint(call->params, "limit"), total - first);
    pack_binary(call->result, "data", size ? data + first : "", size);
    pack_uint(call->result, "total", total);
    if (first + size < total)
        pack_uint(call->result, "next", first + size);
    else
        pack_nil(call->result, "next");
}

static void handle_close(Call *call)
{
    /* Other names than a cursor's are those of backups and uploads. */
    const char *cursor = field_string(call->params, "cursor");
    pack_bool(call->result, "closed",
              g_uuid_string_is_valid(cursor) && transfers_end(call->engine->transfers, cursor));
}

const Handler export_handlers[] = {
    {"export_open", handle_open, LANE_HEAVY,
     HANDLER_ON_SNAPSHOT | HANDLER_READS_PAIRS | HANDLER_GRAMMAR_ALONE},
    {"export_read", handle_read, LANE_DISK, 0},
    {"export_close", handle_close, LANE_DISK, 0},
    {0},
};
