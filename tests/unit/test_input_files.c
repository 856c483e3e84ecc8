/* Reading users' files: text, treebanks and JSON, and the lines that text is traced to. */
#include <criterion/criterion.h>

#include "client/cli/command.h"
#include "client/input/cutter.h"
#include "client/input/treebank.h"
#include "tests/support/memory_file.h"

#define BYTES(literal) literal, sizeof(literal) - 1
#define ROW(id, form, head) id "\t" form "\t_\tX\tx\t_\t" head "\t_\t_\t_\n"

/* Readers' results end with the error, without the file's name. */
static char *with_error(GString *found, const Error *error)
{
    if (error->code != ERROR_NONE) {
        cr_assert_eq(error->code, ERROR_BAD_INPUT);
        g_string_append(found, strpbrk(error->message, ",:") + 2);
    }
    return g_string_free(found, FALSE);
}

static char *lines_of(const char *bytes, size_t size, const char *encoding)
{
    Error error = {0};
    GString *found = g_string_new(NULL);
    g_autoptr(TextFile) file = text_file_open(memory_file(bytes, size), encoding, &error);
    for (const char *line = NULL; (line = text_file_line(file, &error));)
        g_string_append_printf(found, "%s|", line);
    return with_error(found, &error);
}

static char *sentences_of(const char *text)
{
    Error error = {0};
    GString *found = g_string_new(NULL);
    g_autoptr(Treebank) treebank = treebank_open(memory_file(text, strlen(text)), NULL, &error);
    for (const TreebankSentence *sentence = NULL; (sentence = treebank_next(treebank, &error));) {
        for (unsigned index = 0; index < sentence->words->len; index++)
            g_string_append_printf(found, "%s ", (char *)sentence->words->pdata[index]);
        for (unsigned index = 0; index < sentence->links->len; index++) {
            TreebankLink link = g_array_index(sentence->links, TreebankLink, index);
            g_string_append_printf(found, "%u-%u ", link.left, link.right);
        }
        g_string_append_c(found, '|');
    }
    return with_error(found, &error);
}

static Message *flags_for(const char *format, const char *field)
{
    g_autoptr(Packer) flags = packer_new();
    pack_string(flags, "input_format", format);
    if (field)
        pack_string(flags, "text_field", field);
    return message_from_packer(flags);
}

static void open_cutter(Cutter *cutter, const char *text, const Message *flags, Error *error)
{
    TextFile *file = text_file_open(memory_file(text, strlen(text)), NULL, error);
    cr_assert(cutter_open(cutter, file, message_root(flags), false, error));
}

/* Each line that has text, after the number of the file's line that it came from. */
static char *lines_in(const char *format, const char *text, const char *field)
{
    Error error = {0};
    GString *found = g_string_new(NULL);
    g_autoptr(Message) flags = flags_for(format, field);
    g_auto(Cutter) cutter = {0};
    open_cutter(&cutter, text, flags, &error);
    for (size_t size = 0; (size = cutter_measure(&cutter, 1, &error)) > 0;) {
        Piece piece = cutter_take(&cutter, size);
        g_autofree char *copy = g_strndup(piece.text, size);
        g_auto(GStrv) lines = g_strsplit(copy, "\n", -1);
        for (size_t index = 0; index < piece.line_count; index++)
            if (*lines[index])
                g_string_append_printf(found, "%u:%s|", piece.lines[index], lines[index]);
    }
    return with_error(found, &error);
}

static void expect_all(char *found, const char *expected)
{
    cr_expect_str_eq(found, expected, "%s is not %s", found, expected);
    g_free(found);
}

static void expect_start(char *found, const char *expected)
{
    cr_expect(g_str_has_prefix(found, expected), "%s does not start with %s", found, expected);
    g_free(found);
}

