/* The signs behind doubts.h. */
#include "client/input/formats/doubts.h"

#include <string.h>

#include "client/input/formats/shape.h"

#define CONVERT ", which is counted as text; convert it to plain text first, as "
#define WIKITEXT_DOUBT                                                                             \
    "it looks like WikiText, whose marks such as @-@ are counted; --input-format wikitext undoes " \
    "them"
#define TIMES_DOUBT \
    "its lines open with times, which are counted; convert it to SubRip (.srt) first"

const char *doubt_about_markup(const char *text)
{
    /* The needle is in any match, and much quicker to look for. */
    static const struct {
        const char *needle, *pattern, *doubt;
    } signs[] = {
        {"GUTENBERG", GUTENBERG_START,
         "its Project Gutenberg header and licence are counted; --input-format gutenberg leaves "
         "them out"},
        {"Project Gutenberg", "(?i)^\\s*(The )?Project Gutenberg('s)? E(Book|text)",
         "its Project Gutenberg header and licence are counted; --input-format gutenberg leaves "
         "them out"},
        {"@ ", " @[-,.]@ ", WIKITEXT_DOUBT},
        {" = ", "(?m)^ = \\S.* = $", WIKITEXT_DOUBT},
        {"==", "(?m)^==+ ?[^=\n]+==+$", "it has wiki markup" CONVERT "WikiExtractor does"},
        {"[[",
         "\\[\\[[^][\n]+\\]\\](?s:.{0,999}?)(\\[\\[|\\{\\{|''')|('''|\\}\\})(?s:.{0,999}?)\\[\\[",
         "it has wiki markup" CONVERT "WikiExtractor does"},
        {"](", "\\[[^][\n]+\\]\\([\\w.#/:-]+[./#]\\w", "it has Markdown" CONVERT "pandoc does"},
        {"```", "(?m)^```", "it has Markdown" CONVERT "pandoc does"},
        {"# ", "(?m)^###? \\S.*\n\n|\\A# \\S.*\n\n", "it has Markdown" CONVERT "pandoc does"},
        {"\\", "\\\\(begin|chapter|(sub)?section|documentclass|emph|text(bf|it)|cite[pt]?)[[{]",
         "it has LaTeX" CONVERT "pandoc does"},
        {"\n\\", "(?m)^\\\\[a-z_]+ .*\n\\\\[a-z_]+ ",
         "its lines open with Toolbox or USFM markers, which are counted with all their lines; "
         "keep only the text first"},
        {"@Begin", "(?m)^@Begin$", "it has CHAT's headers and tiers" CONVERT "CLAN's flo does"},
        {"__label__", "(?m)^__label__",
         "its lines open with fastText's labels, which are counted; take them off first"},
        {"}{", "(?m)^\\{\\d+\\}\\{\\d+\\}", TIMES_DOUBT},
        {"[0", "(?m)^\\[\\d\\d:\\d\\d\\.\\d+\\]", TIMES_DOUBT},
        {"- ", "\\A(---\n)?- \\w+: .*\n  \\w+: ",
         "it looks like YAML, which is counted whole; convert it to JSON first"},
        {"/", "((?<!\\S)[^\\s/]{1,40}+/(?!\\d)[!-.0-~]{1,8}+\\s++([][]\\s++)*+){5}", TAGGED_DOUBT},
        {"(NP", "\\(NP[A-Z0-9-]*\\s+\\(", "it has bracketed trees" CONVERT "NLTK's leaves() does"},
        {"\t", "(?m)^\\d+\t\\S.*\n\\d+\t", TABLE_DOUBT},
        {"\t", "\\A(\\S++\t[^ \n]++\n){3}",
         "it looks like a word a line with further columns, which are counted too; --input-format "
         "vertical reads the words alone"},
        {" ", "\\A1 \\S.*\n2 \\S.*\n3 \\S",
         "its lines are numbered, and the numbers are counted; `cut -d' ' -f2-` takes them off"},
        {"WARC/", "^WARC/\\d", "it has WARC headers" CONVERT "warcio does"},
        {"{'", "^\\s*\\[?\\{'\\w+': ",
         "it looks like Python's dictionaries, which are counted whole; write them with "
         "json.dumps"},
    };
    g_autofree char *start = g_strndup(text, strnlen(text, SAMPLE_BYTES));
    for (size_t index = 0; index < G_N_ELEMENTS(signs); index++)
        if (strstr(start, signs[index].needle) &&
            pattern_matches(signs[index].pattern, start, strlen(start)))
            return signs[index].doubt;
    return NULL;
}

/* Wrapped prose has a stop in every second or third line, and its lines are nearly of a length. */
enum { FEWEST_RUN_ONS = 2, LINES_FOR_EACH_STOP = 8, FEWEST_FOR_RAGGEDNESS = 8, RAGGED_SHARE = 3 };

static bool is_stop(gunichar character)
{
    if (character < 0x80)
        return character == '.' || character == '!' || character == '?';
    return g_unichar_ispunct(character) && g_utf8_strchr("。！？।॥؟۔։።။។།…", -1, character);
}

static size_t count_stops(const char *line, bool *ends_with_stop)
{
    size_t stops = 0;
    bool after_stop = false;
    for (const char *at = line; *at; at = g_utf8_next_char(at)) {
        gunichar character = (guchar)*at < 0x80 ? (gunichar)*at : g_utf8_get_char(at);
        if (is_stop(character)) {
            stops += !after_stop && !g_ascii_isalnum(at[1]);
            after_stop = true;
        } else if (after_stop) {
            after_stop = !g_unichar_isalnum(character);
        }
    }
    *ends_with_stop = after_stop;
    return stops;
}

const char *doubt_about_lines(const char *text)
{
    g_auto(GStrv) lines = shape_first_lines(text);
    size_t filled = 0, stops = 0, run_ons = 0, ragged = 0, last_length = 0;
    for (char **line = lines; *line; line++) {
        size_t length = strlen(g_strstrip(*line));
        bool ends_with_stop = false;
        filled += length > 0;
        stops += count_stops(*line, &ends_with_stop);
        bool runs_on = length > 0 && !ends_with_stop && line[1] && *g_strstrip(line[1]);
        run_ons += runs_on;
        ragged += runs_on && last_length > 0 &&
                  MIN(length, last_length) * RAGGED_SHARE < MAX(length, last_length) * 2;
        last_length = runs_on ? length : 0;
    }
    bool is_ragged = run_ons >= FEWEST_FOR_RAGGEDNESS && ragged * RAGGED_SHARE > run_ons;
    if (run_ons < FEWEST_RUN_ONS || run_ons * 2 < filled ||
        (stops * LINES_FOR_EACH_STOP > filled && !is_ragged))
        return NULL;
    return "its lines look like sentences with no stop at the end, which raw prose runs together; "
           "give --document line, or --tokenized if spaces part all its words";
}
