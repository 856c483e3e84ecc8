/* Finds the entry that each piece of a format-1 store brought, which that format did not record.
 *
 * lgctl made a request's id by hashing the piece's source, place and hash with a few flags, so
 * trying the flags finds the piece's receipt. The receipt says how many sentences and tokens the
 * entry has. If several entries have as many, the key of the last document or the text's hash
 * decides. A piece that another client sent, or that stays in doubt, is left without an entry. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

#include "daemon/base/batch.h"
#include "daemon/store/internal.h"

enum { BATCH_KIND = 1, HASH_DIGITS = 32, MOST_RESULT_VALUES = 64 };
/* In place of an entry's number. */
enum { IN_DOUBT = -1, BROUGHT_NO_TEXT = 0 };

typedef struct {
    char digits[HASH_DIGITS + 1];
} Hash;

typedef struct {
    char *source, *hash;
    int64_t start, length;
    Hash key, id; /* its last document's, and its request's */
    char *sizes;  /* "SENTENCES TOKENS", from its receipt; NULL without one, or once traced */
} OldPiece;

/* As lgctl of format 1 hashed. */
static Hash hash_of(const char *text, bool tokenized)
{
    XXH128_hash_t value = XXH3_128bits_withSeed(text, strlen(text), tokenized);
    Hash hash;
    snprintf(hash.digits, sizeof hash.digits, "%016" PRIx64 "%016" PRIx64, value.high64,
             value.low64);
    return hash;
}

static char *sizes_text(uint64_t sentences, uint64_t tokens)
{
    return g_strdup_printf("%" PRIu64 " %" PRIu64, sentences, tokens);
}

static char *sizes_in_receipt(sqlite3_stmt *lookup, const Hash *id, Error *error)
{
    sqlite3_reset(lookup);
    sqlite3_bind_text(lookup, 1, id->digits, -1, SQLITE_TRANSIENT);
    g_autoptr(GBytes) stored =
        sql_step(lookup, error) ? record_read(lookup, &(Record){0}, error) : NULL;
    g_autoptr(Message) result =
        stored ? message_decode(stored, MOST_RESULT_VALUES, &(Error){0}) : NULL;
    return result ? sizes_text(field_uint(message_root(result), "sentences"),
                               field_uint(message_root(result), "tokens"))
                  : NULL;
}

/* `before` is the key that the piece before it left open, or "". */
static void find_receipt(sqlite3_stmt *lookup, OldPiece *piece, const char *before, Error *error)
{
    static const char *const documents[] = {"line", "paragraph", "file"};
    g_autofree char *place =
        g_strdup_printf("%s\n%" PRId64 " %s", piece->source, piece->start, piece->hash);
    for (unsigned flags = 0; flags < 4 * G_N_ELEMENTS(documents) && !piece->sizes; flags++) {
        bool tokenized = flags & 1, goes_on = flags & 2;
        piece->key = hash_of(place, tokenized);
        if (goes_on)
            g_strlcpy(piece->key.digits, before, sizeof piece->key.digits);
        g_autofree char *content =
            g_strjoin(" ", place, documents[flags / 4], before, piece->key.digits, NULL);
        piece->id = hash_of(content, tokenized);
        piece->sizes = sizes_in_receipt(lookup, &piece->id, error);
    }
}

/* A file that changed has several pieces at one place, so any that ends here may be the one before.
 * So may one that ends a byte later, with the line end that an unfinished line was given. */
static void find_receipt_after(sqlite3_stmt *lookup, GArray *pieces, Error *error)
{
    OldPiece *first = (OldPiece *)pieces->data, *piece = first + pieces->len - 1;
    if (piece->start == 0)
        find_receipt(lookup, piece, "", error);
    for (guint i = pieces->len - 1; piece->start > 0 && !piece->sizes && i-- > 0 &&
                                    strcmp(first[i].source, piece->source) == 0;) {
        if (!first[i].sizes)
            continue;
        if ((uint64_t)first[i].start + (uint64_t)first[i].length - (uint64_t)piece->start <= 1)
            find_receipt(lookup, piece, first[i].key.digits, error);
    }
}

static void old_piece_clear(void *item)
{
    OldPiece *piece = item;
    g_free(piece->source);
    g_free(piece->hash);
    g_free(piece->sizes);
}

static GArray *read_pieces(sqlite3 *database, Error *error)
{
    GArray *pieces = g_array_new(FALSE, FALSE, sizeof(OldPiece));
    g_array_set_clear_func(pieces, old_piece_clear);
    g_autoptr(sqlite3_stmt) lookup =
        sql_prepare(database, "SELECT checksum, result FROM receipts WHERE id = ?", error);
    g_autoptr(sqlite3_stmt) rows = sql_prepare(
        database, "SELECT source, hash, start, length FROM pieces ORDER BY source, start", error);
    while (sql_step(rows, error)) {
        if (!sql_text(rows, 0) || !sql_text(rows, 1) || strlen(sql_text(rows, 1)) != HASH_DIGITS)
            continue;
        OldPiece piece = {.source = g_strdup(sql_text(rows, 0)),
                          .hash = g_strdup(sql_text(rows, 1)),
                          .start = sqlite3_column_int64(rows, 2),
                          .length = sqlite3_column_int64(rows, 3)};
        g_array_append_val(pieces, piece);
        find_receipt_after(lookup, pieces, error);
    }
    return pieces;
}

