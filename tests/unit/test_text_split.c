/* Splitting text into sentences, words and documents. */
#include <criterion/criterion.h>

#include "daemon/text/split.h"
#include "daemon/text/text.h"
#include "kernels/base/abi.h"
#include "tests/support/batch_text.h"

static const SplitOptions tokenized = {.tokenized = true, .document = DOCUMENT_LINE};
static const SplitOptions prose = {.document = DOCUMENT_PARAGRAPH};

static Batch *split(const char *text, const SplitOptions *options)
{
    Error error = {0};
    Batch *batch = text_split(text_rules_plain(CURRENT_RULES), text, strlen(text), options, &error);
    cr_assert_not_null(batch, "%s", error.message);
    return batch;
}

/* `expected` has a | between sentences. */
static void expect_split(const SplitOptions *options, const char *text, const char *expected)
{
    g_autoptr(Batch) batch = split(text, options);
    g_autoptr(GString) found = g_string_new(NULL);
    batch_append_text(batch, found);
    g_strdelimit(g_strchomp(found->str), "\n", '|');
    cr_expect_str_eq(found->str, expected, "%s\n     gave %s\n expected %s", text, found->str,
                     expected);
}

static void expect_prose(const char *text, const char *expected)
{
    expect_split(&prose, text, expected);
}

Test(text_split, tokenized_text_is_split_at_white_space_alone)
{
    expect_split(&tokenized, "Dr. No left . Why ?\ncat, cat.", "Dr. No left . Why ?|cat, cat.");
    expect_split(&tokenized, "\n \ta\u00a0b\u3000c \r\n\r\n\u2003\nd\re\n", "a b c|d|e");
    expect_split(&tokenized, "\ufeffa\x1b[0m a\\b \"", "a\x1b[0m a\\b \"");
    expect_split(&tokenized, "", "");
    expect_split(&tokenized, " \n\u00a0\n", "");
}

Test(text_split, spellings_are_composed_and_keep_their_case)
{
    g_autoptr(Batch) batch =
        split("Cafe\u0301 Caf\u00e9 STRASSE Stra\u00dfe\nCaf\u00e9", &tokenized);
    g_autofree char *found = batch_describe(batch);
    cr_assert_str_eq(found, "Café Café STRASSE Straße\nCafé\n"
                            "Café=café 3 2\nSTRASSE=strasse 1 0\nStraße=strasse 1 0\n"
                            "documents 0 1\n");
    g_autofree char *upper = text_fold(text_rules_plain(CURRENT_RULES), "ΟΔΟΣ"),
                    *lower = text_fold(text_rules_plain(CURRENT_RULES), "οδος");
    cr_assert_str_eq(upper, lower);
}

/* Words of every length fall on every place of the scanner's blocks, and make its table grow. */
Test(text_split, random_tokenized_text_comes_back_word_for_word)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) text = g_string_new(NULL), found = g_string_new(NULL);
    for (int word = 0; word < 50000; word++) {
        int length = g_rand_int_range(random, 1, word % 500 == 0 ? 3000 : 16);
        while (length-- > 0)
            g_string_append(text, g_rand_boolean(random) ? "a" : length % 4 ? "b" : "ж");
        g_string_append_c(text, g_rand_int_range(random, 0, 9) == 0 ? '\n' : ' ');
    }
    text->str[text->len - 1] = '\n';
    g_autoptr(Batch) batch = split(text->str, &tokenized);
    batch_append_text(batch, found);
    cr_assert(g_string_equal(found, text));
    g_autoptr(GHashTable) spellings = g_hash_table_new(g_str_hash, g_str_equal);
    for (uint32_t form = 0; form < batch->form_count; form++)
        cr_assert(g_hash_table_add(spellings, (gpointer)batch->forms[form].spelling));
}

Test(text_split, bad_bytes_name_their_line)
{
    Error error = {0};
    cr_assert_null(
        text_split(text_rules_plain(CURRENT_RULES), "a\r\nb\nc \xe9\n", 9, &prose, &error));
    cr_assert_eq(error.code, ERROR_BAD_INPUT);
    cr_assert_str_eq(error.message, "line 3: the text is not UTF-8");
    error = (Error){0};
    cr_assert_null(text_split(text_rules_plain(CURRENT_RULES), "a\nb\0", 4, &tokenized, &error));
    cr_assert(g_str_has_prefix(error.message, "line 2: the text holds a NUL"));
}

Test(text_split, lines_wrap_and_blank_lines_end_sentences)
{
    expect_prose("The cat\nsat. The dog\r\nran\n \nA title\n\nNo stop",
                 "The cat sat .|The dog ran|A title|No stop");
    expect_prose("cat, cat. cat", "cat , cat .|cat");
    expect_prose("One\n%\nTwo\n * * *\nthree - four\n- five",
                 "One|%|Two|* * *|three - four - five");
    expect_prose("one\u2029two", "one|two");
    expect_split(&(SplitOptions){.document = DOCUMENT_LINE}, "The cat\nsat. It ran.",
                 "The cat|sat .|It ran .");
}

Test(text_split, abbreviations_and_initials_end_no_sentence)
{
    expect_prose("Dr. No met J. R. Smith, e.g. at 5 p.m. in the U.S. Army. Why?",
                 "Dr. No met J. R. Smith , e.g. at 5 p.m. in the U.S. Army .|Why ?");
    expect_prose("See No. 5 and fig. 2. No. I won't.", "See No. 5 and fig. 2 .|No .|I won't .");
    expect_prose("Cats, etc. They left the U.S. The end", "Cats , etc.|They left the U.S.|The end");
    expect_prose("Take plan B. It works. So do I. Good", "Take plan B .|It works .|So do I .|Good");
    expect_prose("Am 3. Oktober kam Nummer 3. Er ging.", "Am 3. Oktober kam Nummer 3 .|Er ging .");
    expect_prose("1. Buy milk. 2. Go home.", "1. Buy milk .|2. Go home .");
    expect_prose("Das ist z. B. gut, bzw. besser. Т. е. ул. Ленина.",
                 "Das ist z. B. gut , bzw. besser .|Т. е. ул. Ленина .");
}

