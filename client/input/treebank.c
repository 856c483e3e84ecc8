/* Reads CoNLL-U and ULL. In both, a sentence is a block of lines that a blank line ends. */
#include "client/input/treebank.h"

#include <string.h>

#include "proto/prose.h"
#include "proto/wire/counted.h"

enum { ID, FORM, UPOS, XPOS, HEAD, DEPREL, COLUMN_COUNT };
static const char *const COLUMN_NAMES[COLUMN_COUNT] = {"ID",   "FORM", "UPOS",
                                                       "XPOS", "HEAD", "DEPREL"};
/* Some tools stop after DEPREL. */
enum { CONLLU_FIELDS = 10, SHORT_FIELDS = 8 };
enum { MOST_BLOCK_LINES = 1 << 20 };
#define WALL "###LEFT-WALL###"
#define NO_COLUMN UINT_MAX

struct Treebank {
    TextFile *file;
    bool owns_file;
    TreebankFormat format;
    unsigned field_count;           /* of every word's line; 0 until one is read */
    unsigned columns[COLUMN_COUNT]; /* each one's place among the fields, or NO_COLUMN */
    GPtrArray *lines;               /* the block, which starts at sentence->first_line */
    TreebankSentence *sentence;
};

static void clear_labels(void *item)
{
    TreebankLabels *labels = item;
    g_free(labels->tag);
    g_free(labels->class_name);
    g_free(labels->relation);
}

TreebankSentence *treebank_sentence_new(void)
{
    TreebankSentence *sentence = g_new0(TreebankSentence, 1);
    sentence->words = g_ptr_array_new_with_free_func(g_free);
    sentence->labels = g_array_new(FALSE, FALSE, sizeof(TreebankLabels));
    sentence->links = g_array_new(FALSE, FALSE, sizeof(TreebankLink));
    g_array_set_clear_func(sentence->labels, clear_labels);
    return sentence;
}

void treebank_sentence_free(TreebankSentence *sentence)
{
    if (!sentence)
        return;
    g_ptr_array_unref(sentence->words);
    g_array_unref(sentence->labels);
    g_array_unref(sentence->links);
    g_free(sentence);
}

/* Places count from 1; 0 is the root or the wall. */
static void add_link(TreebankSentence *sentence, uint32_t one, uint32_t other)
{
    TreebankLink link = {MIN(one, other) - 1, MAX(one, other) - 1};
    if (one > 0 && other > 0)
        g_array_append_val(sentence->links, link);
}

static char *copy_label(const char *label)
{
    return g_strdup(label && *label ? label : TREEBANK_BLANK);
}

void treebank_sentence_add(TreebankSentence *sentence, const char *word, TreebankLabels labels)
{
    labels.tag = copy_label(labels.tag);
    labels.class_name = copy_label(labels.class_name);
    labels.relation = copy_label(labels.relation);
    g_ptr_array_add(sentence->words, g_strdup(word));
    g_array_append_val(sentence->labels, labels);
    if (labels.head != TREEBANK_NO_HEAD)
        add_link(sentence, sentence->words->len, labels.head);
}

void treebank_sentence_append_text(const TreebankSentence *sentence, GString *text)
{
    for (guint place = 0; place < sentence->words->len; place++) {
        g_string_append(text, sentence->words->pdata[place]);
        g_string_append_c(text, place + 1 < sentence->words->len ? ' ' : '\n');
    }
}

Treebank *treebank_new(TextFile *file, TreebankFormat format)
{
    if (format == TREEBANK_EITHER && text_path_has_extension(text_file_name(file), ".conllu"))
        format = TREEBANK_CONLLU;
    Treebank *treebank = g_new(Treebank, 1);
    *treebank = (Treebank){
        .file = file,
        .format = format,
        .columns = {[ID] = 0, [FORM] = 1, [UPOS] = 3, [XPOS] = 4, [HEAD] = 6, [DEPREL] = 7},
        .lines = g_ptr_array_new_with_free_func(g_free)};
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
    treebank_sentence_free(treebank->sentence);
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
        treebank->sentence->last_line = text_file_line_number(treebank->file);
        if (treebank->lines->len == 0)
            treebank->sentence->first_line = treebank->sentence->last_line;
        if (treebank->lines->len == MOST_BLOCK_LINES)
            return text_file_refuse(treebank->file, treebank->sentence->first_line, error,
                                    "no blank line ends this sentence within %d lines",
                                    MOST_BLOCK_LINES);
        g_ptr_array_add(treebank->lines, g_strchug(g_strdup(line)));
    }
    return treebank->lines->len > 0 && error->code == ERROR_NONE;
}

