#include "daemon/methods/sentences.h"

#include <stdlib.h>
#include <string.h>

#include "daemon/methods/common.h"
#include "daemon/methods/teach.h"
#include "proto/wire/counted.h"

enum { MAX_REQUEST_SENTENCES = 1 << 21 };

/* A stretch of the request's sentences, with all that the grammar says of their tokens. */
typedef struct {
    uint32_t first; /* sentence */
    Passage *passage;
    uint32_t *classes;      /* NULL without any */
    Annotation *annotation; /* NULL unless the model was taught, and that is wanted */
} Stretch;

static bool uses_teaching(const Call *call)
{
    return call->model->grammar->annotator && !field_bool(call->params, "untaught");
}

/* `wanted` is for model_annotate. */
static Stretch stretch_new(Call *call, uint32_t first, uint32_t count, unsigned wanted)
{
    Task *task = call->task;
    Passage *passage = passage_from_batch(task, call->model->counts, call->batch, first, count);
    Stretch stretch = {.first = first, .passage = passage};
    g_autoptr(Buffer) classes = model_tag_if_classed(task, call->model, passage);
    if (classes)
        stretch.classes = buffer_download(task, classes, passage->token_count * sizeof(uint32_t));
    if (uses_teaching(call))
        stretch.annotation = model_annotate(task, call->model, passage, classes, wanted);
    return stretch;
}

static void stretch_clear(Stretch *stretch)
{
    passage_free(stretch->passage);
    g_free(stretch->classes);
    annotation_free(stretch->annotation);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stretch, stretch_clear)

/* `sentence` counts from the stretch's first. */
static void pack_words(Call *call, const Stretch *stretch, uint32_t sentence)
{
    uint32_t start = stretch->passage->host_starts[sentence];
    uint32_t length = passage_length(stretch->passage, sentence);
    call_pack_sentence(call, stretch->first + sentence);
    pack_array(call->result, "classes");
    for (uint32_t i = 0; i < length; i++) {
        uint32_t class_id = stretch->classes ? stretch->classes[start + i] : NO_ID;
        pack_string(call->result, NULL,
                    class_id != NO_ID ? call->model->grammar->classes->names[class_id] : NULL);
    }
    pack_end(call->result);
    if (stretch->annotation)
        annotation_pack_tags(stretch->annotation, start, length, call->result);
}

/* The reply has some 60 bytes for each sentence, however short that is. */
static bool check_size(Call *call)
{
    if (call->batch->sentence_count > MAX_REQUEST_SENTENCES)
        task_fail(call->task, ERROR_BAD_INPUT,
                  "the text has %s, and one request takes at most %d: send it in parts",
                  counted(call->batch->sentence_count, "sentence"), MAX_REQUEST_SENTENCES);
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
    g_auto(Stretch) stretch = stretch_new(call, first, count, 0);
    for (uint32_t i = 0; i < count && task_ok(call->task); i++) {
        pack_map(call->result, NULL);
        pack_words(call, &stretch, i);
        pack_end(call->result);
    }
}

void handle_tag(Call *call)
{
    if (!(uses_teaching(call) || model_needs_classes(call->task, call->model)) || !check_size(call))
        return;
    pack_array(call->result, "sentences");
    for (uint32_t first = 0, count; (count = next_stretch(call, "tagging", first)); first += count)
        tag_stretch(call, first, count);
    pack_end(call->result);
    pack_uint(call->result, "cut_sentences", call->batch->cut_sentences);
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

static void pack_links(Packer *result, uint32_t *links, uint32_t count)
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
}

static void pack_taught_tree(Packer *result, const Stretch *stretch, uint32_t sentence)
{
    uint32_t start = stretch->passage->host_starts[sentence], links[MAX_PARSE_WORDS], count = 0;
    uint32_t length = passage_length(stretch->passage, sentence);
    const uint16_t *heads = stretch->annotation->heads + start;
    for (uint32_t i = 0; i < length; i++)
        if (heads[i] != 0 && heads[i] != NO_HEAD)
            links[count++] = LINK(MIN(i, heads[i] - 1u), MAX(i, heads[i] - 1u));
    pack_links(result, links, count);
    annotation_pack_tree(stretch->annotation, start, length, result);
}

/* Parses, on the host. */
typedef struct {
    Parses *parses;
    uint32_t *roots, *links;
} Found;

static Found find_links(Task *task, Model *parsing, const Passage *passage, Parser parser)
{
    Parses *parses = model_parse(task, parsing, passage, parser);
    if (!parses)
        return (Found){0};
    return (Found){parses,
                   buffer_download(task, parses->roots, passage->sentence_count * sizeof(uint32_t)),
                   buffer_download(task, parses->links, parses->link_count * sizeof(uint32_t))};
}

static void found_clear(Found *found)
{
    parses_free(found->parses);
    g_free(found->roots);
    g_free(found->links);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Found, found_clear)

static void pack_found_links(Packer *result, const Found *found, uint32_t sentence, uint32_t length)
{
    const uint32_t *bounds = found->parses->host_link_starts + sentence;
    uint32_t *links = found->links + bounds[0], count = bounds[1] - bounds[0];
    pack_links(result, links, count);
    if (found->roots[sentence] == NO_ID)
        pack_nil(result, "heads");
    else
        pack_heads(result, links, count, length, found->roots[sentence]);
}

/* The links are by the grammar of `parsing`. Returns how many of the sentences were too long. */
static uint32_t parse_stretch(Call *call, Model *parsing, Parser parser, uint32_t first,
                              uint32_t count)
{
    bool is_taught = uses_teaching(call) && parser == PARSER_PLANAR &&
                     annotator_has_trees(parsing->grammar->annotator);
    g_auto(Stretch) stretch = stretch_new(call, first, count, is_taught ? ANNOTATE_TREES : 0);
    g_auto(Found) found =
        is_taught ? (Found){0} : find_links(call->task, parsing, stretch.passage, parser);

    uint32_t too_long = 0;
    for (uint32_t i = 0; i < count && task_ok(call->task); i++) {
        uint32_t length = passage_length(stretch.passage, i);
        pack_map(call->result, NULL);
        pack_words(call, &stretch, i);
        if (is_taught)
            pack_taught_tree(call->result, &stretch, i);
        else
            pack_found_links(call->result, &found, i, length);
        pack_bool(call->result, "too_long", length > MAX_PARSE_WORDS);
        pack_end(call->result);
        too_long += length > MAX_PARSE_WORDS;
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
    pack_uint(call->result, "cut_sentences", call->batch->cut_sentences);
}
