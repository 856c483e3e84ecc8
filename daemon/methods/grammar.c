/* The grammar topic's handlers, and its queries for pairs and sections. */
#include "daemon/learn/explore/word_sections.h"
#include "daemon/methods/common.h"
#include "daemon/methods/learning.h"
#include "daemon/methods/sentences.h"

static uint32_t symbol_in(Call *call, const char *field)
{
    const char *name = field_string(call->params, field);
    return field_bool(call->params, "classes") ? call_class_symbol(call, name)
                                               : call_word(call, name);
}

static void pack_name(Call *call, const char *field, uint32_t symbol)
{
    pack_string(call->result, field,
                symbol < call->model->counts->vocabulary->word_count
                    ? field_string(call->params, field)
                    : model_symbol_name(call->model, symbol));
}

static void handle_pair(Call *call)
{
    uint32_t left = symbol_in(call, "left"), right = symbol_in(call, "right");
    const PairPool *pool = field_bool(call->params, "classes")
                               ? model_class_pairs(call->task, call->model)
                               : call->model->counts->pairs;
    if (!task_ok(call->task))
        return;
    PairFigures figures;
    pair_pool_look_up(call->task, pool, &(uint64_t){PAIR_KEY(left, right)}, 1, &figures);
    pack_name(call, "left", left);
    pack_name(call, "right", right);
    pack_uint(call->result, "count", figures.count);
    pack_double(call->result, "mi", pair_mutual_information(pool, figures));
    pack_uint(call->result, "left_total", figures.left_total);
    pack_uint(call->result, "right_total", figures.right_total);
    pack_uint(call->result, "pair_total", pool->total);
}

/* Each class's commonest word; NULL for a class without words. */
static const char **class_examples(Call *call)
{
    const Vocabulary *vocabulary = call->model->counts->vocabulary;
    const Classes *classes = model_classes(call->task, call->model);
    const Ranking *ranking = model_recent_ranking(call->task, call->model);
    if (!classes || !ranking)
        return NULL;
    const char **examples = g_new0(const char *, classes->class_count);
    for (uint32_t rank = 0, found = 0; rank < ranking->word_count && found < classes->class_count;
         rank++) {
        uint32_t word = ranking->words[rank], class_id = commonest_class(classes, word);
        if (class_id != NO_ID && !examples[class_id]) {
            examples[class_id] = vocabulary_usual_spelling(vocabulary, word);
            found++;
        }
    }
    return examples;
}

static void pack_gloss(Call *call, const SectionPage *page, uint32_t row, const char **examples)
{
    uint32_t word_count = call->model->counts->vocabulary->word_count;
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t at = page->starts[row]; at < page->starts[row + 1]; at++) {
        uint32_t symbol = CONNECTOR_SYMBOL(page->connectors[at]);
        const char *example = symbol < word_count ? NULL : examples[symbol - word_count];
        g_string_append_printf(text, "%s%s%c", text->len > 0 ? " " : "",
                               example ? example : model_symbol_name(call->model, symbol),
                               CONNECTOR_IS_RIGHT(page->connectors[at]) ? '+' : '-');
    }
    pack_string(call->result, "gloss", text->str);
}

/* `examples` is NULL for the sections of words. */
static void pack_section(Call *call, const SectionPage *page, uint32_t row, const char **examples)
{
    g_autoptr(GString) text = g_string_new(NULL);
    pack_map(call->result, NULL);
    pack_array(call->result, "connectors");
    for (uint32_t at = page->starts[row]; at < page->starts[row + 1]; at++) {
        uint32_t connector = page->connectors[at];
        size_t start = text->len > 0 ? g_string_append_c(text, ' ')->len : 0;
        g_string_append(text, model_symbol_name(call->model, CONNECTOR_SYMBOL(connector)));
        g_string_append_c(text, CONNECTOR_IS_RIGHT(connector) ? '+' : '-');
        pack_string(call->result, NULL, text->str + start);
    }
    pack_end(call->result);
    pack_string(call->result, "section", text->str);
    pack_uint(call->result, "count", page->counts[row]);
    if (examples)
        pack_gloss(call, page, row, examples);
    pack_end(call->result);
}

static void handle_sections(Call *call)
{
    Task *task = call->task;
    uint32_t head = symbol_in(call, "word");
    const SectionPool *pool = field_bool(call->params, "classes")
                                  ? model_class_sections(task, call->model)
                                  : model_sections(task, call->model);
    g_autoptr(SectionPage) page =
        sections_of(task, call->model->counts, pool, head, field_uint(call->params, "offset"),
                    field_uint(call->params, "limit"));
    if (!page)
        return;
    g_autofree const char **examples =
        field_bool(call->params, "classes") ? class_examples(call) : NULL;
    pack_name(call, "word", head);
    call_page(call, page->total);
    pack_array(call->result, "sections");
    for (uint32_t row = 0; row < page->count; row++)
        pack_section(call, page, row, examples);
    pack_end(call->result);
}

const Handler grammar_handlers[] = {
    {"learn", handle_learn, LANE_JOB, HANDLER_ON_SNAPSHOT},
    {"rounds", handle_rounds, LANE_QUERY, HANDLER_GRAMMAR_ALONE},
    {"cluster", handle_cluster, LANE_JOB, HANDLER_ON_SNAPSHOT},
    {"substitute", handle_substitute, LANE_JOB, HANDLER_ON_SNAPSHOT},
    {"pair", handle_pair, LANE_QUERY, 0},
    {"sections", handle_sections, LANE_QUERY, HANDLER_READS_SECTIONS | HANDLER_ON_SNAPSHOT},
    {"parse", handle_parse, LANE_QUERY,
     HANDLER_GRAMMAR_ALONE | HANDLER_SHARES_LOCK | HANDLER_GATHERS},
    {0},
};
