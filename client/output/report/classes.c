/* The report's classes, with their rules and sections, and the words that have several. */
#include "client/output/parses/formats.h"
#include "client/output/report/report.h"
#include "client/output/rule_text.h"

enum { SHOWN_WORDS = 20, SENSE_WORDS = 3, SENSE_MARGIN = 6 };

/* A class's name -> the place of its first row. */
static GHashTable *places_of(const Value *rows)
{
    GHashTable *places = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = value_length(rows); i-- > 0;)
        g_hash_table_insert(places, (char *)field_string(value_item(rows, i), "class"),
                            GSIZE_TO_POINTER(i));
    return places;
}

static size_t place_of(GHashTable *places, const char *name)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(places, name));
}

/* A class's name in its colour, which leads to its card. */
static void append_chip(GString *page, GHashTable *places, const char *name)
{
    g_string_append_printf(page, "<a class=\"chip\" href=\"#class-%zu\" style=\"--hue:%u\">",
                           place_of(places, name), class_hue(name));
    report_append_text(page, name);
    g_string_append(page, "</a> ");
}

static void append_share(GString *page, const Value *row)
{
    double percent = 100 * field_double(row, "share");
    g_string_append_printf(page, "<td class=\"share\" style=\"--share:%.0f%%\">%.0f%%", percent,
                           percent);
}

static void append_example_word(GString *page, const char *word, bool is_marked)
{
    report_append_text(g_string_append(page, is_marked ? "<mark>" : ""), word);
    g_string_append(page, is_marked ? "</mark> " : " ");
}

static void append_origin(GString *page, const char *origin)
{
    report_append_text(g_string_append(page, "<cite>"), origin);
    g_string_append(page, "</cite>\n");
}

/* ---- Cards. */

static void append_words(GString *page, const Value *class)
{
    const Value *words = value_field(class, "words");

    g_string_append(page, "<p class=\"words\">");
    for (size_t i = 0; i < value_length(words); i++) {
        g_string_append(page, i < SHOWN_WORDS ? "<bdi>" : "<bdi class=\"rare\">");
        report_append_text(page, value_string(value_item(words, i)));
        g_string_append(page, "</bdi> ");
    }
    if (value_length(words) > SHOWN_WORDS)
        g_string_append_printf(page, "<button type=\"button\">%zu more</button>",
                               value_length(words) - SHOWN_WORDS);
    g_string_append(page, "</p>\n");
}

static void append_sections(GString *page, const Value *sections, double tokens)
{
    g_string_append(page, "<ul>");
    for (size_t i = 0; i < value_length(sections); i++) {
        const Value *section = value_item(sections, i);
        const char *connectors = field_string(section, "section");
        g_string_append_printf(page, "<li style=\"--share:%.0f%%\"><code>",
                               100 * field_double(section, "count") / MAX(tokens, 1));
        report_append_text(page, connectors && *connectors ? connectors : "(alone)");
        report_append_text(g_string_append(page, "</code><i>"), field_string(section, "gloss"));
        report_append_count(g_string_append(page, "</i><span>"), field_uint(section, "count"));
        g_string_append(page, "</span></li>");
    }
    g_string_append(page, "</ul>");
}

static void append_rule(GString *page, GHashTable *places, const Value *rule, const char *origin)
{
    append_share(page, rule);
    g_string_append(page, "<td>");
    if (value_field(rule, "other"))
        append_chip(page, places, field_string(rule, "other"));
    report_append_text(g_string_append(page, "<b>"),
                       field_string(rule, value_field(rule, "side") ? "relation" : "frame"));
    report_append_text(g_string_append(page, "</b> <i>"), field_string(rule, "gloss"));
    g_string_append(page, "</i><td class=\"example\"><span dir=\"auto\">");
    const Value *words = value_field(rule, "words"), *matches = value_field(rule, "matches");
    for (size_t place = 0, match = 0; place < value_length(words); place++) {
        bool is_marked = value_uint(value_item(matches, match)) == place + 1;
        append_example_word(page, value_string(value_item(words, place)), is_marked);
        match += is_marked;
    }
    append_origin(g_string_append(page, "</span>"), origin);
}

typedef struct {
    const Value *rules; /* of all classes */
    GHashTable *firsts;
    char **origins;
} RuleList;

