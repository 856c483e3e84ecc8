/* A flag decides first, then a file's extension, then its first lines. Lines decide only where
 * prose could not look the same; a lesser likeness leaves the file as text, with a warning. */
#include "client/input/formats/shape.h"

#include <string.h>

#include "client/input/formats/doubts.h"
#include "client/input/formats/tags.h"
#include "client/input/treebank.h"

enum { MOST_SAMPLE_LINES = 200, OPENING_BYTES = 4096, CONLLU_TABS = 9 };

static const InputFormat *const formats[] = {
    &text_format, &json_format,   &csv_format,       &tsv_format,      &table_format,
    &html_format, &xml_format,    &subtitles_format, &vertical_format, &conllu_format,
    &ull_format,  &tagged_format, &wikitext_format,  &gutenberg_format};

char **shape_first_lines(const char *sample)
{
    GPtrArray *lines = g_ptr_array_new();
    const char *at = sample, *end = NULL;
    for (; lines->len < MOST_SAMPLE_LINES && at - sample < SAMPLE_BYTES && (end = strchr(at, '\n'));
         at = end + 1)
        g_ptr_array_add(lines, g_strndup(at, end - at));
    g_ptr_array_add(lines, NULL);
    return (char **)g_ptr_array_free(lines, FALSE);
}

static const InputFormat *format_named(const char *name)
{
    for (size_t index = 0; name && index < G_N_ELEMENTS(formats); index++)
        if (word_list_has(formats[index]->names, name))
            return formats[index];
    return NULL;
}

static const InputFormat *format_by_extension(const char *name)
{
    g_autofree char *extension = text_path_extension(name);
    for (size_t index = 0; index < G_N_ELEMENTS(formats); index++)
        if (word_list_has(formats[index]->extensions, extension))
            return formats[index];
    return NULL;
}

static bool opens_with(const char *pattern, const char *sample)
{
    return pattern_matches(pattern, sample, strnlen(sample, OPENING_BYTES));
}

static bool opens_like_conllu(char **lines)
{
    while (*lines && (**lines == '#' || **lines == '\0'))
        lines++;
    size_t tabs = 0;
    for (const char *at = *lines; at && *at; at++)
        tabs += *at == '\t' && at[1];
    /* A sentence of tab-separated words may open with a number, but has no empty columns. */
    return tabs == CONLLU_TABS && treebank_is_conllu_line(*lines) && **lines == '1' &&
           strstr(*lines, "\t_");
}

/* For a sample that opens with `<`. Much that looks like XML is not well formed, and the HTML
 * parser forgives that. */
static const InputFormat *format_of_markup(const char *sample)
{
    if (opens_with("(?is)^(<\\?xml[^>]*>|<!--.*?-->|\\s)*+<(!doctype\\s+html|html[\\s>])", sample))
        return &html_format;
    if (opens_with("(?i)^<(\\?xml\\s|!doctype\\s|TEI[\\s>])", sample))
        return &xml_format;
    if (opens_with("^<doc id=\"[^\"]*\"[^>]* url=", sample))
        return &tags_format;
    bool has_element =
        opens_with("(?is)^<(?!s>)([a-z][\\w:-]*+)(\\s+[\\w:-]+=[\"']|>.*</\\1>|>\\s*<"
                   "(?!s>|unk>)([a-z][\\w:-]*+)[\\s>].*</\\3>)",
                   sample);
    bool is_within_line = opens_with("(?i)^<(a|b|i|u|em|strong|span|font)\\b", sample);
    /* Prose may have one element above it, such as a title. */
    bool has_more = opens_with("(?s)^[^/]*=[\"']|</.*</|>\\s*$", sample);
    if (!has_element || is_within_line || !has_more)
        return NULL;
    return opens_with("<!\\[CDATA\\[", sample) ? &xml_format : &html_format;
}

static const InputFormat *format_by_opening(const char *sample, char **lines)
{
    sample += strspn(sample, " \t\n");
    if (opens_like_conllu(lines) || opens_with("^.*\n0 ###LEFT-WALL### ", sample))
        return &treebank_format;
    if (strchr("[{", *sample) &&
        opens_with("^((\\[\\s*)*\\{\\s*\"[^\"\n]*\"\\s*:|\\[\\s*\"(\\\\.|[^\"\n])*+\"\\s*,\\s*\")",
                   sample))
        return &json_format;
    if (opens_with("^(WEBVTT\\b|" SUBVIEWER_TIMES
                   "|\\[Script Info\\]\n|(\\d+ *\n)?[\\d:]+[,.]\\d+ *--> *[\\d:]+[,.]\\d)",
                   sample))
        return &subtitles_format;
    if (vertical_looks(lines))
        return &vertical_format;
    return *sample == '<' ? format_of_markup(sample) : NULL;
}

/* With --tokenized, tags of either kind may be meant as words, and a warning must do. */
static Shape shape_of_lines(const char *sample, char **lines, const Value *options)
{
    bool tokenized = field_bool(options, "tokenized");
    Looks table = table_looks(lines, tokenized);
    size_t size = strnlen(sample, SAMPLE_BYTES);
    if (table == LOOKS_SURELY || value_field(options, "text_field"))
        return (Shape){&table_format, .is_guess = !value_field(options, "text_field")};
    if (tagged_looks(lines))
        return tokenized ? (Shape){&text_format, .doubt = TAGGED_DOUBT}
                         : (Shape){&tagged_format, .is_guess = true};
    if (!tokenized && !field_bool(options, "strip_tags") && tags_abound(sample, size)) {
        bool has_code = memmem(sample, size, "</script>", 9) || memmem(sample, size, "</style>", 8);
        return (Shape){has_code ? &html_format : &tags_format, .is_guess = true};
    }
    return (Shape){&text_format, .doubt = table == LOOKS_PERHAPS ? TABLE_DOUBT : NULL};
}

static Shape shape_by_file(const char *name, const char *sample, const Value *options)
{
    const InputFormat *format = format_by_extension(name);
    if (field_bool(options, "parses"))
        return (Shape){.format = format && format->has_links ? format : &treebank_format};
    /* The others' extensions are used loosely: columns come in .xml and .tsv, CoNLL-U in .conll. */
    if (format && format != &vertical_format && format != &xml_format && format != &table_format)
        return (Shape){.format = format};
    g_auto(GStrv) lines = shape_first_lines(sample);
    const InputFormat *opened = format_by_opening(sample, lines);
    bool is_markup = opened == &html_format || opened == &xml_format || opened == &tags_format;
    if ((format == &vertical_format && is_markup) ||
        (format == &xml_format && opened == &html_format && !opens_with("(?i)<html[\\s>]", sample)))
        opened = NULL;
    if (!format && is_markup && field_bool(options, "tokenized") &&
        !field_bool(options, "strip_tags") && !value_field(options, "text_field"))
        return (Shape){&text_format, .doubt = "it opens like markup, and its tags are counted as "
                                              "words; --input-format html or xml leaves them out"};
    if (format || opened)
        return (Shape){opened ? opened : format, .is_guess = !format};
    return shape_of_lines(sample, lines, options);
}

Shape shape_of(const char *name, const char *sample, const Value *options)
{
    const InputFormat *named = format_named(field_string(options, "input_format"));
    Shape shape = named ? (Shape){named, .is_literal = named == &text_format}
                        : shape_by_file(name, sample, options);
    if (shape.format == &text_format && field_bool(options, "strip_tags"))
        shape.format = &tags_format;
    return shape;
}
