/* Writes a Link Grammar dictionary: a rule of disjuncts for each class, the words that follow each
 * rule, and guesses for unknown words. A word without a class is a class of its own, and one with
 * several senses has a rule that chooses among their classes. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "client/output/export/formats.h"
#include "client/output/export/link_rules.h"
#include "client/output/export/link_words.h"
#include "client/output/terminal.h"

enum { DICTIONARY_FILE, AFFIX_FILE, REGEX_FILE, LEFT_OUT_FILE, KNOWLEDGE_FILE, CONSTITUENTS_FILE };
enum { LINE_WIDTH = 88, MOST_PATTERN_BYTES = 4000, MOST_WORDS_SHOWN = 5 };

typedef struct {
    Export *export;
    uint32_t symbol_count;
    Disjuncts *disjuncts;
    GPtrArray *by_pattern; /* the spellings that 4.0.regex defines */
} Dictionary;

/* link-parser folds the case of a first word only, so every spelling needs its entry. A class_id
 * here is a symbol. */
static GArray *all_spellings(Export *export)
{
    uint32_t next_symbol = snapshot_names(export->snapshot, "class_names")->len;
    g_autoptr(GArray) words = lexicon_entries(export, true);
    g_autoptr(GArray) forms = lexicon_entries(export, false);
    GArray *entries = g_array_new(false, false, sizeof(Entry));
    for (guint rank = 0, at = 0; rank < words->len; rank++) {
        Entry word = g_array_index(words, Entry, rank);
        word.class_id = word.class_id == NO_CLASS ? next_symbol++ : word.class_id;
        word.count = 0;
        bool has_folded_form = false;
        for (; at < forms->len && g_array_index(forms, Entry, at).word == rank; at++) {
            Entry form = g_array_index(forms, Entry, at);
            form.class_id = word.class_id;
            has_folded_form |= strcmp(form.spelling, word.spelling) == 0;
            g_array_append_val(entries, form);
        }
        if (!has_folded_form)
            g_array_append_val(entries, word);
    }
    return entries;
}

static void leave_out_unusable(Export *export, GArray *entries, const bool *has_rule)
{
    FILE *file = export->files[LEFT_OUT_FILE];
    fputs("word\treason\n", file);
    guint kept = 0;
    for (guint i = 0; i < entries->len; i++) {
        Entry entry = g_array_index(entries, Entry, i);
        const char *reason = has_rule[entry.class_id] ? link_word_obstacle(entry.spelling)
                                                      : "no disjunct of its class was kept";
        if (!reason) {
            g_array_index(entries, Entry, kept++) = entry;
        } else if (entry.count > 0) {
            export_leave_out(export, entry.spelling, reason);
            fprintf(file, "%s\t%s\n", entry.spelling, reason);
        }
    }
    g_array_set_size(entries, kept);
}

static void flush_pattern(const Dictionary *dictionary, GString *pattern, const char *rule)
{
    if (pattern->len > 0)
        fprintf(dictionary->export->files[REGEX_FILE], RULE_PREFIX "%s>: /^(%s)$/\n", rule,
                pattern->str);
    g_string_truncate(pattern, 0);
}

static void write_rule_words(const Dictionary *dictionary, const char *rule, const Entry *entries,
                             guint count)
{
    FILE *file = dictionary->export->files[DICTIONARY_FILE];
    g_autoptr(GString) pattern = g_string_new(NULL);
    size_t column = 0;
    for (const Entry *entry = entries; entry < entries + count; entry++) {
        if (link_word_needs_pattern(entry->spelling)) {
            g_string_append(pattern, pattern->len ? "|" : "");
            link_word_append_pattern(pattern, entry->spelling);
            if (entry->count > 0)
                g_ptr_array_add(dictionary->by_pattern, (char *)entry->spelling);
            if (pattern->len > MOST_PATTERN_BYTES)
                flush_pattern(dictionary, pattern, rule);
            continue;
        }
        g_autofree char *idiom = link_word_idiom(entry->spelling);
        bool wraps = column == 0 || column > LINE_WIDTH;
        fprintf(file, "%c\"%s.w\"", wraps ? '\n' : ' ', idiom ? idiom : entry->spelling);
        column = (wraps ? 0 : column) + strlen(entry->spelling) + strlen(" \".w\"");
    }
    if (column > 0)
        fprintf(file, ":\n  " RULE_PREFIX "%s>;\n", rule);
    flush_pattern(dictionary, pattern, rule);
}