/* A block of nothing but comments leaves the question open. */
static TreebankFormat format_of(const GPtrArray *lines)
{
    TreebankFormat format = TREEBANK_EITHER;
    for (unsigned index = 0; index < lines->len; index++) {
        const char *line = lines->pdata[index];
        if (treebank_is_conllu_line(line) || (*line == '#' && strstr(line, "global.columns")))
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

/* The columns' names, from CoNLL-U Plus's comment or a spreadsheet's first row; or NULL. */
static const char *column_names_in(const char *line)
{
    if (g_ascii_strncasecmp(line, "ID\t", strlen("ID\t")) == 0)
        return line;
    const char *equals = strchr(line, '=');
    return *line == '#' && equals && g_str_has_prefix(line + strspn(line, "# "), "global.columns")
               ? equals + 1
               : NULL;
}

static bool read_column_names(Treebank *treebank, const char *text, uint64_t line, Error *error)
{
    g_auto(GStrv) names = g_strsplit_set(text, " \t", -1);
    treebank->field_count = 0;
    for (unsigned column = 0; column < COLUMN_COUNT; column++)
        treebank->columns[column] = NO_COLUMN;
    for (char **name = names; *name; name++) {
        for (unsigned column = 0; column < COLUMN_COUNT; column++)
            if (g_ascii_strcasecmp(*name, COLUMN_NAMES[column]) == 0)
                treebank->columns[column] = treebank->field_count;
        treebank->field_count += **name != '\0';
    }
    return (treebank->columns[ID] == 0 && treebank->columns[FORM] != NO_COLUMN) ||
           text_file_refuse(treebank->file, line, error,
                            "the columns must start with ID, and include FORM");
}

/* Cuts the line up, and points `values` at its columns. Empty fields past the last do not count. */
static bool split_columns(Treebank *treebank, char *text, uint64_t line, char **values,
                          Error *error)
{
    unsigned count = 0, filled = 0;
    for (char *field = NULL; (field = strsep(&text, "\t")); count++) {
        filled = field[strspn(field, " ")] ? count + 1 : filled;
        for (unsigned column = 0; column < COLUMN_COUNT; column++)
            if (treebank->columns[column] == count)
                values[column] = field;
    }
    if (!treebank->field_count)
        treebank->field_count = count == SHORT_FIELDS ? SHORT_FIELDS : CONLLU_FIELDS;
    return (filled <= treebank->field_count && treebank->field_count <= count) ||
           text_file_refuse(treebank->file, line, error,
                            "CoNLL-U has %s separated by tabs, and this line has %u",
                            counted(treebank->field_count, "field"), count);
}

static bool is_word_line(const char *line)
{
    return g_ascii_isdigit(*line) && !strchr("-.", line[strspn(line, "0123456789")]);
}

static char *stripped(char *value)
{
    return value ? g_strstrip(value) : NULL;
}

static bool read_conllu_line(Treebank *treebank, char *text, uint64_t line, uint32_t length,
                             Error *error)
{
    char *values[COLUMN_COUNT] = {0};
    bool is_range_or_empty_node = g_ascii_isdigit(*text) && !is_word_line(text);
    if (!split_columns(treebank, text, line, values, error))
        return false;
    if (is_range_or_empty_node)
        return true;

    uint32_t id = 0, head = TREEBANK_NO_HEAD, expected = treebank->sentence->words->len + 1;
    if (!read_number(stripped(values[ID]), UINT32_MAX, &id) || id != expected)
        return text_file_refuse(treebank->file, line, error, "the ID is `%s` where %u belongs%s",
                                values[ID], expected,
                                id == 1 ? "; a blank line must end each sentence" : "");
    if (!values[FORM] || !*values[FORM])
        return text_file_refuse(treebank->file, line, error, "the FORM is empty");
    const char *given_head = stripped(values[HEAD]);
    if (given_head && *given_head && strcmp(given_head, TREEBANK_BLANK) != 0 &&
        (!read_number(given_head, length, &head) || head == id))
        return text_file_refuse(treebank->file, line, error,
                                "the HEAD `%s` is not 0 or another of the sentence's %s",
                                given_head, counted(length, "word"));
    /* spaCy writes a run of spaces as a word. */
    const char *form = stripped(values[FORM]);
    g_autofree char *word = with_white_space_as(*form ? form : " ", '_');
    treebank_sentence_add(treebank->sentence, word,
                          (TreebankLabels){stripped(values[UPOS]), stripped(values[XPOS]),
                                           stripped(values[DEPREL]), head, line});
    return true;
}

static bool read_conllu(Treebank *treebank, Error *error)
{
    uint32_t length = 0;
    for (unsigned index = 0; index < treebank->lines->len; index++)
        length += is_word_line(treebank->lines->pdata[index]);
    for (unsigned index = 0; index < treebank->lines->len; index++) {
        char *text = treebank->lines->pdata[index];
        uint64_t line = treebank->sentence->first_line + index;
        const char *names = column_names_in(text), *comment = text + strspn(text, "# ");
        if (names) {
            if (!read_column_names(treebank, names, line, error))
                return false;
        } else if (*text == '#') {
            treebank->sentence->opens_paragraph |=
                g_str_has_prefix(comment, "newdoc") || g_str_has_prefix(comment, "newpar");
        } else if (!read_conllu_line(treebank, text, line, length, error)) {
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
    GPtrArray *words = treebank->sentence->words;
    split_words(treebank->lines->pdata[0], words);
    if (words->len > 0 && strcmp(words->pdata[0], WALL) == 0)
        g_ptr_array_remove_index(words, 0);
    g_autofree bool *linked = g_new0(bool, words->len + 1);
    for (unsigned index = 1; index < treebank->lines->len; index++) {
        g_autoptr(GPtrArray) fields = g_ptr_array_new_with_free_func(g_free);
        split_words(treebank->lines->pdata[index], fields);
        uint32_t one = 0, other = 0;
        uint64_t line_number = treebank->sentence->first_line + index;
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
        add_link(treebank->sentence, one, other);
    }
    remove_brackets(words, linked);
    return true;
}

const TreebankSentence *treebank_next(Treebank *treebank, Error *error)
{
    treebank_sentence_free(treebank->sentence);
    const TreebankSentence *sentence = treebank->sentence = treebank_sentence_new();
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

TreebankSentence *treebank_take_next(Treebank *treebank, Error *error)
{
    return treebank_next(treebank, error) ? g_steal_pointer(&treebank->sentence) : NULL;
}
