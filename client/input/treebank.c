/* Reads CoNLL-U and ULL. In both, a sentence is a block of lines that a blank line ends. */
#include "client/input/treebank.h"

#include <string.h>

#include "proto/prose.h"

enum { CONLLU_ID, CONLLU_FORM, CONLLU_UPOS = 3, CONLLU_XPOS, CONLLU_HEAD = 6, CONLLU_FIELDS = 10 };
enum { MOST_BLOCK_LINES = 1 << 20 };
#define WALL "###LEFT-WALL###"

struct Treebank {
    TextFile *file;
    bool owns_file;
    TreebankFormat format;
    GPtrArray *lines; /* the block, which starts at sentence.first_line */
    TreebankSentence sentence;
};

Treebank *treebank_new(TextFile *file, TreebankFormat format)
{
    if (format == TREEBANK_EITHER && text_path_has_extension(text_file_name(file), ".conllu"))
        format = TREEBANK_CONLLU;
    Treebank *treebank = g_new(Treebank, 1);
    *treebank = (Treebank){.file = file,
                           .format = format,
                           .lines = g_ptr_array_new_with_free_func(g_free),
                           .sentence = {.words = g_ptr_array_new_with_free_func(g_free),
                                        .tags = g_ptr_array_new_with_free_func(g_free),
                                        .classes = g_ptr_array_new_with_free_func(g_free),
                                        .links = g_array_new(FALSE, FALSE, sizeof(TreebankLink))}};
    return treebank;
}

Treebank *treebank_open(const char *path, const char *encoding, Error *error)
{
    TextFile *file = text_file_open(path, encoding, error);
    if (!file)
        return NULL;
    Treebank *treebank = treebank_new(file, TREEBANK_EITHER);
    treebank->owns_file = true;
    return treebank;
}

void treebank_close(Treebank *treebank)
{
    if (!treebank)
        return;
    if (treebank->owns_file)
        text_file_close(treebank->file);
    g_ptr_array_unref(treebank->lines);
    g_ptr_array_unref(treebank->sentence.words);
    g_ptr_array_unref(treebank->sentence.tags);
    g_ptr_array_unref(treebank->sentence.classes);
    g_array_unref(treebank->sentence.links);
    g_free(treebank);
}

bool treebank_is_conllu_line(const char *line)
{
    unsigned tabs = 0;
    for (const char *at = line; *at && *at != '\n'; at++)
        tabs += *at == '\t';
    return g_ascii_isdigit(*line) && line[strspn(line, "0123456789-.")] == '\t' && tabs >= 5;
}

static bool read_block(Treebank *treebank, Error *error)
{
    g_ptr_array_set_size(treebank->lines, 0);
    for (const char *line = NULL; (line = text_file_line(treebank->file, error));) {
        if (text_is_blank(line, line + strlen(line))) {
            if (treebank->lines->len > 0)
                break;
            continue;
        }
        treebank->sentence.last_line = text_file_line_number(treebank->file);
        if (treebank->lines->len == 0)
            treebank->sentence.first_line = treebank->sentence.last_line;
        if (treebank->lines->len == MOST_BLOCK_LINES)
            return text_file_refuse(treebank->file, treebank->sentence.first_line, error,
                                    "no blank line ends this sentence within %d lines",
                                    MOST_BLOCK_LINES);
        g_ptr_array_add(treebank->lines, g_strstrip(g_strdup(line)));
    }
    return treebank->lines->len > 0 && error->code == ERROR_NONE;
}

/* A block of nothing but comments leaves the question open. */
static TreebankFormat format_of(const GPtrArray *lines)
{
    TreebankFormat format = TREEBANK_EITHER;
    for (unsigned index = 0; index < lines->len; index++) {
        const char *line = lines->pdata[index];
        if (treebank_is_conllu_line(line))
            return TREEBANK_CONLLU;
        if (*line != '#')
            format = TREEBANK_ULL;
    }
    return format;
}

static bool read_number(const char *text, uint32_t largest, uint32_t *number)
{
    guint64 value = 0;
    bool valid = g_ascii_string_to_unsigned(text, 10, 0, largest, &value, NULL);
    *number = value;
    return valid;
}

/* Places count from 1; 0 is the root or the wall. */
static void add_link(Treebank *treebank, uint32_t one, uint32_t other)
{
    TreebankLink link = {MIN(one, other) - 1, MAX(one, other) - 1};
    if (one > 0 && other > 0)
        g_array_append_val(treebank->sentence.links, link);
}

static char *with_white_space_as(const char *text, char replacement)
{
    GString *result = g_string_new(NULL);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        bool is_space = prose_is_space(character) || character == BYTE_ORDER_MARK;
        g_string_append_unichar(result, is_space ? (gunichar)replacement : character);
    }
    return g_string_free(result, FALSE);
}

static bool is_word_line(const char *line)
{
    return *line != '#' && !strchr("-.", line[strspn(line, "0123456789")]);
}

