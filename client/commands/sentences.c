/* `parse`, `tag` and `score`: results are printed batch by batch, so files may be of any size. */
#include "client/commands/sentences.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "client/cli/connection.h"
#include "client/input/model_rules.h"
#include "client/input/text_file.h"
#include "client/output/parses/formats.h"
#include "client/output/sheet.h"
#include "client/output/terminal.h"

enum { MOST_WARNINGS = 10 };

typedef struct {
    const char *format;
    TreebankStyle style;
    uint64_t sentences, too_long, cut_sentences;
    /* For --keep-lines, of the file in hand: the lines printed, and those known to be there. */
    bool keeps_lines, line_has_words;
    uint64_t lines_ended, last_line;
    GString *text; /* an SVG's size comes first, so its elements wait here until the end */
    SvgSize svg_size;
} Printer;

static bool format_is(const Printer *printer, const char *name)
{
    return strcmp(printer->format, name) == 0;
}

static void append_drawing(Printer *printer, const Sentence *sentence)
{
    g_string_append_printf(printer->text, "<g transform=\"translate(0 %.0f)\">",
                           printer->svg_size.height);
    SvgSize size = svg_append(printer->text, sentence);
    g_string_append(printer->text, "</g>\n");
    printer->svg_size.width = MAX(printer->svg_size.width, size.width);
    printer->svg_size.height += size.height;
}

static void end_lines(Printer *printer, uint64_t count)
{
    for (; printer->lines_ended < count; printer->lines_ended++) {
        g_string_append_c(printer->text, '\n');
        printer->line_has_words = false;
    }
}

static void append_to_line(Printer *printer, const Sentence *sentence, uint64_t line)
{
    end_lines(printer, MAX(line, 1) - 1);
    if (printer->line_has_words)
        g_string_append_c(printer->text, ' ');
    tagged_append(printer->text, sentence, printer->style);
    g_string_truncate(printer->text, printer->text->len - 1);
    printer->line_has_words = true;
    printer->last_line = MAX(printer->last_line, line);
}

static void end_file(Printer *printer)
{
    end_lines(printer, printer->last_line);
    printer->lines_ended = printer->last_line = 0;
}

static void append_sentence(Printer *printer, const Value *parsed)
{
    g_autoptr(Sentence) sentence = sentence_new(parsed);
    TreebankStyle style = printer->style;

    style.is_graph |= sentence->arc_count >= sentence->length;
    if (printer->keeps_lines)
        append_to_line(printer, sentence, field_uint(parsed, "line"));
    else if (format_is(printer, "surprises"))
        surprises_append(printer->text, parsed, style);
    else if (format_is(printer, "bits"))
        g_string_append_printf(printer->text, "%.3f\n", field_double(parsed, "bits"));
    else if (format_is(printer, "conllu"))
        conllu_append(printer->text, sentence, printer->sentences, style);
    else if (format_is(printer, "ull"))
        ull_append(printer->text, sentence, style);
    else if (format_is(printer, "text"))
        tagged_append(printer->text, sentence, style);
    else if (format_is(printer, "svg"))
        append_drawing(printer, sentence);
    else
        diagram_append(printer->text, sentence, terminal_columns());
}

static void flush_text(Printer *printer)
{
    terminal_progress_end();
    fwrite(printer->text->str, 1, printer->text->len, stdout);
    g_string_truncate(printer->text, 0);
}

static void print_score_row(uint64_t number, const Value *scored)
{
    if (!sheet_is_begun())
        sheet_heading(stdout, "sentence bits text");
    sheet_count(stdout, number);
    sheet_value(stdout, value_field(scored, "bits"));
    sheet_value(stdout, value_field(scored, "words"));
    sheet_end_row(stdout);
}

static void print_word_rows(uint64_t number, const Value *parsed)
{
    static const char *const lists[] = {"words", "classes", "upos", "heads", "relations"};
    if (!sheet_is_begun())
        sheet_heading(stdout, "sentence place word class upos head relation");
    for (size_t place = 0; place < value_length(value_field(parsed, "words")); place++) {
        sheet_count(stdout, number);
        sheet_count(stdout, place + 1);
        for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
            sheet_value(stdout, value_item(value_field(parsed, lists[i]), place));
        sheet_end_row(stdout);
    }
}

