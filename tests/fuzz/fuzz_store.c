/* The reader of stores, and so of backups: a file of any bytes is read as a restart would. */
#include <string.h>
#include <unistd.h>

#include "daemon/store/sources.h"
#include "tests/fuzz/fuzz.h"

static void check_piece(const Piece *piece, void *context)
{
    g_assert(strcmp(piece->source, context) == 0 && (!piece->hash || *piece->hash));
}

static void read_all(Store *store, Error *error)
{
    static char source[] = "file";
    uint32_t kind = 0;
    g_autoptr(GArray) heads = store_list_entries(store, error);
    for (guint i = 0; heads && i < heads->len; i++)
        g_bytes_unref(
            store_read_entry(store, g_array_index(heads, EntryHead, i).number, &kind, error));
    g_free(store_current_grammar(store, error));
    g_autoptr(GPtrArray) kept = store_list_grammars(store, error);
    for (guint i = 0; kept && i < kept->len; i++)
        g_bytes_unref(store_read_grammar(store, ((KeptGrammar *)kept->pdata[i])->id, error));
    store_visit_pieces(store, source, check_piece, source, error);
    g_bytes_unref(store_find_receipt(store, "id", (uint8_t[FRAME_HASH_BYTES]){0}, error));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *path = g_strdup_printf("fuzzed-%d.sqlite", getpid());
    if (!g_file_set_contents_full(path, (const char *)data, size, 0, 0600, NULL))
        g_error("cannot write %s", path);
    Error error = {0};
    g_autoptr(Store) store = store_open(path, &error);
    if (store) {
        store_verify(store, &(Error){0});
        read_all(store, &error);
    }
    g_assert(error.code == ERROR_NONE || error.code == ERROR_STORE || error.code == ERROR_VERSION ||
             error.code == ERROR_CONFLICT);
    g_assert(g_utf8_validate(error.message, -1, NULL));
    store_remove(store, path, &(Error){0});
    return 0;
}
