/* Only the treebank's words go to the daemon: its tags and links stay in this process. */
#include "client/commands/eval.h"

#include <inttypes.h>

#include "client/commands/scores.h"
#include "client/output/parses/sentence.h"
#include "client/output/sheet.h"
#include "client/output/terminal.h"
#include "proto/wire/counted.h"

enum { BATCH_BYTES = 1 << 20 };

typedef struct {
    Invocation *invocation;
    const char *path;
    Treebank *gold;
    Scores *scores;
    uint64_t done;       /* sentences */
    uint64_t overlinked; /* of those, the predicted ones with more links than a tree */
} Evaluation;

/* The next sentences, and their words as tokenized text. Empty at the end. */
static GPtrArray *read_batch(Evaluation *evaluation, GString *text)
{
    GPtrArray *batch = g_ptr_array_new_with_free_func((GDestroyNotify)treebank_sentence_free);
    TreebankSentence *gold = NULL;

    while (text->len < BATCH_BYTES &&
           (gold = treebank_take_next(evaluation->gold, &evaluation->invocation->error))) {
        g_ptr_array_add(batch, gold);
        treebank_sentence_append_text(gold, text);
    }
    return batch;
}

static bool check_length(Evaluation *evaluation, const TreebankSentence *gold, uint32_t predicted)
{
    evaluation->done++;
    if (gold->words->len == predicted)
        return true;
    return error_set(&evaluation->invocation->error, ERROR_BAD_INPUT,
                     "%s: sentence %" PRIu64 " has %s, but its parse has %u", evaluation->path,
                     evaluation->done, counted(gold->words->len, "word"), predicted);
}

/* The tree in `heads` counts, and not a TMFG's further links, which would buy recall. */
static bool score_parse(Evaluation *evaluation, const TreebankSentence *gold, const Value *parsed)
{
    g_autoptr(Sentence) sentence = sentence_new(parsed);
    g_autoptr(TreebankSentence) predicted = treebank_sentence_new();

    if (!check_length(evaluation, gold, sentence->length))
        return false;
    for (uint32_t place = 0; place < sentence->length; place++) {
        TreebankLabels labels = {.tag = (char *)sentence_tag(sentence, place),
                                 .class_name = (char *)sentence->classes[place],
                                 .relation = (char *)sentence_relation(sentence, place),
                                 .head =
                                     sentence->heads ? sentence->heads[place] : TREEBANK_NO_HEAD};
        treebank_sentence_add(predicted, sentence->words[place], labels);
    }
    scores_add(evaluation->scores, gold, predicted);
    return true;
}

static bool score_model(Evaluation *evaluation)
{
    Invocation *invocation = evaluation->invocation;

    for (;;) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(GPtrArray) batch = read_batch(evaluation, text);
        if (invocation->error.code != ERROR_NONE || batch->len == 0)
            return invocation->error.code == ERROR_NONE;

        g_autoptr(Packer) params = invocation_params(invocation, "parse");
        pack_binary(params, "text", text->str, text->len);
        pack_bool(params, "tokenized", true);
        g_autoptr(Message) result = invocation_call(invocation, "parse", params);
        if (!result)
            return false;
        const Value *parses = value_field(message_root(result), "sentences");
        for (guint i = 0; i < batch->len; i++)
            if (!score_parse(evaluation, batch->pdata[i], value_item(parses, i)))
                return false;
        terminal_progress("sentences scored:", evaluation->done, 0);
    }
}

static bool score_file(Evaluation *evaluation, const char *path)
{
    Error *error = &evaluation->invocation->error;
    g_autoptr(Treebank) file =
        treebank_open(path, field_string(evaluation->invocation->options, "encoding"), error);

    while (file) {
        const TreebankSentence *gold = treebank_next(evaluation->gold, error);
        const TreebankSentence *predicted = treebank_next(file, error);
        if (!gold && !predicted)
            break;
        if (!gold || !predicted)
            return error_set(error, ERROR_BAD_INPUT, "%s ends after %s, and %s does not",
                             gold ? path : evaluation->path, counted(evaluation->done, "sentence"),
                             gold ? evaluation->path : path);
        if (!check_length(evaluation, gold, predicted->words->len))
            return false;
        evaluation->overlinked += predicted->links->len >= predicted->words->len;
        scores_add(evaluation->scores, gold, predicted);
    }
    return error->code == ERROR_NONE;
}

static void print_scores(const Value *result)
{
    static const char *const rows[][2] = {
        {"links", "of the treebank's links were found"},
        {"adjacent", "would be, by linking each word to the next"},
        {"crossing", "of the parses have links that cross"},
        {"many_to_one", "of the words have their class's commonest tag"},
        {"v_measure", "agreement of classes and tags"},
        {"upos", "of the words have the right tag"},
        {"uas", "have the right head"},
        {"las", "have the right head and relation"},
    };

    terminal_print("%s, %s", counted(field_uint(result, "sentences"), "sentence"),
                   counted(field_uint(result, "tokens"), "token"));
    if (value_field(result, "classes"))
        terminal_print(", %s", counted(field_uint(result, "classes"), "class"));
    terminal_print("\n");
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (value_field(result, rows[i][0]))
            terminal_print("%-12s %5.1f%%  %s\n", rows[i][0], field_double(result, rows[i][0]),
                           rows[i][1]);
}

static void warn_of_gaps(const Value *result)
{
    if (!value_field(result, "links"))
        terminal_warn("no link scores: the treebank has no links between words");
    else if (field_uint(result, "unparsed") > 0)
        terminal_warn("sentences without a parse, whose links count as missed: %" PRIu64,
                      field_uint(result, "unparsed"));
    if (!value_field(result, "classes"))
        terminal_warn("no class scores: they take UPOS tags in the treebank, and learned classes");
}

bool run_eval(Invocation *invocation)
{
    const char *path = field_string(invocation->options, "treebank");
    const char *predicted = field_string(invocation->options, "predicted");
    g_autoptr(Treebank) gold =
        treebank_open(path, field_string(invocation->options, "encoding"), &invocation->error);
    g_autoptr(Scores) scores = scores_new();
    Evaluation evaluation = {invocation, path, gold, scores, 0, 0};

    if (!gold || !(predicted ? score_file(&evaluation, predicted) : score_model(&evaluation)))
        return false;
    if (evaluation.done == 0)
        return error_set(&invocation->error, ERROR_BAD_INPUT, "%s holds no sentences", path);
    g_autoptr(Packer) packer = packer_new();
    scores_pack(scores, packer);
    g_autoptr(Message) result = message_from_packer(packer);
    invocation_print(invocation, message_root(result), sheet_is_wanted() ? NULL : print_scores);
    warn_of_gaps(message_root(result));
    if (evaluation.overlinked > 0)
        terminal_warn("parses with more links than a tree, which flatter `links`: %" PRIu64,
                      evaluation.overlinked);
    return true;
}
