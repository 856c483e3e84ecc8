/* link-parser counts a word without links as left out, so a sentence of one word needs the left
 * wall. The wall links to every sentence's first word: of the words with nothing to their left,
 * only that one is under no other link. Its link so adds no linkages, and it lets a class pay for
 * starting a sentence. */
#include "client/output/export/link_rules.h"

#include <math.h>

#include "client/output/export/link_words.h"
#include "client/output/terminal.h"

typedef struct {
    FILE *file;
    uint32_t symbol_count;
    LinkTypes link_types;
} Rules;

Code link_code(uint32_t symbol_count, uint32_t symbol)
{
    Code code = {0};
    int length = 1;
    for (uint64_t codes = 26; codes < symbol_count; codes *= 26)
        length++;
    for (int i = length; i-- > 0; symbol /= 26)
        code.text[i] = (char)('A' + symbol % 26);
    return code;
}

static void put_connector(const Rules *rules, uint32_t head, uint32_t connector)
{
    char sign = connector_sign(connector);
    Code left = link_code(rules->symbol_count, sign == '+' ? head : connector_symbol(connector));
    Code right = link_code(rules->symbol_count, sign == '+' ? connector_symbol(connector) : head);
    LinkTypes types = rules->link_types;
    /* The first letter keeps clear of WALL, and of the reserved ID... and ZZZ. */
    fprintf(rules->file, "%c%s%s%c", g_ascii_toupper(link_types_names[types][0]),
            types == LINK_TYPES_RIGHT ? "" : left.text, types == LINK_TYPES_LEFT ? "" : right.text,
            sign);
}

static uint32_t left_connectors(const SectionRow *row)
{
    uint32_t lefts = 0;
    while (lefts < row->length && connector_sign(row->connectors[lefts]) == '-')
        lefts++;
    return lefts;
}

static void put_disjunct(const Rules *rules, const SectionRow *row, uint64_t total)
{
    uint32_t lefts = left_connectors(row);
    fputs(row->length ? "[" : "[WALL-", rules->file);
    if (row->length > 0 && lefts == 0)
        fprintf(rules->file, RULE_PREFIX "start-%s> & ",
                link_code(rules->symbol_count, row->head).text);
    for (uint32_t i = 0; i < row->length; i++) {
        fputs(i > 0 ? " & " : "", rules->file);
        /* Nearest first, on both sides. */
        put_connector(rules, row->head, row->connectors[i < lefts ? lefts - 1 - i : i]);
    }
    fprintf(rules->file, "]%.3f", log2((double)total / (double)section_row_count(row)));
}

/* `firsts` is how many sentences the symbol starts. Half a count keeps both cases possible. */
static void put_start_rule(const Rules *rules, SectionRow *const *rows, guint count,
                           uint64_t firsts)
{
    uint64_t could_start = 0;
    for (guint i = 0; i < count; i++) {
        if (rows[i]->length == 0)
            firsts -= MIN(firsts, section_row_count(rows[i]));
        else if (left_connectors(rows[i]) == 0)
            could_start += section_row_count(rows[i]);
    }
    double share = ((double)MIN(firsts, could_start) + 0.5) / ((double)could_start + 1);
    if (could_start > 0)
        fprintf(rules->file, RULE_PREFIX "start-%s>: [WALL-]%.3f or [()]%.3f;\n",
                link_code(rules->symbol_count, rows[0]->head).text, log2(1 / share),
                log2(1 / (1 - share)));
}

static void put_rule(const Rules *rules, SectionRow *const *rows, guint count)
{
    uint64_t total = 0;
    for (guint i = 0; i < count; i++)
        total += section_row_count(rows[i]);
    fprintf(rules->file, RULE_PREFIX "%s>:", link_code(rules->symbol_count, rows[0]->head).text);
    for (guint i = 0; i < count; i++) {
        fputs(i > 0 ? "\n  or " : "\n     ", rules->file);
        put_disjunct(rules, rows[i], total);
    }
    fputs(";\n", rules->file);
}

bool *link_rules_write(FILE *file, const GPtrArray *names, const Disjuncts *disjuncts,
                       const GArray *entries)
{
    const Rules rules = {file, names->len, disjuncts->link_types};
    SectionRow **rows = (SectionRow **)disjuncts->rows->pdata;
    bool *has_rule = g_new0(bool, names->len);
    g_autofree uint64_t *firsts = g_new0(uint64_t, names->len);

    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        firsts[entry->class_id] += entry->first_count;
    }
    fputs("\nLEFT-WALL: WALL+;\n", file);
    for (guint first = 0, end = 0; first < disjuncts->rows->len; first = end) {
        uint32_t head = rows[first]->head;
        while (end < disjuncts->rows->len && rows[end]->head == head)
            end++;
        g_autofree char *name = terminal_safe(names->pdata[head]);
        fprintf(file, "\n%% %s\n", name);
        put_start_rule(&rules, rows + first, end - first, firsts[head]);
        put_rule(&rules, rows + first, end - first);
        has_rule[head] = true;
    }
    return has_rule;
}
