#include "daemon/methods/sentences.h"

#include <stdlib.h>
#include <string.h>

#include "daemon/methods/common.h"

enum { MAX_REQUEST_SENTENCES = 1 << 21 };

/* Each token's class, on the host; NULL without classes. */
static uint32_t *tags_of(Call *call, const Classes *classes, const Passage *passage)
{
    if (!classes || !passage)
        return NULL;
    g_autoptr(Buffer) tags = model_tag(call->task, call->model, passage);
    return buffer_download(call->task, tags, passage->token_count * sizeof(uint32_t));
}

/* `tags` are the sentence's own. */
static void pack_words(Call *call, uint32_t sentence, const Classes *classes, const uint32_t *tags)
{
    const Batch *batch = call->batch;
    uint32_t start = batch->sentence_starts[sentence];
    uint32_t length = batch->sentence_starts[sentence + 1] - start;
    pack_array(call->result, "words");
    for (uint32_t i = 0; i < length; i++)
        pack_string(call->result, NULL, batch->forms[batch->tokens[start + i]].spelling);
    pack_end(call->result);
    pack_array(call->result, "classes");
    for (uint32_t i = 0; i < length; i++)
        pack_string(call->result, NULL, tags && tags[i] != NO_ID ? classes->names[tags[i]] : NULL);
    pack_end(call->result);
}

/* The reply has some 60 bytes for each sentence, however short that is. */
static bool check_size(Call *call)
{
    if (call->batch->sentence_count > MAX_REQUEST_SENTENCES)
        task_fail(call->task, ERROR_BAD_INPUT,
                  "the text has %u sentences, and one request takes at most %d: send it in parts",
                  call->batch->sentence_count, MAX_REQUEST_SENTENCES);
    return task_ok(call->task);
}

/* How many sentences to take next; 0 at the end, or on failure. Others run between stretches. */
static uint32_t next_stretch(Call *call, const char *stage, uint32_t first)
{
    const Batch *batch = call->batch;
    if (first == batch->sentence_count || !task_ok(call->task) ||
        (first > 0 && !task_step(call->task, stage, first, batch->sentence_count)))
        return 0;
    return chart_sentences_that_fit(call->task, batch->sentence_starts + first,
                                    batch->sentence_count - first);
}

static void tag_stretch(Call *call, uint32_t first, uint32_t count)
{
    const Classes *classes = call->model->grammar->classes;
    g_autoptr(Passage) passage =
        passage_from_batch(call->task, call->model->counts, call->batch, first, count);
    g_autofree uint32_t *tags = tags_of(call, classes, passage);
    for (uint32_t i = 0; i < count && task_ok(call->task); i++) {
        pack_map(call->result, NULL);
        pack_words(call, first + i, classes, tags + passage->host_starts[i]);
        pack_end(call->result);
    }
}

void handle_tag(Call *call)
{
    if (!model_needs_classes(call->task, call->model) || !check_size(call))
        return;
    pack_array(call->result, "sentences");
    for (uint32_t first = 0, count; (count = next_stretch(call, "tagging", first)); first += count)
        tag_stretch(call, first, count);
    pack_end(call->result);
}

static int in_sentence_order(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

/* Points the links away from the root. Of a graph with cycles, this takes a spanning tree. */
static void pack_heads(Packer *result, const uint32_t *links, uint32_t link_count, uint32_t length,
                       uint32_t root)
{
    uint32_t heads[MAX_PARSE_WORDS], queue[MAX_PARSE_WORDS] = {root}, queued = 1;
    memset(heads, 0xff, sizeof heads);
    heads[root] = 0;
    for (uint32_t next = 0; next < queued; next++) {
        for (uint32_t i = 0; i < link_count; i++) {
            uint32_t left = LINK_LEFT(links[i]), right = LINK_RIGHT(links[i]), head = queue[next];
            uint32_t other = left == head ? right : right == head ? left : head;
            if (heads[other] == NO_ID) {
                heads[other] = head + 1;
                queue[queued++] = other;
            }
        }
    }
    pack_array(result, "heads");
    for (uint32_t i = 0; i < length; i++)
        pack_uint(result, NULL, heads[i]);
    pack_end(result);
}

static void pack_links(Packer *result, uint32_t *links, uint32_t count, uint32_t length,
                       uint32_t root)
{
    qsort(links, count, sizeof *links, in_sentence_order);
    pack_array(result, "links");
    for (uint32_t i = 0; i < count; i++) {
        pack_array(result, NULL);
        pack_uint(result, NULL, LINK_LEFT(links[i]) + 1);
        pack_uint(result, NULL, LINK_RIGHT(links[i]) + 1);
        pack_end(result);
    }
    pack_end(result);
    if (root == NO_ID)
        pack_nil(result, "heads");
    else
        pack_heads(result, links, count, length, root);
    pack_bool(result, "too_long", root == NO_ID);
}

/* The links are by the grammar of `parsing`. Returns how many of the sentences were too long. */
static uint32_t parse_stretch(Call *call, Model *parsing, Parser parser, uint32_t first,
                              uint32_t count)
{
    Task *task = call->task;
    Model *model = call->model;
    const Classes *classes = model->grammar->classes;
    g_autoptr(Passage) passage = passage_from_batch(task, model->counts, call->batch, first, count);
    g_autoptr(Parses) parses = model_parse(task, parsing, passage, parser);
    if (!parses)
        return 0;
    g_autofree uint32_t *tags = tags_of(call, classes, passage);
    g_autofree uint32_t *roots = buffer_download(task, parses->roots, count * sizeof *roots);
    g_autofree uint32_t *links =
        buffer_download(task, parses->links, parses->link_count * sizeof *links);

    uint32_t too_long = 0;
    for (uint32_t i = 0; i < count && task_ok(task); i++) {
        const uint32_t *bounds = parses->host_link_starts + i;
        pack_map(call->result, NULL);
        pack_words(call, first + i, classes, tags ? tags + passage->host_starts[i] : NULL);
        pack_links(call->result, links + bounds[0], bounds[1] - bounds[0],
                   passage_length(passage, i), roots[i]);
        pack_end(call->result);
        too_long += roots[i] == NO_ID;
    }
    return too_long;
}

/* A distance weight asks for mutual information between words, whatever the model has learned. */
static Model *model_to_parse_by(const Call *call)
{
    const Value *weight = value_field(call->params, "distance_weight");
    if (!weight)
        return model_snapshot(call->model, NULL, true);
    g_autoptr(Grammar) plain = grammar_new();
    plain->linker.distance_weight = (float)value_double(weight);
    return model_snapshot(call->model, plain, true);
}

void handle_parse(Call *call)
{
    Parser parser = PARSER_PLANAR;
    parser_named(field_string(call->params, "parser"), &parser);
    if (!call_needs_text(call) || !check_size(call))
        return;
    g_autoptr(Model) parsing = model_to_parse_by(call);

    uint32_t too_long = 0;
    pack_array(call->result, "sentences");
    for (uint32_t first = 0, count; (count = next_stretch(call, "parsing", first)); first += count)
        too_long += parse_stretch(call, parsing, parser, first, count);
    pack_end(call->result);
    pack_uint(call->result, "too_long", too_long);
}