static void append_rules(GString *page, GHashTable *places, const RuleList *list, const char *name)
{
    const char *last_heading = NULL;
    g_string_append(page, "<table class=\"rules\">");
    for (size_t i = place_of(list->firsts, name);
         g_strcmp0(field_string(value_item(list->rules, i), "class"), name) == 0; i++) {
        const char *heading = rule_heading(value_item(list->rules, i));
        if (heading == last_heading)
            g_string_append(page, "<tr><th>");
        else
            g_string_append_printf(page, "<tr class=\"first\"><th>%s", heading);
        append_rule(page, places, value_item(list->rules, i), list->origins[i]);
        last_heading = heading;
    }
    g_string_append(page, "</table>");
}

static void open_card(GString *page, size_t index, const Value *class)
{
    const char *name = field_string(class, "class");

    g_string_append_printf(page, "<article id=\"class-%zu\" style=\"--hue:%u\"><h3><b>", index,
                           class_hue(name ? name : ""));
    markup_append(page, name);
    report_append_count(g_string_append(page, "</b> <small>"), field_uint(class, "size"));
    g_string_append(page, field_uint(class, "size") == 1 ? " word, " : " words, ");
    report_append_count(page, field_uint(class, "count"));
    g_string_append(page, " tokens</small></h3>\n");
}

void class_cards_append(GString *page, const Report *report)
{
    const Value *classes = value_field(message_root(report->classes), "classes");
    const Value *rules = value_field(message_root(report->rules), "rules");
    g_autoptr(GHashTable) places = places_of(classes), firsts = places_of(rules);
    g_auto(GStrv) origins = origins_in_short(rules);
    for (size_t i = 0; i < value_length(classes); i++) {
        const Value *class = value_item(classes, i);
        open_card(page, i, class);
        append_words(page, class);
        append_rules(page, places, &(RuleList){rules, firsts, origins},
                     field_string(class, "class"));
        append_sections(page, value_field(message_root(report->sections->pdata[i]), "sections"),
                        field_double(class, "count"));
        g_string_append(page, "</article>\n");
    }
}

/* ---- Senses. */

static void append_sense_example(GString *page, const Value *examples)
{
    g_string_append(page, "<td class=\"example\">");
    if (value_length(examples) == 0)
        return;
    g_auto(GStrv) origins = origins_in_short(examples);
    g_auto(GStrv) words = g_strsplit(field_string(value_item(examples, 0), "text"), " ", -1);
    size_t own = field_uint(value_item(examples, 0), "place") - 1;
    size_t end = MIN(own + SENSE_MARGIN + 1, g_strv_length(words));
    g_string_append(page, "<span dir=\"auto\">");
    for (size_t place = own - MIN(own, SENSE_MARGIN); place < end; place++)
        append_example_word(page, words[place], place == own);
    append_origin(g_string_append(page, "</span>"), origins[0]);
}

static void append_sense(GString *page, const Value *classes, GHashTable *places,
                         const Value *sense)
{
    const char *name = field_string(sense, "class");
    const Value *class = value_item(classes, place_of(places, name));
    append_share(page, sense);
    append_chip(g_string_append(page, "<td>"), places, name);
    g_string_append(page, "<i>");
    for (size_t i = 0; i < SENSE_WORDS; i++)
        append_example_word(page, value_string(value_item(value_field(class, "words"), i)), false);
    append_sense_example(g_string_append(page, "</i>"), value_field(sense, "examples"));
}

void senses_append(GString *page, const Report *report)
{
    const Value *classes = value_field(message_root(report->classes), "classes");
    g_autoptr(GHashTable) places = places_of(classes);
    g_string_append(page, "<div class=\"panel\"><table class=\"rules\">");
    for (guint word = 0; word < report->senses->len; word++) {
        const Value *result = message_root(report->senses->pdata[word]);
        const Value *senses = value_field(result, "senses");
        for (size_t i = 0; i < value_length(senses); i++) {
            g_string_append(page, i == 0 ? "<tr class=\"first\"><th>" : "<tr><th>");
            report_append_text(page, i == 0 ? field_string(result, "word") : "");
            append_sense(page, classes, places, value_item(senses, i));
        }
    }
    g_string_append(page, "</table></div>");
}