static int compare_classes(const void *first, const void *second)
{
    const Entry *one = first, *other = second;
    return (one->class_id > other->class_id) - (one->class_id < other->class_id);
}

static void write_words(const Dictionary *dictionary, GArray *entries)
{
    g_array_sort(entries, compare_classes);
    const Entry *sorted = (Entry *)entries->data;
    for (guint first = 0, end = 0; first < entries->len; first = end) {
        while (end < entries->len && sorted[end].class_id == sorted[first].class_id)
            end++;
        Code code = link_code(dictionary->symbol_count, sorted[first].class_id);
        write_rule_words(dictionary, code.text, sorted + first, end - first);
    }
}

/* A sense costs the bits of its share. The first one's class has a rule, or the word would have
 * been left out. */
static void write_sense_rule(const Dictionary *dictionary, const char *rule, const SenseRow *first,
                             const SenseRow *end, const bool *has_rule)
{
    FILE *file = dictionary->export->files[DICTIONARY_FILE];
    fprintf(file, "\n" RULE_PREFIX "%s>:", rule);
    for (const SenseRow *sense = first; sense < end && sense->word == first->word; sense++)
        if (has_rule[sense->class_id])
            fprintf(file, "%s [" RULE_PREFIX "%s>]%.3f", sense > first ? " or" : "",
                    link_code(dictionary->symbol_count, sense->class_id).text,
                    log2(1.0 / sense->share));
    fputs(";", file);
}

/* Writes the entries of the words with several senses, and returns the others. */
static GArray *write_words_with_senses(const Dictionary *dictionary, const GArray *entries,
                                       const bool *has_rule)
{
    Snapshot *snapshot = dictionary->export->snapshot;
    size_t count = snapshot_table_size(snapshot, "senses") / sizeof(SenseRow), at = 0;
    const SenseRow *senses = snapshot_rows(snapshot, "senses", count, sizeof *senses);
    const Entry *all = (Entry *)entries->data;
    GArray *others = g_array_new(false, false, sizeof(Entry));
    for (guint first = 0, end = 0; first < entries->len && snapshot_ok(snapshot); first = end) {
        while (end < entries->len && all[end].word == all[first].word)
            end++;
        while (at < count && senses[at].word < all[first].word)
            at++;
        if (at == count || senses[at].word != all[first].word) {
            g_array_append_vals(others, all + first, end - first);
            continue;
        }
        g_autofree char *rule = g_strdup_printf("senses-%u", all[first].word);
        write_sense_rule(dictionary, rule, senses + at, senses + count, has_rule);
        write_rule_words(dictionary, rule, all + first, end - first);
    }
    return others;
}

/* link-generator asks for any word with a backslash and a star, and gets none if a rule takes that.
 */
#define GENERATOR_WILDCARD "^\\\\\\*$"

/* No guess takes a word that matches `marked`: its marks come off first. */
static void write_guesses(const Dictionary *dictionary, const GArray *guesses, const char *marked)
{
    FILE *file = dictionary->export->files[DICTIONARY_FILE];
    fputs("\n% Unknown words: those that match a pattern in 4.0.regex, then all others.\n", file);
    for (guint number = 0; number < guesses->len; number++) {
        const Guess *guess = &g_array_index(guesses, Guess, number);
        const char *exception = guess->is_of_marks ? GENERATOR_WILDCARD : marked;
        if (guess->pattern && *exception)
            fprintf(dictionary->export->files[REGEX_FILE], RULE_PREFIX "guess-%u>: !/%s/\n", number,
                    exception);
        if (guess->pattern) {
            fprintf(dictionary->export->files[REGEX_FILE], RULE_PREFIX "guess-%u>: /%s/\n", number,
                    guess->pattern);
            fprintf(file, RULE_PREFIX "guess-%u>:", number);
        } else {
            fputs("<UNKNOWN-WORD>:", file);
        }
        for (uint32_t i = 0; i < guess->class_count; i++)
            fprintf(file, "%s [" RULE_PREFIX "%s>]%.3f", i > 0 ? " or" : "",
                    link_code(dictionary->symbol_count, guess->classes[i]).text, guess->costs[i]);
        /* An empty rule would not load. */
        fputs(guess->class_count ? ";\n" : " ();\n", file);
    }
}