static bool read_conllu_line(Treebank *treebank, unsigned index, uint32_t length, Error *error)
{
    char *line = treebank->lines->pdata[index], *fields[CONLLU_FIELDS] = {0};
    uint64_t line_number = treebank->sentence.first_line + index;
    bool is_word = is_word_line(line);
    unsigned count = 0;
    for (char *field = NULL; (field = strsep(&line, "\t")); count++)
        if (count < CONLLU_FIELDS)
            fields[count] = g_strstrip(field);
    if (count != CONLLU_FIELDS)
        return text_file_refuse(treebank->file, line_number, error,
                                "CoNLL-U has 10 fields separated by tabs, and this line has %u",
                                count);
    if (!is_word && g_ascii_isdigit(*fields[CONLLU_ID]))
        return true;

    uint32_t id = 0, head = 0, expected = treebank->sentence.words->len + 1;
    if (!read_number(fields[CONLLU_ID], UINT32_MAX, &id) || id != expected)
        return text_file_refuse(treebank->file, line_number, error,
                                "the ID is `%s` where %u belongs%s", fields[CONLLU_ID], expected,
                                id == 1 ? "; a blank line must end each sentence" : "");
    if (!*fields[CONLLU_FORM])
        return text_file_refuse(treebank->file, line_number, error, "the FORM is empty");
    if (strcmp(fields[CONLLU_HEAD], "_") != 0 &&
        (!read_number(fields[CONLLU_HEAD], length, &head) || head == id))
        return text_file_refuse(treebank->file, line_number, error,
                                "the HEAD `%s` is not 0 or another of the sentence's %u words",
                                fields[CONLLU_HEAD], length);
    g_ptr_array_add(treebank->sentence.words, with_white_space_as(fields[CONLLU_FORM], '_'));
    g_ptr_array_add(treebank->sentence.tags, g_strdup(fields[CONLLU_UPOS]));
    g_ptr_array_add(treebank->sentence.classes, g_strdup(fields[CONLLU_XPOS]));
    add_link(treebank, id, head);
    return true;
}

static bool read_conllu(Treebank *treebank, Error *error)
{
    uint32_t length = 0;
    for (unsigned index = 0; index < treebank->lines->len; index++)
        length += is_word_line(treebank->lines->pdata[index]);
    for (unsigned index = 0; index < treebank->lines->len; index++) {
        const char *line = treebank->lines->pdata[index];
        if (*line == '#') {
            line += strspn(line, "# ");
            treebank->sentence.opens_paragraph |=
                g_str_has_prefix(line, "newdoc") || g_str_has_prefix(line, "newpar");
        } else if (!read_conllu_line(treebank, index, length, error)) {
            return false;
        }
    }
    return true;
}

static void split_words(const char *line, GPtrArray *words)
{
    g_autofree char *spaced = with_white_space_as(line, ' ');
    char *rest = NULL;
    for (char *word = strtok_r(spaced, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
        g_ptr_array_add(words, g_strdup(word));
}

static char *comparable(const char *word)
{
    g_autofree char *folded = g_utf8_casefold(word, -1);
    return g_utf8_normalize(folded, -1, G_NORMALIZE_NFC);
}

/* A link repeats its words, perhaps in another case, or with Link Grammar's suffixes (cat.n,
 * cat[!]). Checking them finds files whose places count from 0. */
static bool read_link_end(const GPtrArray *words, char **fields, uint32_t *place)
{
    if (!read_number(fields[0], words->len, place))
        return false;
    if (*place == 0)
        return strstr(fields[1], "WALL") || g_ascii_strcasecmp(fields[1], "root") == 0;
    if (strcmp(fields[1], words->pdata[*place - 1]) == 0)
        return true;
    g_autofree char *named = comparable(fields[1]), *word = comparable(words->pdata[*place - 1]);
    return g_str_has_prefix(named, word) && strchr(".[", named[strlen(word)]);
}

/* [word] is a word that no link reaches. */
static void remove_brackets(GPtrArray *words, const bool *linked)
{
    for (unsigned index = 0; index < words->len; index++) {
        char *word = words->pdata[index];
        size_t length = strlen(word);
        if (!linked[index + 1] && length > 2 && word[0] == '[' && word[length - 1] == ']') {
            memmove(word, word + 1, length - 2);
            word[length - 2] = '\0';
        }
    }
}

static bool read_ull(Treebank *treebank, Error *error)
{
    GPtrArray *words = treebank->sentence.words;
    split_words(treebank->lines->pdata[0], words);
    if (words->len > 0 && strcmp(words->pdata[0], WALL) == 0)
        g_ptr_array_remove_index(words, 0);
    g_autofree bool *linked = g_new0(bool, words->len + 1);
    for (unsigned index = 1; index < treebank->lines->len; index++) {
        g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
        split_words(treebank->lines->pdata[index], fields);
        uint32_t one = 0, other = 0;
        uint64_t line_number = treebank->sentence.first_line + index;
        if (fields->len != 4 && fields->len != 5)
            return text_file_refuse(treebank->file, line_number, error,
                                    "this is neither a ULL link (`1 word 2 word`, perhaps with a "
                                    "score) nor CoNLL-U (10 fields separated by tabs)");
        if (!read_link_end(words, (char **)fields->pdata, &one) ||
            !read_link_end(words, (char **)fields->pdata + 2, &other) || one == other)
            return text_file_refuse(treebank->file, line_number, error,
                                    "the ULL link does not name two of the sentence's %u words, "
                                    "each after its place (from 1; 0 is " WALL ")",
                                    words->len);
        linked[one] = linked[other] = true;
        add_link(treebank, one, other);
    }
    remove_brackets(words, linked);
    return true;
}

const TreebankSentence *treebank_next(Treebank *treebank, Error *error)
{
    TreebankSentence *sentence = &treebank->sentence;
    g_ptr_array_set_size(sentence->words, 0);
    g_ptr_array_set_size(sentence->tags, 0);
    g_ptr_array_set_size(sentence->classes, 0);
    g_array_set_size(sentence->links, 0);
    sentence->opens_paragraph = false;
    while (sentence->words->len == 0) {
        if (!read_block(treebank, error))
            return NULL;
        if (treebank->format == TREEBANK_EITHER)
            treebank->format = format_of(treebank->lines);
        if (!(treebank->format == TREEBANK_ULL ? read_ull : read_conllu)(treebank, error))
            return NULL;
    }
    return sentence;
}
