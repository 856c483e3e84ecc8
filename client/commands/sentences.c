/* `parse`, `tag` and `score`: results are printed batch by batch, so files may be of any size. */
#include "client/commands/sentences.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "client/cli/connection.h"
#include "client/input/corpus_query.h"
#include "client/input/model_rules.h"
#include "client/input/text_file.h"
#include "client/output/parses/formats.h"
#include "client/output/parses/sentence_reader.h"
#include "client/output/sheet.h"
#include "client/output/terminal.h"

enum { MOST_WARNINGS = 10 };

typedef struct {
    const char *format;
    TreebankStyle style;
    size_t columns;
    bool keeps_lines;
    /* The rest changes, and so is not for format_answer, which runs on many threads at once. */
    uint64_t too_long, cut_sentences;
    /* For --keep-lines, of the file in hand: the lines printed, and those known to be there. */
    bool line_has_words;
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

static void append_sentence(const Printer *printer, GString *text, const Sentence *sentence,
                            uint64_t number)
{
    TreebankStyle style = printer->style;

    style.is_graph |= sentence->arc_count >= sentence->length;
    if (format_is(printer, "text"))
        tagged_append(text, sentence, style);
    else if (format_is(printer, "conllu"))
        conllu_append(text, sentence, number, style);
    else if (format_is(printer, "surprises"))
        surprises_append(text, sentence, style);
    else if (format_is(printer, "bits"))
        bits_append(text, sentence);
    else if (format_is(printer, "ull"))
        ull_append(text, sentence, style);
    else
        diagram_append(text, sentence, printer->columns);
}

/* Whether a sentence's text depends on those before it, and so waits for print_answer. */
static bool formats_in_order(const Printer *printer)
{
    return printer->keeps_lines || format_is(printer, "svg") || sheet_is_wanted();
}

static SentenceReader *read_answer(Invocation *invocation, const Printer *printer,
                                   const Answer *answer)
{
    bool with_arcs = printer->style.is_graph || format_is(printer, "ull") ||
                     format_is(printer, "diagram") || format_is(printer, "svg");
    return sentence_reader_new(answer->result, with_arcs && !sheet_is_wanted(), &invocation->error);
}

static void format_answer(Invocation *invocation, const Answer *answer, const void *context)
{
    const Printer *printer = context;
    if (invocation->json || formats_in_order(printer))
        return;
    g_autoptr(SentenceReader) reader = read_answer(invocation, printer, answer);
    uint64_t number = answer->sentences_before;
    for (const Sentence *sentence; reader && (sentence = sentence_reader_next(reader));)
        append_sentence(printer, answer->text, sentence, ++number);
}

static void format_in_order(Invocation *invocation, const Answer *answer, Printer *printer)
{
    const Origin *origin = answer->origin;
    g_autoptr(SentenceReader) reader = read_answer(invocation, printer, answer);
    if (origin && origin->opens_file)
        end_file(printer);
    uint64_t number = answer->sentences_before;
    for (const Sentence *sentence; reader && (sentence = sentence_reader_next(reader));) {
        if (sheet_is_wanted())
            sentence_print_rows(sentence, ++number);
        else if (printer->keeps_lines)
            append_to_line(printer, sentence,
                           origin ? origin_line(origin, sentence->line) : sentence->line);
        else
            append_drawing(printer, sentence);
    }
    if (origin) {
        end_lines(printer, origin->whole_lines);
        printer->last_line = MAX(printer->last_line, origin->last_line);
    }
}

static void warn_of_long_sentences(const Answer *answer, Printer *printer)
{
    uint64_t warned = printer->too_long, number = answer->sentences_before;
    printer->too_long += field_uint(answer->result, "too_long");
    if (warned == printer->too_long || warned >= MOST_WARNINGS)
        return;
    g_autoptr(SentenceReader) reader = sentence_reader_new(answer->result, false, &(Error){0});
    for (const Sentence *sentence; reader && (sentence = sentence_reader_next(reader));) {
        number++;
        if (sentence->is_too_long && ++warned <= MOST_WARNINGS)
            terminal_warn("sentence %" PRIu64 " has %u words, too many to parse: it is printed "
                          "without links",
                          number, sentence->length);
    }
}

static void print_rows(const Invocation *invocation, const Answer *answer)
{
    const Value *rows = value_field(answer->result, "sentences");
    g_autoptr(Message) placed = answer->origin ? origin_apply(answer->origin, rows) : NULL;
    invocation_print_rows(invocation, "sentences",
                          placed ? value_field(message_root(placed), "sentences") : rows);
}

static void flush_text(GString *text)
{
    terminal_progress_end();
    fwrite(text->str, 1, text->len, stdout);
    g_string_truncate(text, 0);
}

static void print_answer(Invocation *invocation, const Answer *answer, void *context)
{
    Printer *printer = context;
    printer->cut_sentences += field_uint(answer->result, "cut_sentences");
    warn_of_long_sentences(answer, printer);
    if (invocation->json)
        print_rows(invocation, answer);
    else if (formats_in_order(printer))
        format_in_order(invocation, answer, printer);
    flush_text(printer->keeps_lines ? printer->text : answer->text);
    /* Whoever writes to a stream may be waiting for the answer. */
    if (fflush(stdout) != 0 || ferror(stdout))
        error_set(&invocation->error, ERROR_STORE, "cannot write standard output");
}

static bool query_text(Invocation *invocation, const char *method, Printer *printer)
{
    static char dash[] = "-";
    char *standard_input[] = {dash, NULL};
    char **paths = invocation->arguments;

    if (!value_field(invocation->options, "text"))
        return corpus_query(invocation, method, *paths ? paths : standard_input,
                            (AnswerHandler){format_answer, print_answer, printer});
    if (*paths)
        return error_set(&invocation->error, ERROR_USAGE, "give --text or files, not both");
    g_autoptr(Packer) params = invocation_params(invocation, method);
    if (field_bool(invocation->options, "keep_lines")) {
        size_t size = 0;
        const char *given = field_bytes(invocation->options, "text", &size);
        printer->last_line = text_count_lines(given, size) + (size > 0 && given[size - 1] != '\n');
        if (!value_field(invocation->options, "document"))
            pack_string(params, "document", "line");
    }
    g_autoptr(Message) result = invocation_call(invocation, method, params);
    if (!result)
        return false;
    g_autoptr(GString) text = g_string_new(NULL);
    Answer answer = {.result = message_root(result), .text = text};
    format_answer(invocation, &answer, printer);
    print_answer(invocation, &answer, printer);
    return invocation->error.code == ERROR_NONE;
}

static void finish_drawing(Printer *printer)
{
    g_autoptr(GString) opening = g_string_new(NULL);
    svg_open(opening, printer->svg_size);
    fputs(opening->str, stdout);
    puts("<rect width=\"100%\" height=\"100%\" fill=\"white\"/>");
    flush_text(printer->text);
    puts("</svg>");
}

static bool print_sentences(Invocation *invocation, const char *method)
{
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_graph = g_strcmp0(field_string(invocation->options, "parser"), "tmfg") == 0;
    Printer printer = {.format = field_string(invocation->options, "format"),
                       .style = {isatty(STDOUT_FILENO), is_graph},
                       .columns = terminal_columns(),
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
        flush_text(text);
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