static bool print_batch(Invocation *invocation, const Value *result, void *context)
{
    Printer *printer = context;
    const Value *sentences = value_field(result, "sentences");

    printer->cut_sentences += field_uint(result, "cut_sentences");
    if (printer->keeps_lines && field_bool(result, "opens_file"))
        end_file(printer);
    for (size_t i = 0; i < value_length(sentences); i++) {
        const Value *parsed = value_item(sentences, i);
        printer->sentences++;
        if (field_bool(parsed, "too_long") && ++printer->too_long <= MOST_WARNINGS)
            terminal_warn("sentence %" PRIu64 " has %zu words, too many to parse: it is printed "
                          "without links",
                          printer->sentences, value_length(value_field(parsed, "words")));
        if (sheet_is_wanted())
            (value_field(parsed, "bits") ? print_score_row : print_word_rows)(printer->sentences,
                                                                              parsed);
        else if (!invocation->json)
            append_sentence(printer, parsed);
    }
    if (printer->keeps_lines) {
        end_lines(printer, field_uint(result, "whole_lines"));
        printer->last_line = MAX(printer->last_line, field_uint(result, "last_line"));
    }
    if (invocation->json)
        invocation_print_rows(invocation, "sentences", sentences);
    else if (!format_is(printer, "svg"))
        flush_text(printer);
    return !ferror(stdout) ||
           error_set(&invocation->error, ERROR_STORE, "cannot write standard output");
}

static bool query_text(Invocation *invocation, const char *method, Printer *printer)
{
    static char dash[] = "-";
    char *standard_input[] = {dash, NULL};
    char **paths = invocation->arguments;

    if (!value_field(invocation->options, "text"))
        return corpus_query(invocation, method, *paths ? paths : standard_input, print_batch,
                            printer);
    if (*paths)
        return error_set(&invocation->error, ERROR_USAGE, "give --text or files, not both");
    g_autoptr(Packer) params = invocation_params(invocation, method);
    if (field_bool(invocation->options, "keep_lines")) {
        size_t size = 0;
        const char *text = field_bytes(invocation->options, "text", &size);
        printer->last_line = text_count_lines(text, size) + (size > 0 && text[size - 1] != '\n');
        if (!value_field(invocation->options, "document"))
            pack_string(params, "document", "line");
    }
    g_autoptr(Message) result = invocation_call(invocation, method, params);
    return result && print_batch(invocation, message_root(result), printer);
}

static void finish_drawing(Printer *printer)
{
    g_autoptr(GString) opening = g_string_new(NULL);
    svg_open(opening, printer->svg_size);
    fputs(opening->str, stdout);
    puts("<rect width=\"100%\" height=\"100%\" fill=\"white\"/>");
    flush_text(printer);
    puts("</svg>");
}

static bool print_sentences(Invocation *invocation, const char *method)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_graph = g_strcmp0(field_string(invocation->options, "parser"), "tmfg") == 0;
    Printer printer = {.format = field_string(invocation->options, "format"),
                       .style = {isatty(STDOUT_FILENO), is_graph},
                       .text = text};
    printer.keeps_lines = field_bool(invocation->options, "keep_lines") && !invocation->json;
    if (printer.keeps_lines && !format_is(&printer, "text"))
        return error_set(&invocation->error, ERROR_USAGE, "--keep-lines needs --format text");
    if (sheet_is_wanted() && (printer.keeps_lines || value_field(invocation->given, "format")))
        return error_set(&invocation->error, ERROR_USAGE,
                         "--csv and --tsv are formats too: leave out --format and --keep-lines");
    bool succeeded = query_text(invocation, method, &printer);

    if (printer.keeps_lines) {
        end_file(&printer);
        flush_text(&printer);
    }
    warn_of_cut_sentences(NULL, printer.cut_sentences);
    if (printer.too_long > MOST_WARNINGS)
        terminal_warn("%" PRIu64 " sentences in all were too long to parse", printer.too_long);
    if (invocation->json) {
        g_autoptr(Packer) packer = packer_new();
        if (strcmp(method, "parse") == 0)
            pack_uint(packer, "too_long", printer.too_long);
        const char *grammar = connection_grammar(invocation->connection);
        pack_string(packer, "grammar", g_strcmp0(grammar, NO_GRAMMAR) == 0 ? NULL : grammar);
        pack_uint(packer, "cut_sentences", printer.cut_sentences);
        g_autoptr(Message) totals = message_from_packer(packer);
        invocation_end_rows(invocation, "sentences", message_root(totals));
    } else if (succeeded && format_is(&printer, "svg")) {
        finish_drawing(&printer);
    }
    return succeeded;
}

bool run_parse(Invocation *invocation)
{
    return print_sentences(invocation, "parse");
}

bool run_tag(Invocation *invocation)
{
    return print_sentences(invocation, "tag");
}

bool run_score(Invocation *invocation)
{
    return print_sentences(invocation, "score");
}
