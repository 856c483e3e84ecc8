/* Only the treebank's words go to the daemon: its tags and links stay in this process. */
#include "client/commands/eval.h"

#include <inttypes.h>

#include "client/commands/scores.h"
#include "client/output/parses/sentence.h"
#include "client/output/terminal.h"

enum { BATCH_BYTES = 1 << 20 };

typedef struct {
    Invocation *invocation;
    const char *path;
    Treebank *gold;
    Scores *scores;
    uint64_t done;       /* sentences */
    uint64_t overlinked; /* of those, the predicted ones with more links than a tree */
} Evaluation;

static void *copy_string(const void *text, void *unused)
{
    (void)unused;
    return g_strdup(text);
}

static GPtrArray *copy_strings(GPtrArray *strings)
{
    GPtrArray *copy = g_ptr_array_new_full(strings->len, g_free);
    g_ptr_array_extend(copy, strings, copy_string, NULL);
    return copy;
}

static void clear_gold(void *item)
{
    TreebankSentence *gold = item;
    g_ptr_array_unref(gold->words);
    g_ptr_array_unref(gold->tags);
    g_array_unref(gold->links);
}

/* The next sentences, and their words as tokenized text. Empty at the end. */
static GArray *read_batch(Evaluation *evaluation, GString *text)
{
    GArray *batch = g_array_new(FALSE, FALSE, sizeof(TreebankSentence));
    const TreebankSentence *gold = NULL;

    g_array_set_clear_func(batch, clear_gold);
    while (text->len < BATCH_BYTES &&
           (gold = treebank_next(evaluation->gold, &evaluation->invocation->error))) {
        TreebankSentence copy = {.words = copy_strings(gold->words),
                                 .tags = copy_strings(gold->tags),
                                 .links = g_array_copy(gold->links)};
        g_array_append_val(batch, copy);
        for (guint place = 0; place < gold->words->len; place++)
            g_string_append_printf(text, "%s%c", (char *)gold->words->pdata[place],
                                   place + 1 < gold->words->len ? ' ' : '\n');
    }
    return batch;
}

static bool check_length(Evaluation *evaluation, const TreebankSentence *gold, uint32_t predicted)
{
    evaluation->done++;
    if (gold->words->len == predicted)
        return true;
    return error_set(&evaluation->invocation->error, ERROR_BAD_INPUT,
                     "%s: sentence %" PRIu64 " has %u words, but its parse has %u",
                     evaluation->path, evaluation->done, gold->words->len, predicted);
}

/* The tree in `heads` counts, and not a TMFG's further links, which would buy recall. */
static bool score_parse(Evaluation *evaluation, const TreebankSentence *gold, const Value *parsed)
{
    g_autoptr(Sentence) sentence = sentence_new(parsed);
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(TreebankLink));

    if (!check_length(evaluation, gold, sentence->length))
        return false;
    for (uint32_t place = 0; sentence->heads && place < sentence->length; place++) {
        uint32_t head = sentence->heads[place];
        TreebankLink link = {MIN(place, head - 1), MAX(place, head - 1)};
        if (head > 0)
            g_array_append_val(links, link);
    }
    scores_add(evaluation->scores, gold, links, sentence->classes);
    return true;
}

static bool score_model(Evaluation *evaluation)
{
    Invocation *invocation = evaluation->invocation;

    for (;;) {
        g_autoptr(GString) text = g_string_new(NULL);
        g_autoptr(GArray) batch = read_batch(evaluation, text);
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
            if (!score_parse(evaluation, &g_array_index(batch, TreebankSentence, i),
                             value_item(parses, i)))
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
            return error_set(
                error, ERROR_BAD_INPUT, "%s ends after %" PRIu64 " sentences, and %s does not",
                gold ? path : evaluation->path, evaluation->done, gold ? evaluation->path : path);
        if (!check_length(evaluation, gold, predicted->words->len))
            return false;
        evaluation->overlinked += predicted->links->len >= predicted->words->len;
        scores_add(evaluation->scores, gold, predicted->links,
                   predicted->classes->len ? (const char *const *)predicted->classes->pdata : NULL);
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
    };

    terminal_print("%" PRIu64 " sentences, %" PRIu64 " tokens", field_uint(result, "sentences"),
                   field_uint(result, "tokens"));
    if (value_field(result, "classes"))
        terminal_print(", %" PRIu64 " classes", field_uint(result, "classes"));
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
    invocation_print(invocation, message_root(result), print_scores);
    warn_of_gaps(message_root(result));
    if (evaluation.overlinked > 0)
        terminal_warn("parses with more links than a tree, which flatter `links`: %" PRIu64,
                      evaluation.overlinked);
    return true;
}
