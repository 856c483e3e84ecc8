/* Tells a corpus file's format, and writes its records out as text. */
#include "client/input/corpus_text.h"

#include <inttypes.h>
#include <string.h>

#include "client/input/json_lines.h"
#include "client/input/treebank.h"
#include "client/output/terminal.h"
#include "proto/prose.h"

enum { TELLING_BYTES = 1 << 16 };

static bool opens_like_conllu(const char *text)
{
    while ((*text == '#' || *text == '\n') && strchr(text, '\n'))
        text = strchr(text, '\n') + 1;
    if (!treebank_is_conllu_line(text) || *text != '1')
        return false;
    /* A sentence of tab-separated words may open with a number, but has no empty columns. */
    g_autofree char *line = g_strndup(text, strcspn(text, "\n"));
    return strstr(line, "\t_") != NULL;
}

static bool opens_like_ull(const char *text)
{
    const char *second_line = strchr(text + strspn(text, "\n"), '\n');
    return second_line && g_str_has_prefix(second_line, "\n0 ###LEFT-WALL### ");
}

/* "treebank" is CoNLL-U or ULL. NULL on an error. */
static const char *format_of(TextFile *file, const Value *options, bool prompt, Error *error)
{
    const char *given = field_string(options, "input_format"), *name = text_file_name(file);
    const char *start = text_file_start(file, prompt ? 1 : TELLING_BYTES, error);
    if (!start || (given && strcmp(given, "auto") != 0))
        return start ? given : NULL;
    if (text_path_has_extension(name, ".conllu"))
        return "conllu";
    if (text_path_has_extension(name, ".ull"))
        return "ull";
    if (field_bool(options, "parses"))
        return "treebank";
    if (text_path_has_extension(name, ".jsonl") || text_path_has_extension(name, ".ndjson") ||
        text_path_has_extension(name, ".json") || value_field(options, "text_field"))
        return "jsonl";

    bool is_treebank = opens_like_conllu(start) || opens_like_ull(start);
    if (!is_treebank && !json_lines_opens(start + strspn(start, "\n")))
        return "text";
    terminal_warn("%s: reading it as %s; --input-format text reads it as it stands", name,
                  is_treebank ? "a treebank" : "JSON Lines");
    return is_treebank ? "treebank" : "jsonl";
}

bool corpus_text_open(CorpusText *text, const char *path, const Value *options, bool prompt,
                      Error *error)
{
    *text = (CorpusText){.file = text_file_open(path, field_string(options, "encoding"), error),
                         .tokenized = field_bool(options, "tokenized"),
                         .document = field_string(options, "document"),
                         .has_links = field_bool(options, "parses")};
    const char *format = text->file ? format_of(text->file, options, prompt, error) : NULL;
    if (!format)
        return false;
    if (strcmp(format, "text") != 0)
        text->places = g_array_new(FALSE, FALSE, sizeof(RecordPlace));
    if (strcmp(format, "jsonl") == 0) {
        const char *field = field_string(options, "text_field");
        text->text_field = field ? field : "text";
        text->record_is_document = !text->document;
    } else if (text->places) {
        TreebankFormat named = strcmp(format, "ull") == 0 ? TREEBANK_ULL : TREEBANK_CONLLU;
        text->treebank =
            treebank_new(text->file, strcmp(format, "treebank") == 0 ? TREEBANK_EITHER : named);
        text->tokenized = true;
    }
    if (!text->document)
        text->document = text->tokenized && !text->text_field ? "line" : "paragraph";
    return text->treebank || !text->has_links ||
           error_set(error, ERROR_USAGE, "--parses needs CoNLL-U or ULL, not %s", format);
}

void corpus_text_close(CorpusText *text)
{
    treebank_close(text->treebank);
    text_file_close(text->file);
    if (text->places)
        g_array_unref(text->places);
    *text = (CorpusText){0};
}

/* A record becomes one paragraph. Its own blank lines must then end sentences but no document,
 * which is what the daemon makes of a paragraph separator. */
static void append_as_paragraph(GString *buffer, const char *record, bool tokenized)
{
    size_t start = buffer->len;
    bool after_blank = false;
    while (*record) {
        const char *end = record + strcspn(record, "\n");
        bool blank = text_has_no_words(record, end, tokenized);
        if (!blank && buffer->len > start) {
            if (after_blank && !tokenized)
                g_string_append_unichar(buffer, PARAGRAPH_SEPARATOR);
            g_string_append_c(buffer, '\n');
        }
        if (!blank)
            g_string_append_len(buffer, record, end - record);
        after_blank = blank;
        record = end + (*end == '\n');
    }
}

static bool read_record(CorpusText *text, GString *buffer, RecordPlace *place, Error *error)
{
    g_autofree char *record = json_lines_next(text->file, text->text_field, error);
    if (!record)
        return false;
    if (text->record_is_document)
        append_as_paragraph(buffer, record, text->tokenized);
    else
        g_string_append(buffer, record);
    g_string_append(buffer, "\n\n");
    place->first_line = place->last_line = text_file_line_number(text->file);
    return true;
}

static void append_links(CorpusText *text, GString *buffer, const TreebankSentence *sentence)
{
    if (sentence->links->len == 0 && sentence->words->len > 1 && !text->warned) {
        terminal_warn("%s, line %" PRIu64 ": this sentence has no links; it and any others like it "
                      "give no sections",
                      text_file_name(text->file), sentence->first_line);
        text->warned = true;
    }
    g_string_append_c(buffer, '\t');
    for (unsigned index = 0; index < sentence->links->len; index++) {
        const TreebankLink *link = &g_array_index(sentence->links, TreebankLink, index);
        char written[32];
        snprintf(written, sizeof written, " %u-%u", link->left + 1, link->right + 1);
        g_string_append(buffer, written + (index == 0));
    }
}

static bool read_sentence(CorpusText *text, GString *buffer, RecordPlace *place, Error *error)
{
    const TreebankSentence *sentence = treebank_next(text->treebank, error);
    if (!sentence)
        return false;
    if (sentence->opens_paragraph)
        g_string_append_c(buffer, '\n');
    for (unsigned index = 0; index < sentence->words->len; index++) {
        if (index > 0)
            g_string_append_c(buffer, ' ');
        g_string_append(buffer, sentence->words->pdata[index]);
    }
    if (text->has_links)
        append_links(text, buffer, sentence);
    g_string_append_c(buffer, '\n');
    place->first_line = sentence->first_line;
    place->last_line = sentence->last_line;
    return true;
}

bool corpus_text_read(CorpusText *text, GString *buffer, Error *error)
{
    if (!text->places)
        return text_file_read(text->file, buffer, error);
    size_t before = buffer->len;
    RecordPlace place = {0};
    if (!(text->treebank ? read_sentence : read_record)(text, buffer, &place, error))
        return false;
    place.end = text->size += buffer->len - before;
    g_array_append_val(text->places, place);
    return true;
}
