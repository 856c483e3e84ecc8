/* The commands that read the corpus through its grammar: concordances, rules and word sketches. */
#include <inttypes.h>
#include <string.h>

#include "client/cli/command.h"
#include "client/output/rule_text.h"
#include "client/output/sheet.h"
#include "client/output/terminal.h"
#include "proto/wire/counted.h"

enum {
    WIDEST_PART = 60,     /* one huge word must not push every line apart */
    NARROWEST_SIDE = 12,  /* of a concordance, however narrow the terminal */
    CONCORDANCE_GAPS = 6, /* columns between its four parts */
};

static void warn_of_more(const Value *result, const char *what)
{
    if (value_field(result, "next"))
        terminal_warn("for more of the %" PRIu64 " %s, add --offset %" PRIu64 " or --limit",
                      field_uint(result, "total"), what, field_uint(result, "next"));
}

/* ---- Concordances. */

/* Drops characters from the start or the end until the text fits `width`. The caller frees it. */
static char *cut_to(const char *text, size_t width, bool at_start)
{
    char *safe = terminal_safe(text);
    size_t over = terminal_width(safe);
    if (over <= width)
        return safe;
    char *start = safe, *end = safe + strlen(safe);
    while (over >= width && start < end) {
        char *dropped = at_start ? start : g_utf8_prev_char(end);
        g_autofree char *character = g_utf8_substring(dropped, 0, 1);
        over -= terminal_width(character);
        start = at_start ? g_utf8_next_char(start) : start;
        end = at_start ? end : dropped;
    }
    char *cut = g_strdup_printf(at_start ? "…%.*s" : "%.*s…", (int)(end - start), start);
    g_free(safe);
    return cut;
}

static int padding(const char *text, size_t width)
{
    return (int)(width - MIN(width, terminal_width(text)));
}

static size_t widened(size_t width, const char *text)
{
    return MAX(width, MIN(terminal_width(text), WIDEST_PART));
}

/* The matches stand under each other. On a terminal, the contexts are cut to fit it. */
static void print_concordance(const Value *hits)
{
    g_auto(GStrv) origins = origins_in_short(hits);
    size_t origin_width = 0, left_width = 0, match_width = 0;
    for (size_t i = 0; origins[i]; i++) {
        origin_width = widened(origin_width, origins[i]);
        left_width = widened(left_width, field_string(value_item(hits, i), "left"));
        match_width = widened(match_width, field_string(value_item(hits, i), "match"));
    }
    size_t columns = terminal_columns();
    size_t side = MAX((columns - MIN(columns, origin_width + match_width + CONCORDANCE_GAPS)) / 2,
                      NARROWEST_SIDE);
    left_width = MIN(left_width, side);
    for (size_t i = 0; origins[i]; i++) {
        const Value *hit = value_item(hits, i);
        const char *match = field_string(hit, "match");
        g_autofree char *left =
            cut_to(field_string(hit, "left"), columns == SIZE_MAX ? side : left_width, true);
        g_autofree char *right = cut_to(field_string(hit, "right"), side, false);
        terminal_print("%s%*s  %s  %s%*s%s\n", origins[i],
                       padding(origins[i], origin_width) + padding(left, left_width), "", left,
                       match, *right ? padding(match, match_width) + 2 : 0, "", right);
    }
}

static void print_search(const Value *result)
{
    const Value *hits = value_field(result, "hits");
    if (!hits)
        terminal_table(result, "matches", "count share match");
    else if (sheet_is_wanted())
        sheet_print_rows(hits, "source line sentence place left match right");
    else
        print_concordance(hits);
    terminal_warn("%s in the corpus", counted(field_uint(result, "count"), "hit"));
    if (hits)
        warn_of_more(result, "lines");
}

/* ---- Rules. */

static void pack_rule_line(Packer *lines, const Value *rule, const char *heading,
                           const char *origin)
{
    g_autofree char *share = g_strdup_printf("%4.0f%%", 100 * field_double(rule, "share"));
    g_autofree char *what = rule_object(rule);
    const char *gloss = field_string(rule, "gloss");
    pack_map(lines, NULL);
    pack_string(lines, "rule", heading);
    pack_string(lines, "share", share);
    pack_string(lines, "class", what);
    pack_string(lines, "like", gloss ? gloss : "");
    pack_string(lines, "example", field_string(rule, "example"));
    pack_string(lines, "from", origin);
    pack_end(lines);
}