Test(text_split, numbers_and_addresses_stay_whole)
{
    expect_prose("It cost $1,234.50 (-3.5%) at 10:30 on 1/2/2020, 1990-95.",
                 "It cost $ 1,234.50 ( -3.5 % ) at 10:30 on 1/2/2020 , 1990-95 .");
    expect_prose(
        "(See https://a.example/b_(c)?d=1&e=2). Or www.a.example/x, a.b+c@d.example!",
        "( See https://a.example/b_(c)?d=1&e=2 ) .|Or www.a.example/x , a.b+c@d.example !");
    expect_prose("the '90s, ’80s or '90 days'", "the '90s , ’80s or ' 90 days '");
    expect_prose("file.txt, AT&T, C++, #tag, and/or <unk>, </s> LEFT-WALL",
                 "file.txt , AT&T , C++ , #tag , and / or <unk> , </s> LEFT-WALL");
}

Test(text_split, quotes_dashes_and_ellipses_come_off_words)
{
    expect_prose("'Well!' said Al's cat. 'It isn't.' \"No?\" Go",
                 "' Well ! ' said Al's cat .|' It isn't . '|\" No ? \"|Go");
    expect_prose("‘Well!’ said Al’s cat. “It isn’t.” Go",
                 "‘ Well ! ’ said Al’s cat .|“ It isn’t . ”|Go");
    expect_prose("a see-saw--or not—_really_... well… Then . . . what?! So",
                 "a see-saw -- or not — really ... well …|Then . . . what ?!|So");
    expect_prose("«\u00a0Quoi\u202f?\u00a0» dit-il. « Non ! » Puis",
                 "« Quoi ? » dit-il .|« Non ! »|Puis");
    expect_prose("hy\u00adphen 👩‍👩‍👧👍🏽🇫🇷🇩🇪",
                 "hyphen 👩‍👩‍👧 👍🏽 🇫🇷 🇩🇪");
}

Test(text_split, other_scripts)
{
    expect_prose("यह किताब है। वह घर है।", "यह किताब है ।|वह घर है ।");
    expect_prose("هل أنت هنا؟ نعم، أنا هنا.", "هل أنت هنا ؟|نعم ، أنا هنا .");
    expect_prose("Τι κάνεις; Καλά. One; Two", "Τι κάνεις ;|Καλά .|One ; Two");
    expect_prose("나는 간다. 너는 온다.", "나는 간다 .|너는 온다 .");
    expect_prose("我们喜\n欢音乐。他们喜欢GPU！", "我们 喜欢 音乐 。|他们 喜欢 GPU ！");
    expect_prose("「猫です。」と彼。犬です。", "「 猫 です 。 」 と 彼 。|犬 です 。");
    expect_prose("ฉันรักแมว", "ฉัน รัก แมว");
}

static void expect_documents(bool is_tokenized, DocumentUnit unit, const char *text,
                             const char *expected)
{
    g_autoptr(Batch) batch = split(text, &(SplitOptions){is_tokenized, unit, 0, "A", "Z"});
    g_autofree char *found = batch_describe(batch);
    cr_expect_str_eq(strstr(found, "documents"), expected);
}

Test(text_split, documents_and_their_keys)
{
    const char *text = "It is. It is.\nIt is.\n\n\nIt is.\n";
    expect_documents(true, DOCUMENT_LINE, text, "documents 0 1 2\nfirst key A\n");
    expect_documents(false, DOCUMENT_LINE, text, "documents 0 0 1 2\nfirst key A\n");
    expect_documents(true, DOCUMENT_PARAGRAPH, text, "documents 0 0 1\nfirst key A\nlast key Z\n");
    expect_documents(false, DOCUMENT_PARAGRAPH, "\nOne. Two.\n\n", "documents 0 0\n");
    expect_documents(false, DOCUMENT_FILE, "\na\n\nb\n\n",
                     "documents 0 0\nfirst key A\nlast key Z\n");
}

Test(text_split, given_links_are_ordered_and_distinct)
{
    g_autoptr(Batch) batch = split("a b a\nc\n\nd e\n", &tokenized);
    const char *links = "3-2 1-2 2-3\n\n1-2";
    cr_assert(text_read_links(batch, links, strlen(links), &(Error){0}));
    const uint32_t starts[] = {0, 2, 2, 3}, expected[] = {LINK(0, 1), LINK(1, 2), LINK(0, 1)};
    cr_assert_arr_eq(batch->link_starts, starts, sizeof starts);
    cr_assert_arr_eq(batch->links, expected, sizeof expected);
}

Test(text_split, bad_links_are_refused)
{
    const char *const bad[] = {"",  "1-3",  "0-1",     "1-1",  "1-",
                               "1", "1-2x", "1-2\n\n", "-1-2", "4294967297-2"};
    for (size_t index = 0; index < G_N_ELEMENTS(bad); index++) {
        g_autoptr(Batch) batch = split("a b", &tokenized);
        Error error = {0};
        cr_expect_not(text_read_links(batch, bad[index], strlen(bad[index]), &error));
        cr_expect_eq(error.code, ERROR_BAD_INPUT, "%s", bad[index]);
    }
}
