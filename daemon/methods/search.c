/* The handler of `search`. */
#include "daemon/learn/explore/search.h"

#include <string.h>

#include "daemon/learn/counts/origins.h"
#include "daemon/methods/common.h"

/* A word can be of any length, so a page's rows do not bound its size. */
enum { MOST_PAGE_MIB = 128 };

static uint32_t order_named(const char *name)
{
    static const char *const names[] = {[ORDER_TEXT] = "text",
                                        [ORDER_LEFT] = "left",
                                        [ORDER_RIGHT] = "right",
                                        [ORDER_MATCH] = "match",
                                        [ORDER_RANDOM] = "random"};
    uint32_t order = ORDER_TEXT;
    while (order < ORDER_RANDOM && strcmp(names[order], name) != 0)
        order++;
    return order;
}

typedef struct {
    Call *call;
    size_t size; /* of the words packed so far */
} PageText;

/* Packs forms with spaces between: as they came in, or as their words are usually spelled. */
static void pack_forms(PageText *page, const char *key, const uint32_t *forms, uint32_t count,
                       bool as_usual)
{
    const Vocabulary *vocabulary = page->call->model->counts->vocabulary;
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t i = 0; i < count; i++) {
        const Form *form = &vocabulary->forms[forms[i]];
        g_string_append(i > 0 ? g_string_append_c(text, ' ') : text,
                        as_usual ? vocabulary_usual_spelling(vocabulary, form->word)
                                 : form->spelling);
    }
    pack_string(page->call->result, key, text->str);
    page->size += text->len;
    if (page->size >> 20 >= MOST_PAGE_MIB)
        task_fail(page->call->task, ERROR_USAGE,
                  "the page has over %d MiB of text: lower --limit or --context", MOST_PAGE_MIB);
}

static void pack_hit(PageText *page, Hit hit)
{
    Call *call = page->call;
    TokenPlace at = corpus_locate(call->model->counts->corpus, hit.token);
    uint32_t context = field_uint(call->params, "context"), end = at.place + hit.length;
    uint32_t before = MIN(context, at.place);
    call_pack_origin(call, at.sentence);
    pack_uint(call->result, "sentence", at.sentence + 1);
    pack_uint(call->result, "place", at.place + 1);
    pack_forms(page, "left", at.forms + at.place - before, before, false);
    pack_forms(page, "match", at.forms + at.place, hit.length, false);
    pack_forms(page, "right", at.forms + end, MIN(context, at.length - end), false);
}

static void pack_phrase(PageText *page, Hit hit, uint32_t hit_count)
{
    TokenPlace at = corpus_locate(page->call->model->counts->corpus, hit.token);
    pack_forms(page, "match", at.forms + at.place, hit.length, true);
    pack_uint(page->call->result, "count", hit.count);
    pack_double(page->call->result, "share", (double)hit.count / hit_count);
}

static void note_unknown_words(Call *call, const Pattern *pattern)
{
    call_note(call, NULL);
    for (guint i = 0; i < pattern->unknown_words->len; i++) {
        g_autofree char *note = unknown_word_message(call->model, pattern->unknown_words->pdata[i]);
        call_note(call, note);
    }
}

static void handle_search(Call *call)
{
    const Value *params = call->params;
    bool counts = field_bool(params, "count");
    SearchQuery query = {.order = order_named(field_string(params, "sort")),
                         .sample = field_uint(params, "sample"),
                         .seed = field_uint(params, "seed"),
                         .offset = field_uint(params, "offset"),
                         .limit = field_uint(params, "limit"),
                         .tokens_a_step = task_items_a_step(call->task)};
    if (counts && (query.sample > 0 || query.order != ORDER_TEXT))
        task_fail(call->task, ERROR_USAGE,
                  "--count counts all hits: it takes no --sample or --sort");
    g_autoptr(Pattern) pattern =
        pattern_compile(call->task, call->model, field_string(params, "pattern"));
    if (!pattern)
        return;
    query.pattern = pattern;
    g_auto(SearchResult) found =
        (counts ? search_phrases : search_hits)(call->task, call->model, &query);

    note_unknown_words(call, pattern);
    pack_uint(call->result, "count", found.hit_count);
    call_page(call, found.row_count);
    pack_array(call->result, counts ? "matches" : "hits");
    PageText page = {.call = call};
    for (guint i = 0; i < found.page->len && task_ok(call->task); i++) {
        pack_map(call->result, NULL);
        if (counts)
            pack_phrase(&page, g_array_index(found.page, Hit, i), found.hit_count);
        else
            pack_hit(&page, g_array_index(found.page, Hit, i));
        pack_end(call->result);
    }
    pack_end(call->result);
}

const Handler search_handlers[] = {
    {"search", handle_search, LANE_QUERY, HANDLER_READS_TEXT | HANDLER_ON_SNAPSHOT},
    {0},
};
