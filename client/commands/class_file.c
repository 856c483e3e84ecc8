/* Class files, for `substitute`. */
#include "client/commands/class_file.h"

#include <inttypes.h>
#include <string.h>

#include "client/input/text_file.h"

typedef struct {
    size_t columns; /* 0 before the first line */
    bool is_brown;
    GPtrArray *words;  /* in the file's order */
    GHashTable *names; /* word -> class; owns both */
} ClassList;

static bool consists_of(const char *text, const char *characters)
{
    return *text && text[strspn(text, characters)] == '\0';
}

/* Editors turn tabs into spaces, so a line without a tab is split at those. */
static GPtrArray *split_columns(const char *line)
{
    g_auto(GStrv) pieces = g_strsplit(line, strchr(line, '\t') ? "\t" : " ", -1);
    GPtrArray *columns = g_ptr_array_new_with_free_func(g_free);

    for (char **piece = pieces; *piece; piece++)
        if (*g_strstrip(*piece))
            g_ptr_array_add(columns, g_strdup(*piece));
    return columns;
}

static bool add_line(ClassList *list, const char *line, Error *error)
{
    g_autoptr(GPtrArray) split = split_columns(line);
    char **columns = (char **)split->pdata;

    if (split->len == 0)
        return true;
    bool counted = split->len == 3 && consists_of(columns[2], "0123456789");
    bool fits_brown = counted && consists_of(columns[0], "01");
    if (list->columns == 0) {
        list->columns = split->len;
        list->is_brown = fits_brown;
    }
    if (split->len != list->columns || !(list->is_brown ? fits_brown : counted || split->len == 2))
        return error_set(error, ERROR_BAD_INPUT, "expected `%s`",
                         list->is_brown ? "bits TAB word TAB count" : "word TAB class");

    const char *word = columns[list->is_brown], *name = columns[!list->is_brown];
    const char *earlier = g_hash_table_lookup(list->names, word);
    if (earlier && strcmp(earlier, name) != 0)
        return error_set(error, ERROR_BAD_INPUT, "\"%s\" is in class %s already", word, earlier);
    if (!earlier) {
        char *key = g_strdup(word);
        g_hash_table_insert(list->names, key, g_strdup(name));
        g_ptr_array_add(list->words, key);
    }
    return true;
}

bool class_file_pack(const char *path, const char *encoding, Packer *params, Error *error)
{
    g_autoptr(TextFile) file = text_file_open(path, encoding, error);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    ClassList list = {.words = words, .names = names};

    for (const char *line = NULL; file && (line = text_file_line(file, error));)
        if (!add_line(&list, line, error))
            return error_prefix(error, "%s:%" PRIu64, path, text_file_line_number(file));
    if (error->code != ERROR_NONE || words->len == 0)
        return error_set(error, ERROR_BAD_INPUT, "%s holds no classes", path);

    pack_array(params, "words");
    for (guint i = 0; i < words->len; i++)
        pack_string(params, NULL, words->pdata[i]);
    pack_end(params);
    pack_array(params, "names");
    for (guint i = 0; i < words->len; i++)
        pack_string(params, NULL, g_hash_table_lookup(names, words->pdata[i]));
    pack_end(params);
    return true;
}