Test(text_file, marks_encodings_and_line_ends)
{
    expect_all(lines_of(BYTES(""), NULL), "");
    expect_all(lines_of(BYTES("\xef\xbb\xbf"), NULL), "");
    expect_all(lines_of(BYTES("\xef\xbb\xbfx\r\ny\r\r\nz"), NULL), "x|y||z|");
    expect_all(lines_of(BYTES("\xff\xfe\xe9\0\r\0\n\0x\0"), NULL), "é|x|");
    expect_all(lines_of(BYTES("\xfe\xff\0\xe9\xd8\x3d\xde\x00"), "latin1"), "é😀|");
    expect_all(lines_of(BYTES("\xff\xfe\0\0x\0\0\0"), NULL), "x|");
    expect_all(lines_of(BYTES("\x93\xe9\x94"), "windows-1252"), "“é”|");
    expect_all(lines_of(BYTES("xa"), "windows-1258"), "xa|");
    expect_all(lines_of(BYTES("BZh is text"), NULL), "BZh is text|");
}

Test(text_file, characters_and_line_ends_may_straddle_reads)
{
    for (int shift = 0; shift < 5; shift++) {
        g_autoptr(GString) bytes = g_string_new_len("xxxxx", shift);
        g_autoptr(GString) expected = g_string_new(bytes->str);
        for (int line = 0; line < 80000; line++) {
            g_string_append(bytes, "€\r\n");
            g_string_append(expected, "€|");
        }
        g_autofree char *direct = lines_of(bytes->str, bytes->len, NULL);
        g_autofree char *converted = lines_of(bytes->str, bytes->len, "UTF-8");
        cr_assert(strcmp(direct, expected->str) == 0 && strcmp(converted, expected->str) == 0);
    }
}

Test(text_file, bad_bytes_name_their_line)
{
    expect_start(lines_of(BYTES("a\rb\r\ncaf\xe9 noir\n"), NULL), "line 3: byte 0xe9 is not UTF-8");
    expect_start(lines_of(BYTES("a\n\xe2\x82"), NULL), "a|line 2: byte 0xe2");
    expect_start(lines_of(BYTES("\xed\xa0\x80 surrogate"), NULL), "line 1: byte 0xed");
    expect_start(lines_of(BYTES("a\0"), NULL), "line 1: NUL bytes");
    expect_start(lines_of(BYTES("\x89PNG\r\n\x1a\n\0\0"), NULL), "this is a PNG image");
    expect_start(lines_of(BYTES("a\nb\0"), "latin1"), "line 2: NUL bytes");
    expect_start(lines_of(BYTES("a\nb\xe9"), "ascii"), "line 2: this is not ascii text");
    expect_start(lines_of(BYTES("\xff\xfex\0y"), NULL), "line 1: this is not UTF-16LE text");
}

Test(treebank, conllu_as_it_really_comes)
{
    /* clang-format off */
    expect_all(sentences_of("# a header\n\n# text = don't\n"
                            ROW("1-2", "don't", "_") ROW("1", "do", "0") ROW("2", "n't", "1")
                            ROW("2.1", "empty", "_") ROW("3", "10 000", "1") "\n\n"
                            ROW("1", "#", "_") ROW("2", "_", "_")),
               "do n't 10_000 0-1 0-2 |# _ |");
    /* clang-format on */
}

Test(treebank, conllu_as_other_tools_write_it)
{
    expect_all(sentences_of(ROW("1", "a", "0") ROW("2", " ", "1")), "a _ 0-1 |");
    expect_all(sentences_of("1\ta\t_\t_\t_\t_\t2\tdet\n2\tb\t_\t_\t_\t_\t0\troot\n"), "a b 0-1 |");
    expect_all(sentences_of("# global.columns = ID HEAD FORM MWE\n1\t2\ta\t*\n2\t0\tb\t*\n"),
               "a b 0-1 |");
    expect_all(sentences_of("ID\tForm\tLemma\tUPOS\tXPOS\tFeats\tHead\n1\ta\t\t\t\t\t2\t\n"
                            "2\tb\t\t\t\t\t\n"),
               "a b 0-1 |");
    expect_start(sentences_of("# global.columns = FORM ID\n"), "line 1: the columns must start");
}

Test(treebank, bad_conllu_names_its_line)
{
    expect_start(sentences_of(ROW("1", "a", "0") "2\tb\n"), "line 2: CoNLL-U has 10 fields");
    expect_start(sentences_of(ROW("1", "a", "0") ROW("1", "b", "0")), "line 2: the ID is `1`");
    expect_start(sentences_of(ROW("1", "a", "2")), "line 1: the HEAD `2`");
    expect_start(sentences_of(ROW("1", "a", "1")), "line 1: the HEAD `1`");
    expect_start(sentences_of(ROW("1", "", "0")), "line 1: the FORM is empty");
}