/* The hash that a piece of tokenized text has, if it was written with single spaces. */
static Hash hash_as_tokenized(const Batch *batch)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t sentence = 0, token = 0; sentence < batch->sentence_count; sentence++) {
        for (; token < batch->sentence_starts[sentence + 1]; token++)
            g_string_append_c(g_string_append(text, batch->forms[batch->tokens[token]].spelling),
                              ' ');
        text->str[text->len - 1] = '\n';
    }
    return hash_of(text->str, true);
}

/* Takes the trait over. */
static void add_trait(GHashTable *traits, char *trait, int64_t number)
{
    GQueue *entries = g_hash_table_lookup(traits, trait);
    if (entries)
        g_free(trait);
    else
        g_hash_table_insert(traits, trait, entries = g_queue_new());
    g_queue_push_tail(entries, GSIZE_TO_POINTER(number));
}

/* Maps what can be known of an entry to the numbers of those that have it: its sizes alone, with
 * its last key, and with its text's hash. */
static GHashTable *read_traits(sqlite3 *database, Error *error)
{
    GHashTable *traits =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    g_autoptr(sqlite3_stmt) rows =
        sql_prepare(database, "SELECT checksum, data, number, kind FROM entries", error);
    uint32_t window =
        sql_integer(database, "SELECT value FROM settings WHERE name = 'window'", error);
    while (sql_step(rows, error)) {
        int64_t number = sqlite3_column_int64(rows, 2);
        if (sqlite3_column_int(rows, 3) != BATCH_KIND)
            continue;
        Record record = entry_record(window, number, BATCH_KIND);
        g_autoptr(GBytes) data = record_read(rows, &record, error);
        if (!data)
            sql_fail_damaged(database, "an entry fails its checksum", error);
        g_autoptr(Batch) batch = data ? batch_decode(data, error) : NULL;
        if (!batch)
            break;
        char *sizes = sizes_text(batch->sentence_count, batch->token_count);
        if (batch->last_document_key)
            add_trait(traits, g_strjoin(" ", sizes, batch->last_document_key, NULL), number);
        add_trait(traits, g_strjoin(" ", sizes, hash_as_tokenized(batch).digits, NULL), number);
        add_trait(traits, sizes, number);
    }
    return traits;
}

static GQueue *entries_with(GHashTable *traits, const OldPiece *piece, const char *mark)
{
    g_autofree char *trait = g_strjoin(" ", piece->sizes, mark, NULL);
    return g_hash_table_lookup(traits, trait);
}

/* The first that no piece has taken, and how many there are. */
static int64_t first_free(const GQueue *entries, GHashTable *taken, unsigned *count)
{
    int64_t first = IN_DOUBT;
    *count = 0;
    for (const GList *item = entries ? entries->head : NULL; item && *count < 2; item = item->next)
        if (!g_hash_table_contains(taken, item->data) && ++*count == 1)
            first = (int64_t)GPOINTER_TO_SIZE(item->data);
    return first;
}

/* Entries with one key are of one source, and those with one hash have one text, so it does not
 * matter which of them a piece takes. */
static int64_t choose_entry(GHashTable *traits, GHashTable *taken, const OldPiece *piece)
{
    if (g_str_has_prefix(piece->sizes, "0 "))
        return BROUGHT_NO_TEXT;
    unsigned count = 0;
    int64_t entry = first_free(entries_with(traits, piece, piece->key.digits), taken, &count);
    if (count == 0)
        entry = first_free(entries_with(traits, piece, piece->hash), taken, &count);
    if (count > 0)
        return entry;
    entry = first_free(entries_with(traits, piece, NULL), taken, &count);
    return count == 1 ? entry : IN_DOUBT;
}

static void record_entry(sqlite3 *database, const OldPiece *piece, int64_t entry, Error *error)
{
    g_autoptr(sqlite3_stmt) update = sql_prepare_with(
        database,
        "UPDATE pieces SET entry = ?5 WHERE (source, start, length, hash) = (?1, ?2, ?3, ?4)",
        piece->source, error);
    g_autoptr(sqlite3_stmt) mark = sql_prepare_with(
        database, "UPDATE receipts SET source_name = ? WHERE id = ?", piece->source, error);
    if (!mark)
        return;
    sqlite3_bind_int64(update, 2, piece->start);
    sqlite3_bind_int64(update, 3, piece->length);
    sqlite3_bind_text(update, 4, piece->hash, -1, SQLITE_STATIC);
    sqlite3_bind_int64(update, 5, entry);
    sqlite3_bind_text(mark, 2, piece->id.digits, -1, SQLITE_STATIC);
    sql_step(update, error);
    sql_step(mark, error);
}

void pieces_trace(sqlite3 *database, Error *error)
{
    g_autoptr(GArray) pieces = read_pieces(database, error);
    if (pieces->len == 0)
        return;
    g_autoptr(GHashTable) traits = read_traits(database, error);
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    /* The second pass settles the pieces whose rivals have found their entries in the first. */
    for (guint i = 0; i < 2 * pieces->len; i++) {
        OldPiece *piece = &g_array_index(pieces, OldPiece, i % pieces->len);
        int64_t entry = piece->sizes ? choose_entry(traits, taken, piece) : IN_DOUBT;
        if (entry == IN_DOUBT)
            continue;
        g_hash_table_add(taken, GSIZE_TO_POINTER(entry));
        g_clear_pointer(&piece->sizes, g_free);
        record_entry(database, piece, entry, error);
    }
}
