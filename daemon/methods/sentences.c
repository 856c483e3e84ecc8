/* `tag` and `parse`, as far as they need the device. findings.c makes their replies. */
#include "daemon/methods/sentences.h"

#include "daemon/learn/teach/guidelines.h"
#include "daemon/methods/common.h"
#include "daemon/methods/findings.h"
#include "daemon/methods/teach.h"

/* Some of the request's sentences, on the device. */
typedef struct {
    uint32_t first_sentence, first_token;
    Passage *passage;
    Buffer *classes; /* NULL without any */
} Stretch;

static bool uses_teaching(const Call *call)
{
    return call->model->grammar->annotator && !field_bool(call->params, "untaught");
}

/* With room for the classes, and for the tags if they were taught. */
static Findings *start_labels(Call *call)
{
    const Classes *classes = call->model->grammar->classes;
    uint32_t count = call->batch->token_count;
    Findings *findings = call_start_findings(call);
    findings->classes = labels_new(classes ? (const char *const *)classes->names : NULL,
                                   classes ? classes->class_count : 0, count);
    const char *tags[UPOS_COUNT];
    for (unsigned tag = 0; tag < UPOS_COUNT; tag++)
        tags[tag] = upos_name(tag);
    if (uses_teaching(call))
        findings->tags = labels_new(tags, UPOS_COUNT, count);
    return findings;
}

static Stretch stretch_new(Call *call, uint32_t first, uint32_t count)
{
    Passage *passage =
        passage_from_batch(call->task, call->model->counts, call->batch, first, count);
    return (Stretch){first, call->batch->sentence_starts[first], passage,
                     model_tag_if_classed(call->task, call->model, passage)};
}

static void stretch_clear(Stretch *stretch)
{
    passage_free(stretch->passage);
    buffer_free(stretch->classes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stretch, stretch_clear)

static void keep_taught_trees(Findings *findings, const Stretch *stretch,
                              const Annotation *annotation)
{
    Labels *relations = &findings->relations;
    if (relations->names->len == 0) {
        g_ptr_array_add(relations->names, g_strdup("root"));
        for (const char *const *name = annotation->relation_names; *name; name++)
            g_ptr_array_add(relations->names, g_strdup(*name));
    }
    for (uint32_t i = 0; i < stretch->passage->token_count; i++) {
        uint32_t head = annotation->heads[i], token = stretch->first_token + i;
        if (head == NO_HEAD)
            continue;
        findings->heads[token] = head;
        relations->numbers[token] = head == 0 ? 0 : 1 + annotation->relations[i].best;
    }
}

/* Fills in those of the labels that the findings have room for. */
static void find_labels(Call *call, const Stretch *stretch, Findings *findings)
{
    if (!task_ok(call->task))
        return;
    uint32_t count = stretch->passage->token_count;
    if (stretch->classes)
        buffer_read(call->task, stretch->classes, 0, count * sizeof(uint32_t),
                    findings->classes.numbers + stretch->first_token);
    if (!findings->tags.numbers)
        return;
    bool with_trees = findings->relations.numbers != NULL;
    g_autoptr(Annotation) annotation =
        model_annotate(call->task, call->model, stretch->passage, stretch->classes,
                       with_trees ? ANNOTATE_TREES : 0);
    for (uint32_t i = 0; annotation && i < count; i++)
        findings->tags.numbers[stretch->first_token + i] = annotation->tags[i].best;
    if (annotation && with_trees)
        keep_taught_trees(findings, stretch, annotation);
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

void handle_tag(Call *call)
{
    if (!uses_teaching(call) && !model_needs_classes(call->task, call->model))
        return;
    Findings *findings = start_labels(call);
    for (uint32_t first = 0, count; (count = next_stretch(call, "tagging", first));
         first += count) {
        g_auto(Stretch) stretch = stretch_new(call, first, count);
        find_labels(call, &stretch, findings);
    }
}

/* By the grammar of `parsing`, which has the stretch's classes if it has any. */
static void find_links(Task *task, Model *parsing, Parser parser, const Stretch *stretch,
                       Findings *findings)
{
    g_autoptr(Parses) parses =
        model_parse_tagged(task, parsing, stretch->passage, stretch->classes, parser);
    if (!parses)
        return;
    uint32_t count = stretch->passage->sentence_count, before = findings->links->len;
    for (uint32_t i = 1; i <= count; i++)
        findings->link_starts[stretch->first_sentence + i] = before + parses->host_link_starts[i];
    g_array_set_size(findings->links, before + parses->link_count);
    if (parses->link_count > 0)
        buffer_read(task, parses->links, 0, parses->link_count * sizeof(uint32_t),
                    &g_array_index(findings->links, uint32_t, before));
    buffer_read(task, parses->roots, 0, count * sizeof(uint32_t),
                findings->roots + stretch->first_sentence);
}

static Findings *start_parses(Call *call, const Model *parsing, Parser parser)
{
    const Batch *batch = call->batch;
    Findings *findings = start_labels(call);
    findings->heads = g_new0(uint32_t, batch->token_count + 1);
    if (uses_teaching(call) && parser == PARSER_PLANAR &&
        annotator_has_trees(parsing->grammar->annotator)) {
        findings->relations = labels_new(NULL, 0, batch->token_count);
        return findings;
    }
    findings->roots = g_new(uint32_t, batch->sentence_count + 1);
    findings->link_starts = g_new0(uint32_t, batch->sentence_count + 1);
    findings->links = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    findings->is_graph = parser == PARSER_TMFG;
    return findings;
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
    /* A grammar file has the pairs only if it has no link model. */
    if (value_field(call->params, "distance_weight") && call->model->grammar->linker.model)
        model_needs_corpus(call->task, call->model, "parse --distance-weight");
    if (!task_ok(call->task) || !call_needs_text(call))
        return;
    g_autoptr(Model) parsing = model_to_parse_by(call);
    Findings *findings = start_parses(call, parsing, parser);
    for (uint32_t first = 0, count; (count = next_stretch(call, "parsing", first));
         first += count) {
        g_auto(Stretch) stretch = stretch_new(call, first, count);
        if (findings->links)
            find_links(call->task, parsing, parser, &stretch, findings);
        find_labels(call, &stretch, findings);
    }
}