Test(treebank, ull_with_and_without_scores)
{
    expect_all(sentences_of("2 Cats [oh] sat\n0 ###LEFT-WALL### 2 cats\n1 2 2 cats.n -1.5\n"
                            "4 sat 2 Cats 3e2\n\n[x]\n\n###LEFT-WALL### [1] b\n1 [1] 2 b"),
               "2 Cats oh sat 0-1 1-3 |x |[1] b 0-1 |");
}

Test(treebank, bad_ull_names_its_line)
{
    expect_start(sentences_of("a b\n0 a 1 b\n"), "line 2: the ULL link");
    expect_start(sentences_of("a b\n1 a 3 c\n"), "line 2: the ULL link");
    expect_start(sentences_of("a b\n1 b 2 a\n"), "line 2: the ULL link");
    expect_start(sentences_of("Plain text\nis no treebank\n"), "line 2: this is neither");
}

Test(json, fields_and_escapes)
{
    expect_all(lines_in("json",
                        "{\"text\": \"a\\r\\n\\u00e9\\ud83d\\ude00\"}\n\n"
                        "{\"id\": \"\\u0000\", \"text\": \"\\\\u0000\"}",
                        NULL),
               "1:a|1:é😀|3:\\u0000|");
    expect_all(lines_in("json", "{\"a\": {\"b\": \"x\"}}\n{\"a.b\": \"y\"}", "a.b"), "1:x|2:y|");
}

Test(json, bad_records_name_their_line)
{
    expect_start(lines_in("json", "\n{\"text\": 1, \"body\": \"b\"}", NULL),
                 "line 2: record 1 has no string `text`; name the field with --text-field; this "
                 "one has `body`");
    expect_start(lines_in("json", "x", NULL), "line 1: record 1 is not valid JSON");
    expect_start(lines_in("json", "{\"text\": \"a\\uZZZZ b\"}", NULL), "line 1: record 1 is not");
    expect_start(lines_in("json", "{\"text\": \"a\\u0000b\"}", NULL), "line 1: `text` holds a NUL");
}

Test(cutter, text_is_traced_to_the_lines_of_its_file)
{
    expect_all(
        lines_in("json", "{\"d\": [\n{\"k\": \"v\",\n\"text\": \"a\"},\n{\"text\": \"b\"}]}", NULL),
        "3:a|4:b|");
    expect_all(lines_in("csv", "note,text\n\"x\ny\",\"a\nb\"\n\nz,c\n", NULL), "3:a|4:b|6:c|");
    expect_all(lines_in("html", "<html>\n<p>a\n\n<b>b</b> c</p>\n<!--\n-->\n<p>d", NULL),
               "2:a|4:b c|7:d|");
    expect_all(lines_in("xml", "<r>\n<p>a\nb</p>\n\n<p\n>c</p></r>", NULL), "2:a|3:b|6:c|");
    expect_all(lines_in("subtitles", "1\n0:1,0 --> 0:2,0\nA\n\n2\n0:2,0 --> 0:3,0\nb\n7\n", NULL),
               "3:A|7:b|8:7|");
    expect_all(lines_in("vertical", "<s>\na\tX\nb\tX\n</s>\n<s>\nc\tX\n", NULL), "2:a b|6:c|");
}

Test(cutter, prose_with_no_sentence_end_is_cut_between_words_whatever_size_is_wanted)
{
    enum { SIZE = 33 << 20, WORD = 1000, CUT = (32 << 20) / WORD * WORD };
    g_autofree char *text = g_strnfill(SIZE, '-');
    for (size_t at = WORD - 1; at < SIZE; at += WORD)
        text[at] = ' ';
    g_autoptr(Message) flags = flags_for("text", NULL);
    g_auto(Cutter) cutter = {0};
    Error error = {0};
    open_cutter(&cutter, text, flags, &error);
    cr_assert_eq(cutter_measure(&cutter, 1 << 16, &error), CUT);
    cr_assert_eq(cutter_measure(&cutter, 32 << 20, &error), CUT);
    cutter_take(&cutter, CUT);
    cr_assert_eq(cutter_measure(&cutter, 8 << 20, &error), SIZE + 1 - CUT);
}
