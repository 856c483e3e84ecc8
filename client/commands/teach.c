/* The commands that teach a model. These are the only ones that send it a treebank's labels. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "client/commands/learning.h"
#include "client/input/corpus_input.h"
#include "client/input/treebank.h"
#include "client/output/parses/formats.h"
#include "client/output/terminal.h"
#include "proto/wire/frame.h"

enum { UPOS, HEADS, RELATIONS, PLACES, COLUMN_COUNT };
static const char *const COLUMN_KEYS[COLUMN_COUNT] = {"upos", "heads", "relations", "places"};

/* A lesson goes in one request, beside a few other fields. */
enum { MOST_LESSON_BYTES = FRAME_MAX_BYTES - (1 << 20), STRING_HEADER_BYTES = 5 };

typedef struct {
    GString *text;
    GPtrArray *columns[COLUMN_COUNT]; /* a string for each sentence */
    size_t label_bytes;
} Draft;

static void draft_clear(Draft *draft)
{
    g_string_free(draft->text, TRUE);
    for (unsigned column = 0; column < COLUMN_COUNT; column++)
        g_ptr_array_unref(draft->columns[column]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

static char *joined_labels(const TreebankSentence *sentence, unsigned column)
{
    GString *text = g_string_new(NULL);
    for (guint place = 0; place < sentence->labels->len; place++) {
        const TreebankLabels *labels = treebank_labels(sentence, place);
        size_t start = g_string_append(text, place > 0 ? " " : "")->len;
        if (column != HEADS)
            g_string_append(text, column == UPOS ? labels->tag : labels->relation);
        else if (labels->head == TREEBANK_NO_HEAD)
            g_string_append(text, TREEBANK_BLANK);
        else
            g_string_append_printf(text, "%u", labels->head);
        g_strdelimit(text->str + start, " ", '_');
    }
    return g_string_free(text, FALSE);
}

static void add_sentence(Draft *draft, const TreebankSentence *sentence, const char *name)
{
    treebank_sentence_append_text(sentence, draft->text);
    for (unsigned column = 0; column < COLUMN_COUNT; column++) {
        char *value = column == PLACES ? g_strdup_printf("%s, the sentence at line %" PRIu64, name,
                                                         treebank_labels(sentence, 0)->line)
                                       : joined_labels(sentence, column);
        g_ptr_array_add(draft->columns[column], value);
        draft->label_bytes += strlen(value) + STRING_HEADER_BYTES;
    }
}

static bool read_file(Draft *draft, const char *path, const char *encoding, Error *error)
{
    g_autoptr(TextFile) file = text_file_open(path, encoding, error);
    if (!file)
        return false;
    g_autoptr(Treebank) treebank = treebank_new(file, TREEBANK_CONLLU);
    g_autofree char *name = g_filename_display_name(text_file_name(file));
    size_t size_before = draft->text->len;
    for (const TreebankSentence *sentence = NULL; (sentence = treebank_next(treebank, error));) {
        add_sentence(draft, sentence, name);
        if (draft->text->len + draft->label_bytes > MOST_LESSON_BYTES)
            return text_file_refuse(file, sentence->first_line, error,
                                    "one `teach` takes %d MiB of words and labels, which end here",
                                    MOST_LESSON_BYTES >> 20);
    }
    if (draft->text->len == size_before)
        error_set(error, ERROR_BAD_INPUT, "%s holds no sentences", name);
    return error->code == ERROR_NONE;
}

static bool pack_lesson(Invocation *invocation, Packer *params)
{
    g_auto(Draft) draft = {.text = g_string_new(NULL)};
    for (unsigned column = 0; column < COLUMN_COUNT; column++)
        draft.columns[column] = g_ptr_array_new_with_free_func(g_free);
    const char *encoding = field_string(invocation->options, "encoding");
    for (char **path = invocation->arguments; *path; path++)
        if (!read_file(&draft, *path, encoding, &invocation->error))
            return false;

    pack_binary(params, "text", draft.text->str, draft.text->len);
    pack_bool(params, "tokenized", true);
    for (unsigned column = 0; column < COLUMN_COUNT; column++) {
        pack_array(params, COLUMN_KEYS[column]);
        for (guint i = 0; i < draft.columns[column]->len; i++)
            pack_string(params, NULL, draft.columns[column]->pdata[i]);
        pack_end(params);
    }
    return true;
}

static void print_taught(const Value *result)
{
    terminal_print("sentences  %" PRIu64 " (%" PRIu64 " given now, in place of %" PRIu64 ")\n",
                   field_uint(result, "sentences"), field_uint(result, "added"),
                   field_uint(result, "replaced"));
    terminal_print("words      %" PRIu64 " (%" PRIu64 " with a tag, %" PRIu64
                   " with a head, %" PRIu64 " with a relation to it)\n",
                   field_uint(result, "tokens"), field_uint(result, "tagged"),
                   field_uint(result, "attached"), field_uint(result, "related"));
}

static bool run_teach(Invocation *invocation)
{
    bool undoes = field_bool(invocation->options, "undo");
    if (undoes == (invocation->arguments[0] != NULL))
        return error_set(&invocation->error, ERROR_USAGE,
                         undoes ? "--undo takes no file"
                                : "give a CoNLL-U file, or - for standard input");
    if (undoes)
        return run_undo(invocation);
    g_autoptr(Packer) params = invocation_params(invocation, "teach");
    if (!pack_lesson(invocation, params))
        return false;
    g_autoptr(Message) result = invocation_call(invocation, "teach", params);
    return conclude_job(invocation, result, print_taught);
}

static void print_untaught(const Value *result)
{
    terminal_print("Sentences dropped: %" PRIu64 ". `lgctl teach --undo` brings them back.\n",
                   field_uint(result, "sentences"));
}

static void print_suggestions(const Value *result)
{
    const Value *sentences = value_field(result, "sentences");
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < value_length(sentences); i++) {
        g_autoptr(Sentence) sentence = sentence_new(value_item(sentences, i));
        conllu_append(text, sentence, i + 1,
                      (TreebankStyle){.for_terminal = isatty(STDOUT_FILENO)});
    }
    fwrite(text->str, 1, text->len, stdout);
}

const Command teach_commands[] = {
    {.name = "teach",
     .usage = "FILE...",
     .summary = "learn UPOS, heads and relations from CoNLL-U, whole or in part",
     .method = "teach",
     .hidden = "text tokenized document upos heads relations places",
     .flags = FIELDS({.name = "undo",
                      .type = FIELD_BOOL,
                      .summary = "return to the grammar before its last change, such as a `teach`"},
                     DETACH_FLAG, ENCODING_FLAG),
     .run = run_teach},
    {.name = "unteach", .method = "unteach", .print = print_untaught},
    {.name = "suggest",
     .summary = "print the sentences most worth annotating next, as CoNLL-U to correct",
     .method = "suggest",
     .print = print_suggestions},
    {0},
};
