/* Class files, for `substitute`, `move` and `name`. */
#include "client/commands/class_file.h"

#include <string.h>

#include "client/input/columns.h"

#define MKCLS_LAYOUT "`word TAB class`"
#define BROWN_LAYOUT "`bits TAB word TAB count`"
#define WORD_HEADING "(word|form|wordform|token|type|lemma)s?( form| type)?"
#define CLASS_HEADING                                                          \
    "(word )?(class|classes|cluster|category|group|tag|u?pos|pos tag|part of " \
    "speech|label|bits|path)( id| name| number)?"
#define COUNT_HEADING "( count| freq| frequency| n)?"

#define CLASS_FILE_HEADING                                                        \
    "^(" WORD_HEADING " (new )?" CLASS_HEADING "|" CLASS_HEADING " " WORD_HEADING \
    ")" COUNT_HEADING "$"
#define NAME_FILE_HEADING \
    "^(" CLASS_HEADING "|" WORD_HEADING "|old( name)?|from) ((new )?(name|label)|new|to)$"

/* One use of a file of two columns. */
typedef struct {
    const char *heading, *layout;
    const char *keys[2]; /* of the two lists in the request */
    bool is_of_words;    /* else the first column has classes, and the second their names */
} FileKind;

typedef struct {
    const FileKind *kind;
    size_t columns; /* 0 before the first line */
    bool is_brown;
    GPtrArray *words;  /* in the file's order */
    GHashTable *names; /* word -> class; owns both */
} ClassList;

static bool consists_of(const char *text, const char *characters)
{
    return *text && text[strspn(text, characters)] == '\0';
}

static bool add_row(ClassList *list, const TextFile *file, const ColumnRow *row, Error *error)
{
    char **columns = row->cells;
    bool is_of_words = list->kind->is_of_words;
    bool counted = is_of_words && row->count == 3 && consists_of(columns[2], "0123456789");
    bool fits_brown = counted && consists_of(columns[0], "01");
    if (list->columns == 0) {
        list->columns = row->count;
        list->is_brown = fits_brown;
    }
    if (row->count != list->columns || !(list->is_brown ? fits_brown : counted || row->count == 2))
        return text_file_refuse(file, row->line, error, "expected %s, and this line has %u %s",
                                list->is_brown                         ? BROWN_LAYOUT
                                : list->words->len > 0 || !is_of_words ? list->kind->layout
                                                                       : MKCLS_LAYOUT
                                    " or " BROWN_LAYOUT,
                                row->count, row->count == 1 ? "column" : "columns");

    g_autofree char *word = g_utf8_normalize(columns[list->is_brown], -1, G_NORMALIZE_NFC);
    g_autofree char *name = g_utf8_normalize(columns[!list->is_brown], -1, G_NORMALIZE_NFC);
    const char *earlier = g_hash_table_lookup(list->names, word);
    if (earlier && strcmp(earlier, name) != 0)
        return text_file_refuse(file, row->line, error, "\"%s\" is %s %s already", word,
                                is_of_words ? "in class" : "named", earlier);
    if (!earlier) {
        char *key = g_strdup(word);
        g_hash_table_insert(list->names, key, g_strdup(name));
        g_ptr_array_add(list->words, key);
    }
    return true;
}

/* A class file has each word once, and a class many times. Brown's paths without their counts come
 * the other way round. */
static bool looks_swapped(const GArray *rows)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) seconds = g_hash_table_new(g_str_hash, g_str_equal);
    bool has_paths = rows->len > 1;
    for (guint i = 0; i < rows->len; i++) {
        const ColumnRow *row = &g_array_index(rows, ColumnRow, i);
        if (row->count != 2)
            return false;
        g_hash_table_add(firsts, row->cells[0]);
        g_hash_table_add(seconds, row->cells[1]);
        has_paths &= consists_of(row->cells[0], "01");
    }
    guint first_count = g_hash_table_size(firsts), second_count = g_hash_table_size(seconds);
    return (has_paths && second_count == rows->len) ||
           (second_count > 2 && first_count < second_count && first_count * 4 <= rows->len * 3);
}

static size_t pack_file(const FileKind *kind, const char *path, const char *encoding,
                        Packer *params, Error *error)
{
    g_autoptr(TextFile) file = text_file_open(path, encoding, error);
    g_autoptr(GArray) rows = file ? columns_read(file, kind->heading, error) : NULL;
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    ClassList list = {.kind = kind, .words = words, .names = names};

    if (rows && kind->is_of_words && looks_swapped(rows))
        return text_file_refuse(file, g_array_index(rows, ColumnRow, 0).line, error,
                                "the columns look swapped; expected " MKCLS_LAYOUT
                                ", or " BROWN_LAYOUT);
    for (guint i = 0; rows && i < rows->len; i++)
        if (!add_row(&list, file, &g_array_index(rows, ColumnRow, i), error))
            return false;
    if (error->code != ERROR_NONE || words->len == 0)
        return error_set(error, ERROR_BAD_INPUT, "%s holds no classes", path);

    pack_array(params, kind->keys[0]);
    for (guint i = 0; i < words->len; i++)
        pack_string(params, NULL, words->pdata[i]);
    pack_end(params);
    pack_array(params, kind->keys[1]);
    for (guint i = 0; i < words->len; i++)
        pack_string(params, NULL, g_hash_table_lookup(names, words->pdata[i]));
    pack_end(params);
    return words->len;
}

size_t class_file_pack(const char *path, const char *encoding, Packer *params, Error *error)
{
    static const FileKind kind = {CLASS_FILE_HEADING, MKCLS_LAYOUT, {"words", "names"}, true};
    return pack_file(&kind, path, encoding, params, error);
}

size_t move_file_pack(const char *path, const char *encoding, Packer *params, Error *error)
{
    static const FileKind kind = {CLASS_FILE_HEADING, MKCLS_LAYOUT, {"words", "classes"}, true};
    return pack_file(&kind, path, encoding, params, error);
}

size_t name_file_pack(const char *path, const char *encoding, Packer *params, Error *error)
{
    static const FileKind kind = {
        NAME_FILE_HEADING, "`class TAB name`", {"classes", "names"}, false};
    return pack_file(&kind, path, encoding, params, error);
}
