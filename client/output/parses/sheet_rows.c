/* Sentences as the rows of a sheet. */
#include "client/output/parses/formats.h"
#include "client/output/sheet.h"

static void print_score_row(const Sentence *sentence, uint64_t number)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (uint32_t place = 0; place < sentence->length; place++)
        g_string_append(g_string_append(text, place > 0 ? " " : ""), sentence->words[place]);
    if (!sheet_is_begun())
        sheet_heading(stdout, "sentence bits text");
    sheet_count(stdout, number);
    sheet_number(stdout, (double)sentence_surprise(sentence) / SURPRISE_UNITS_A_BIT);
    sheet_text(stdout, text->str);
    sheet_end_row(stdout);
}

static void print_word_row(const Sentence *sentence, uint64_t number, uint32_t place)
{
    if (!sheet_is_begun())
        sheet_heading(stdout, "sentence place word class upos head relation");
    sheet_count(stdout, number);
    sheet_count(stdout, place + 1);
    sheet_text(stdout, sentence->words[place]);
    sheet_text(stdout, sentence->classes[place]);
    sheet_text(stdout, sentence->tags ? sentence->tags[place] : NULL);
    if (sentence->heads)
        sheet_count(stdout, sentence->heads[place]);
    else
        sheet_text(stdout, NULL);
    sheet_text(stdout, sentence->relations ? sentence->relations[place] : NULL);
    sheet_end_row(stdout);
}

void sentence_print_rows(const Sentence *sentence, uint64_t number)
{
    if (sentence->surprises)
        print_score_row(sentence, number);
    for (uint32_t place = 0; !sentence->surprises && place < sentence->length; place++)
        print_word_row(sentence, number, place);
}