/* Prints the class's rules, which start at `first`, and returns where the next class's do. */
static size_t print_class_rules(const Value *class, const Value *rules, size_t first,
                                char **origins)
{
    const char *name = field_string(class, "class"), *last_heading = NULL;
    const Value *words = value_field(class, "words");
    terminal_print("%s (%s):", name, counted(field_uint(class, "count"), "token"));
    for (size_t i = 0; i < value_length(words); i++)
        terminal_print(" %s", value_string(value_item(words, i)));
    terminal_print("\n");

    g_autoptr(Packer) lines = packer_new();
    pack_array(lines, "lines");
    size_t end = first;
    for (; g_strcmp0(field_string(value_item(rules, end), "class"), name) == 0; end++) {
        const char *heading = rule_heading(value_item(rules, end));
        pack_rule_line(lines, value_item(rules, end), heading == last_heading ? "" : heading,
                       origins[end]);
        last_heading = heading;
    }
    g_autoptr(Message) table = message_from_packer(lines);
    if (end > first)
        terminal_table(message_root(table), "lines", "rule share class like from example");
    return end;
}

static void print_classes_in_turn(const Value *classes, const Value *rules)
{
    g_auto(GStrv) origins = origins_in_short(rules);
    for (size_t i = 0, first = 0; i < value_length(classes); i++) {
        if (i > 0)
            terminal_print("\n");
        first = print_class_rules(value_item(classes, i), rules, first, origins);
    }
}

static void print_rules(const Value *result)
{
    const Value *rules = value_field(result, "rules");
    if (sheet_is_wanted())
        sheet_print_rows(
            rules, "class kind side other relation frame gloss count share example source line");
    else
        print_classes_in_turn(value_field(result, "classes"), rules);
    warn_of_more(result, "classes");
}

/* ---- Sketches. */

/* As in "_ cat: dependents on its left, by det (12)". */
static void print_group_heading(const Value *row, const char *word)
{
    const char *relation = field_string(row, "relation"), *class = field_string(row, "class");
    const char *side = field_string(row, "side"), *role = field_string(row, "role");
    bool is_left = g_strcmp0(side, "left") == 0;
    terminal_print("\n%s %s: %ss on its %s", is_left ? "_" : word, is_left ? word : "_", role,
                   side);
    if (relation || class)
        terminal_print(", %s %s", relation ? "by" : "of class", relation ? relation : class);
    terminal_print(" (%" PRIu64 ")\n", field_uint(row, "group_count"));
}

static void print_groups(const Value *result)
{
    const Value *rows = value_field(result, "collocates");
    const char *word = field_string(result, "word");
    size_t width = 0;
    for (size_t i = 0; i < value_length(rows); i++)
        width = widened(width, field_string(value_item(rows, i), "word"));
    terminal_print("%s (%s): its links, with counts and logDice\n", word,
                   counted(field_uint(result, "count"), "token"));
    for (size_t i = 0; i < value_length(rows); i++) {
        const Value *row = value_item(rows, i);
        const char *collocate = field_string(row, "word");
        if (i == 0 || field_uint(row, "group") != field_uint(value_item(rows, i - 1), "group"))
            print_group_heading(row, word);
        terminal_print("  %s%*s  %7" PRIu64 "  %5.2f\n", collocate, padding(collocate, width), "",
                       field_uint(row, "count"), field_double(row, "logdice"));
    }
}

static void print_sketch(const Value *result)
{
    if (sheet_is_wanted())
        sheet_print_rows(value_field(result, "collocates"),
                         "group role side class relation group_count word count logdice");
    else
        print_groups(result);
    warn_of_more(result, "groups");
}

const Command reading_commands[] = {
    {.name = "search",
     .usage = "PATTERN",
     .method = "search",
     .positional = "pattern",
     .print = print_search},
    {.name = "rules",
     .usage = "[CLASS]",
     .method = "rules",
     .positional = "class",
     .print = print_rules},
    {.name = "sketch",
     .usage = "WORD",
     .method = "sketch",
     .positional = "word",
     .print = print_sketch},
    {0},
};