static void write_openings(const Dictionary *dictionary)
{
    FILE *const *files = dictionary->export->files;
    fputs("% A Link Grammar dictionary, learned by lgd. Costs are in bits.\n"
          "#define dictionary-version-number 5.12.0;\n"
          "#define max-disjunct-cost 99;\n",
          files[DICTIONARY_FILE]);
    fputs("% The marks that come off a word's start and end: see --split-marks.\n",
          files[AFFIX_FILE]);
    /* link-parser prints an error for want of these, though there are no rules to put in them. */
    fputs("STARTING_LINK_TYPE_TABLE:\n", files[KNOWLEDGE_FILE]);
    fputs("STARTING_LINK_TYPE_TABLE:\n", files[CONSTITUENTS_FILE]);
    fputs("% Words that 4.0.dict cannot spell, then the shapes and endings of unknown words.\n",
          files[REGEX_FILE]);
}

static void report(const Dictionary *dictionary, guint spellings)
{
    Export *export = dictionary->export;
    const Disjuncts *disjuncts = dictionary->disjuncts;
    const GPtrArray *by_pattern = dictionary->by_pattern;
    export->rows = disjuncts->rows->len;
    pack_string(export->report, "link_types", link_types_names[disjuncts->link_types]);
    pack_uint(export->report, "spellings", spellings);
    pack_uint(export->report, "disjuncts_cut", disjuncts->distinct - export->rows);
    pack_array(export->report, "by_pattern");
    for (guint i = 0; i < by_pattern->len; i++)
        pack_string(export->report, NULL, by_pattern->pdata[i]);
    pack_end(export->report);

    if (disjuncts->distinct > export->rows)
        terminal_warn("kept %" PRIu64 " of %" PRIu64 " disjuncts, which cover %.1f%% of the "
                      "tokens; --max-disjuncts 0 keeps all",
                      export->rows, disjuncts->distinct,
                      100.0 * (double)disjuncts->tokens_kept / (double)disjuncts->tokens);
    g_autoptr(GString) shown = g_string_new(NULL);
    for (guint i = 0; i < MIN(by_pattern->len, MOST_WORDS_SHOWN); i++)
        g_string_append_printf(shown, " %s", (char *)by_pattern->pdata[i]);
    if (by_pattern->len > 0)
        terminal_warn("4.0.regex defines the words that 4.0.dict cannot spell (%u):%s%s",
                      by_pattern->len, shown->str,
                      by_pattern->len > MOST_WORDS_SHOWN ? " ..." : "");
    const char *parser = field_string(snapshot_state(export->snapshot), "parser");
    if (g_strcmp0(parser, "planar") != 0)
        terminal_warn("the %s parser's links can cross, and link-parser refuses those: learn with "
                      "--parser planar for a dictionary that links its own corpus",
                      parser);
}

static LinkTypes link_types_named(const char *name)
{
    LinkTypes types = 0;
    while (types < LINK_TYPES_AUTO && strcmp(link_types_names[types], name) != 0)
        types++;
    return types;
}

void write_link_grammar(Export *export)
{
    g_autoptr(Disjuncts) disjuncts = disjuncts_read(
        export->snapshot, link_types_named(field_string(export->options, "link_types")),
        field_uint(export->options, "max_disjuncts"));
    g_autoptr(GPtrArray) by_pattern = g_ptr_array_new();
    GPtrArray *names = export_names(export, "symbol_names");
    Dictionary dictionary = {export, names->len, disjuncts, by_pattern};
    g_autoptr(GArray) entries = all_spellings(export);
    if (!snapshot_ok(export->snapshot))
        return;

    write_openings(&dictionary);
    g_autofree bool *has_rule =
        link_rules_write(export->files[DICTIONARY_FILE], names, disjuncts, entries);
    leave_out_unusable(export, entries, has_rule);
    g_autoptr(GArray) guesses = link_word_guesses(entries, names->len);
    g_autoptr(GArray) plain = write_words_with_senses(&dictionary, entries, has_rule);
    write_words(&dictionary, plain);
    g_autofree char *marked = field_bool(export->options, "split_marks")
                                  ? link_word_write_affixes(export->files[AFFIX_FILE], entries)
                                  : g_strdup("");
    write_guesses(&dictionary, guesses, marked);
    report(&dictionary, entries->len);
}
