/* Collects what the report shows. */
#include "client/output/report/report.h"
#include "client/output/terminal.h"

enum { SHORTEST_SAMPLE = 6, LONGEST_SAMPLE = 14, MOST_ROWS = 100000 };
/* Where no sentence has a readable length, a longer one is cut to this. */
enum { MOST_SAMPLE_WORDS = 40 };

static Message *gather_classes(Invocation *invocation)
{
    g_autoptr(Packer) params = packer_new();
    pack_uint(params, "words", field_uint(invocation->options, "words"));
    pack_uint(params, "limit", MOST_ROWS);
    return invocation_call(invocation, "classes", params);
}

static bool add_reply(Invocation *invocation, GPtrArray *replies, const char *method,
                      Packer *params)
{
    Message *reply = invocation_call(invocation, method, params);
    if (reply)
        g_ptr_array_add(replies, reply);
    return reply != NULL;
}

static bool gather_sections(Invocation *invocation, Report *report)
{
    const Value *classes = value_field(message_root(report->classes), "classes");

    for (size_t i = 0; i < value_length(classes); i++) {
        g_autoptr(Packer) params = packer_new();
        pack_string(params, "word", field_string(value_item(classes, i), "class"));
        pack_bool(params, "classes", true);
        pack_uint(params, "limit", field_uint(invocation->options, "sections"));
        if (!add_reply(invocation, report->sections, "sections", params))
            return false;
        terminal_progress("sections", i + 1, value_length(classes));
    }
    return true;
}

static Message *gather_rules(Invocation *invocation)
{
    g_autoptr(Packer) params = packer_new();
    pack_uint(params, "top", field_uint(invocation->options, "rules"));
    pack_uint(params, "limit", MOST_ROWS);
    return invocation_call(invocation, "rules", params);
}

static bool gather_senses(Invocation *invocation, Report *report)
{
    g_autoptr(Packer) page = packer_new();
    pack_uint(page, "limit", field_uint(invocation->options, "senses"));
    g_autoptr(Message) list = invocation_call(invocation, "senses", page);
    if (!list)
        return false;
    report->words_with_senses = field_uint(message_root(list), "total");
    const Value *words = value_field(message_root(list), "words");
    for (size_t i = 0; i < value_length(words); i++) {
        g_autoptr(Packer) params = packer_new();
        pack_string(params, "word", field_string(value_item(words, i), "word"));
        pack_uint(params, "examples", 1);
        if (!add_reply(invocation, report->senses, "class", params))
            return false;
    }
    return true;
}

static Message *gather_graph(Invocation *invocation)
{
    g_autoptr(Packer) params = packer_new();
    pack_uint(params, "size", field_uint(invocation->options, "graph_size"));
    pack_string(params, "nodes", "classes");
    pack_string(params, "weight", "cosine");
    return invocation_call(invocation, "graph", params);
}

static Message *find_example(Invocation *invocation, bool any_length, uint64_t offset)
{
    g_autoptr(Packer) params = packer_new();
    if (!any_length) {
        pack_uint(params, "min_words", SHORTEST_SAMPLE);
        pack_uint(params, "max_words", LONGEST_SAMPLE);
    }
    pack_uint(params, "offset", offset);
    pack_uint(params, "limit", 1);
    return invocation_call(invocation, "examples", params);
}

/* Sentences from all over the corpus, as tokenized text; of a readable length if there are any. */
static bool gather_samples(Invocation *invocation, GString *text)
{
    g_autoptr(Message) readable = find_example(invocation, false, 0);
    bool any_length = readable && field_uint(message_root(readable), "total") == 0;
    g_autoptr(Message) first =
        any_length ? find_example(invocation, true, 0) : g_steal_pointer(&readable);
    if (!first)
        return false;
    uint64_t total = field_uint(message_root(first), "total");
    uint64_t count = MIN(total, field_uint(invocation->options, "samples"));

    for (uint64_t i = 0; i < count; i++) {
        g_autoptr(Message) found =
            find_example(invocation, any_length, (2 * i + 1) * total / (2 * count));
        if (!found)
            return false;
        const Value *example = value_item(value_field(message_root(found), "examples"), 0);
        const Value *words = value_field(example, "words");
        for (size_t place = 0; place < MIN(value_length(words), MOST_SAMPLE_WORDS); place++) {
            g_autofree char *word = report_shortened(value_string(value_item(words, place)));
            g_string_append_printf(text, "%s ", word);
        }
        g_string_append(text, value_length(words) > MOST_SAMPLE_WORDS ? "…\n" : "\n");
    }
    return true;
}

static bool gather_parses(Invocation *invocation, Report *report)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!gather_samples(invocation, text))
        return false;
    if (text->len == 0)
        return true;
    g_autoptr(Packer) params = packer_new();
    pack_binary(params, "text", text->str, text->len);
    pack_bool(params, "tokenized", true);
    report->parse = invocation_call(invocation, "parse", params);
    return report->parse != NULL;
}

Report *report_gather(Invocation *invocation)
{
    g_autoptr(Report) report = g_new0(Report, 1);
    report->sections = g_ptr_array_new_with_free_func((GDestroyNotify)message_free);
    report->senses = g_ptr_array_new_with_free_func((GDestroyNotify)message_free);

    if (!(report->status = invocation_call(invocation, "status", NULL)) ||
        !(report->classes = gather_classes(invocation)) ||
        !(report->rounds = invocation_call(invocation, "rounds", NULL)) ||
        !gather_sections(invocation, report) || !(report->rules = gather_rules(invocation)) ||
        !gather_senses(invocation, report) || !(report->graph = gather_graph(invocation)) ||
        !gather_parses(invocation, report))
        return NULL;
    g_autoptr(Message) after = invocation_call(invocation, "status", NULL);
    if (!after)
        return NULL;
    if (field_uint(message_root(after), "version") !=
        field_uint(message_root(report->status), "version"))
        terminal_warn("the model changed meanwhile, so the report's parts may not agree");
    return g_steal_pointer(&report);
}

void report_free(Report *report)
{
    message_free(report->status);
    message_free(report->rounds);
    message_free(report->classes);
    message_free(report->graph);
    message_free(report->parse);
    g_ptr_array_unref(report->sections);
    message_free(report->rules);
    g_ptr_array_unref(report->senses);
    g_free(report);
}
