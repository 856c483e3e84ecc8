/* Fetches a snapshot's tables page by page. */
#include "client/output/export/snapshot.h"

#include <string.h>

#include "client/cli/signals.h"
#include "client/output/terminal.h"

/* Several pages are on their way, so that the daemon, the socket and the reader all work. */
enum { PAGE_BYTES = 2 << 20, PAGES_AHEAD = 4 };

struct Snapshot {
    Invocation *invocation;
    Message *opened;
    GPtrArray *tables, *name_lists; /* what was handed out */
};

struct TableReader {
    Snapshot *snapshot;
    const char *table;
    uint64_t requested, received, total;
    GQueue pages;   /* PendingCall, oldest first */
    GString *bytes; /* received, and unread from `position` on */
    size_t position;
};

Snapshot *snapshot_open(Invocation *invocation, Packer *params)
{
    Message *opened = invocation_call(invocation, "export_open", params);
    if (!opened)
        return NULL;
    Snapshot *snapshot = g_new(Snapshot, 1);
    *snapshot = (Snapshot){invocation, opened, g_ptr_array_new_with_free_func(g_free),
                           g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref)};
    return snapshot;
}

static Packer *cursor_params(const Snapshot *snapshot)
{
    Packer *params = packer_new();
    pack_string(params, "cursor", field_string(snapshot_state(snapshot), "cursor"));
    return params;
}

void snapshot_close(Snapshot *snapshot)
{
    /* Failing to close does no harm, since the cursor expires. */
    Invocation *invocation = snapshot->invocation;
    Error outcome = invocation->error;
    if (outcome.code != ERROR_UNREACHABLE) {
        invocation->error = (Error){0};
        g_autoptr(Packer) params = cursor_params(snapshot);
        g_autoptr(Message) closed = invocation_call(invocation, "export_close", params);
        invocation->error = outcome;
    }
    message_free(snapshot->opened);
    g_ptr_array_unref(snapshot->name_lists);
    g_ptr_array_unref(snapshot->tables);
    g_free(snapshot);
}

bool snapshot_ok(Snapshot *snapshot)
{
    if (signals_came())
        error_set(&snapshot->invocation->error, ERROR_CANCELLED, "the export was interrupted");
    return snapshot->invocation->error.code == ERROR_NONE;
}

const Value *snapshot_state(const Snapshot *snapshot)
{
    return message_root(snapshot->opened);
}

uint64_t snapshot_table_size(const Snapshot *snapshot, const char *table)
{
    return field_uint(value_field(snapshot_state(snapshot), "tables"), table);
}

static bool fail_malformed(const Snapshot *snapshot, const char *table)
{
    return error_set(&snapshot->invocation->error, ERROR_INTERNAL,
                     "the daemon sent a malformed table \"%s\"", table);
}

static void request_pages(TableReader *reader)
{
    for (; reader->requested < reader->total && reader->pages.length < PAGES_AHEAD &&
           snapshot_ok(reader->snapshot);
         reader->requested += PAGE_BYTES) {
        g_autoptr(Packer) params = cursor_params(reader->snapshot);
        pack_string(params, "table", reader->table);
        pack_uint(params, "offset", reader->requested);
        pack_uint(params, "limit", PAGE_BYTES);
        g_queue_push_tail(&reader->pages, invocation_send(reader->snapshot->invocation,
                                                          "export_read", params, NULL));
    }
}

TableReader *table_reader_new(Snapshot *snapshot, const char *table)
{
    TableReader *reader = g_new(TableReader, 1);
    *reader = (TableReader){.snapshot = snapshot,
                            .table = table,
                            .total = snapshot_table_size(snapshot, table),
                            .bytes = g_string_new(NULL)};
    request_pages(reader);
    return reader;
}

static Message *await_page(TableReader *reader)
{
    PendingCall *pending = g_queue_pop_head(&reader->pages);
    return pending ? invocation_receive(reader->snapshot->invocation, pending) : NULL;
}

void table_reader_free(TableReader *reader)
{
    while (reader->pages.length > 0)
        message_free(await_page(reader));
    terminal_progress_end();
    if (reader->bytes)
        g_string_free(reader->bytes, true);
    g_free(reader);
}

static bool receive_page(TableReader *reader)
{
    g_autoptr(Message) page = await_page(reader);
    if (!page || !snapshot_ok(reader->snapshot))
        return false;
    size_t size = 0;
    const char *data = field_bytes(message_root(page), "data", &size);
    if (size != MIN(PAGE_BYTES, reader->total - reader->received))
        return fail_malformed(reader->snapshot, reader->table);
    reader->received += size;
    request_pages(reader);
    if (reader->received < reader->total)
        terminal_progress(reader->table, reader->received, reader->total);
    g_string_erase(reader->bytes, 0, (gssize)reader->position);
    reader->position = 0;
    g_string_append_len(reader->bytes, data, (gssize)size);
    return true;
}

static const void *peek(TableReader *reader, size_t size)
{
    while (reader->bytes->len - reader->position < size)
        if (!receive_page(reader)) {
            if (reader->position < reader->bytes->len)
                fail_malformed(reader->snapshot, reader->table);
            return NULL;
        }
    return reader->bytes->str + reader->position;
}

static const void *take(TableReader *reader, size_t size)
{
    const void *row = peek(reader, size);
    reader->position += row ? size : 0;
    return row;
}

const PairRow *table_reader_pair(TableReader *reader)
{
    return take(reader, sizeof(PairRow));
}

size_t table_reader_pairs(TableReader *reader, size_t most, const PairRow **pairs)
{
    *pairs = peek(reader, sizeof(PairRow));
    size_t count =
        *pairs ? MIN((reader->bytes->len - reader->position) / sizeof(PairRow), most) : 0;
    reader->position += count * sizeof(PairRow);
    return count;
}

const SectionRow *table_reader_section(TableReader *reader)
{
    const SectionRow *row = peek(reader, sizeof *row);
    return row ? take(reader, section_row_size(row)) : NULL;
}

const VectorRow *table_reader_vector(TableReader *reader)
{
    const VectorRow *row = peek(reader, sizeof *row);
    return row ? take(reader, sizeof *row + row->length * sizeof *row->entries) : NULL;
}

/* The bytes are followed by a NUL. */
static char *whole_table(Snapshot *snapshot, const char *table, size_t *size)
{
    g_autoptr(TableReader) reader = table_reader_new(snapshot, table);
    *size = peek(reader, reader->total) ? reader->total : 0;
    char *bytes = g_string_free(g_steal_pointer(&reader->bytes), false);
    g_ptr_array_add(snapshot->tables, bytes);
    return bytes;
}

GPtrArray *snapshot_names(Snapshot *snapshot, const char *table)
{
    size_t size = 0;
    char *bytes = whole_table(snapshot, table, &size);
    GPtrArray *names = g_ptr_array_new();
    for (char *name = bytes; name < bytes + size; name += strlen(name) + 1)
        g_ptr_array_add(names, name);
    for (size_t at = 0; at < size; at++)
        if (bytes[at] == ' ' || (bytes[at] >= '\t' && bytes[at] <= '\r'))
            bytes[at] = '_';
    g_ptr_array_add(snapshot->name_lists, names);
    return names;
}

const void *snapshot_rows(Snapshot *snapshot, const char *table, size_t count, size_t row_size)
{
    size_t size = 0;
    const void *rows = whole_table(snapshot, table, &size);
    if (size != count * row_size)
        fail_malformed(snapshot, table);
    return rows;
}
