/* Languages and tokeniser settings, what the current rules changed, and where words stood. */
#include <criterion/criterion.h>

#include "daemon/text/normalize.h"
#include "daemon/text/split.h"
#include "tests/support/batch_text.h"

#define FIRST text_rules_plain(FIRST_RULES)
#define CURRENT text_rules_plain(CURRENT_RULES)

static const TextRules *try_rules(const char *setting, const char *value, Error *error)
{
    g_autoptr(Packer) packer = packer_new();
    pack_string(packer, setting, value);
    g_autoptr(GBytes) bytes = packer_finish(packer);
    g_autoptr(Message) fields = message_decode(bytes, SIZE_MAX, error);
    return text_rules_with(CURRENT, message_root(fields), error);
}

static const TextRules *rules_with(const char *setting, const char *value)
{
    Error error = {0};
    const TextRules *rules = try_rules(setting, value, &error);
    cr_assert_not_null(rules, "%s", error.message);
    return rules;
}

static Batch *split(const TextRules *rules, const char *text)
{
    const SplitOptions prose = {.document = DOCUMENT_PARAGRAPH};
    Batch *batch = text_split(rules, text, strlen(text), &prose, &(Error){0});
    cr_assert_not_null(batch);
    return batch;
}

/* `expected` has a ¦ between sentences. */
static void expect(const TextRules *rules, const char *text, const char *expected)
{
    g_autoptr(Batch) batch = split(rules, text);
    g_autoptr(GString) found = g_string_new(NULL);
    batch_append_text(batch, found);
    g_string_replace(g_string_truncate(found, found->len - 1), "\n", "¦", 0);
    cr_expect_str_eq(found->str, expected, "%s\n     gave %s\n expected %s", text, found->str,
                     expected);
}

static void expect_with(const char *setting, const char *value, const char *text,
                        const char *expected)
{
    g_autoptr(HeldTextRules) rules = rules_with(setting, value);
    expect(rules, text, expected);
}

static void expect_fold(const char *language, const char *spelling, const char *expected)
{
    g_autoptr(HeldTextRules) rules = language ? rules_with("language", language) : NULL;
    g_autofree char *folded = text_fold(rules ? rules : FIRST, spelling);
    cr_expect_str_eq(folded, expected, "%s gave %s", spelling, folded);
}

Test(text_rules, the_first_rules_stay_as_they_were)
{
    expect(FIRST, "A well.[2] It dried.Then _it_ rained :) Oh! good",
           "A well . [ 2 ] It dried.Then _ it _ rained : ) Oh !¦good");
    expect(FIRST, "ሰላም፡ነው፡፡ ո՞վ ես: x\u200f", "ሰላም ፡ ነው ፡ ፡ ո ՞ վ ես : x\u200f");
    expect_fold(NULL, "Won’t", "won’t");
}

Test(text_rules, footnotes_belong_to_the_sentence_before)
{
    expect(CURRENT, "It fell.[12][a] It rose.² So it was.† \"Yes.\"(3) Done",
           "It fell . [ 12 ] [ a ]¦It rose . ²¦So it was . †¦\" Yes . \" ( 3 )¦Done");
    expect(CURRENT, "It is old.[citation needed] Few know x[1] well.",
           "It is old . [ citation needed ]¦Few know x [ 1 ] well .");
    expect(CURRENT, "猫。[1]犬。", "猫 。 [ 1 ]¦犬 。");
}

Test(text_rules, a_lost_space_still_ends_a_sentence)
{
    expect(CURRENT, "We ate.Then we left!Why?\"No.\"I see.I do, Mr.Lee.",
           "We ate .¦Then we left !¦Why ? \"¦No . \"¦I see .¦I do , Mr. Lee .");
    expect(CURRENT, "Он ушёл.Она нет. আমি যাই।তুমি এসো। 나는 떠난다.너는",
           "Он ушёл .¦Она нет .¦আমি যাই ।¦তুমি এসো ।¦나는 떠난다 .¦너는");
    const char *names = "Ph.D java.util.List Ann.Lee@a.example ASP.NET a.example ई.पू";
    expect(CURRENT, "x.getName System.Exit(", "x.getName System.Exit (");
    expect(CURRENT, names, "Ph.D java.util.List Ann.Lee@a.example ASP.NET a.example ई.पू");
}

Test(text_rules, other_scripts_marks)
{
    expect(CURRENT, "ውሻው፡ሮጠ።ድመቷ፡ተኛች፡፡ እሱ በላ:: አዎ", "ውሻው ሮጠ ።¦ድመቷ ተኛች ፡፡¦እሱ በላ ::¦አዎ");
    expect(CURRENT, "ཁོ་འགྲོ། །ང་སྡོད༎ ཁྱི", "ཁོ འགྲོ ། །¦ང སྡོད ༎¦ཁྱི");
    expect(CURRENT, "𐎀𐎁𐎟𐎂𐎃 ᠮᠣᠩ᠃ᠭᠣᠯ", "𐎀𐎁 𐎂𐎃 ᠮᠣᠩ ᠃¦ᠭᠣᠯ");
    expect(CURRENT, "Ո՞ւր ես: Արի՛ տուն։ Time: 5", "Ո՞ւր ես :¦Արի՛ տուն ։¦Time : 5");
    expect(CURRENT, "מס׳ עמ' 'בית' \u202bטוב\u202c.\u200f כן", "מס׳ עמ' ' בית ' טוב .¦כן");
    expect(CURRENT, "राम आया| वह गया॥१॥ हाँ", "राम आया |¦वह गया ॥ १ ॥¦हाँ");
}

Test(text_rules, speech_goes_on_to_its_speaker)
{
    expect(CURRENT, "— Кто там? — крикнул дед. — Я! — Входи.",
           "— Кто там ? — крикнул дед .¦— Я !¦— Входи .");
    expect(CURRENT, "— Où ? fit-elle. Ah! well.", "— Où ? fit-elle .¦Ah ! well .");
    expect(CURRENT, "who is it? me! - fine", "who is it ?¦me !¦- fine");
    expect(CURRENT, "Who?\n\n— me", "Who ?¦— me");
}

Test(text_rules, emoticons_are_words_and_emphasis_is_not)
{
    expect(CURRENT, "Won! :-D Yes;) :(( </3 ^_^ :P", "Won ! :-D¦Yes ;) :(( </3 ^_^ :P");
    expect(CURRENT, "x<3 <3.5 C:\\ f:(a)", "x < 3 < 3.5 C : \\ f : ( a )");
    expect(CURRENT, "a _real treat_, __so__ **big** _Dr_. a_b 2*3 ___ _",
           "a real treat , so big Dr .¦a_b 2 * 3 ___ _");
}

Test(text_rules, characters_that_differ_only_in_looks_count_alike)
{
    expect_fold("", "Won’t", "won't");
    expect_fold("", "пʼять", "п'ять");
    expect_fold("", "’", "’");
    expect_fold("", "see‑saw\u200e", "see-saw");
    expect_fold("", "עמ'", "עמ׳");
    expect_fold("", "hà nội", "hà_nội");
    expect_fold("", "KIRMIZI", "kirmizi");
    expect_fold("tr", "KIRMIZI", "kırmızı");
    expect_fold("Azerbaijani", "I\u0307ki", "iki");
    expect_fold("fa_IR", "كـيف", "کیف");
    expect_fold("ar", "کیف", "كيف");
    expect_fold("ro", "Ţară", "țară");
}

Test(text_rules, a_language_brings_abbreviations_and_elision)
{
    expect_with("language", "fr", "Qu’il voit l'île aujourd'hui. « La mer. » Il part.",
                "Qu’ il voit l' île aujourd'hui .¦« La mer . »¦Il part .");
    expect_with("language", "it", "Vedi l'avv. Neri dell'ufficio.",
                "Vedi l' avv. Neri dell' ufficio .");
    expect_with("language", "lv", "Tas ir piem. suns. Tas rej.", "Tas ir piem. suns .¦Tas rej .");
    expect_with("language", "pl", "Znam np. Annę. Go. Tak", "Znam np. Annę .¦Go .¦Tak");
    expect_with("language", "en", "it fell. we left.", "it fell .¦we left .");
}

Test(text_rules, the_user_names_letters_abbreviations_and_elision)
{
    expect_with("letters", ": ' !", "Kanien’kehá:ka tz'i' !Kung. Ok",
                "Kanien’kehá:ka tz'i' !Kung .¦Ok");
    expect_with("letters", "་", "ཁོ་འགྲོ", "ཁོ་འགྲོ");
    expect_with("abbreviations", "gen., Kpt", "Gen. Ek, kpt. Ed, Kpt. Oz",
                "Gen. Ek , kpt .¦Ed , Kpt. Oz");
    expect_with("elision", "K’", "k'ap l'ap", "k' ap l'ap");
}

Test(text_rules, settings_have_one_form_and_are_checked)
{
    g_autoptr(HeldTextRules) one = rules_with("abbreviations", "np., tzw. np");
    g_autoptr(HeldTextRules) other = rules_with("abbreviations", "tzw;np");
    cr_assert(text_rules_equal(one, other) && !text_rules_equal(one, CURRENT));
    g_autoptr(GBytes) packed = text_rules_pack(one);
    g_autoptr(HeldTextRules) unpacked = text_rules_unpack(packed, &(Error){0});
    cr_assert(text_rules_equal(one, unpacked));
    for (size_t size = 0; size < g_bytes_get_size(packed); size++) {
        g_autoptr(GBytes) part = g_bytes_new_from_bytes(packed, 0, size);
        cr_assert_null(text_rules_unpack(part, &(Error){0}));
    }
    const char *const bad[][2] = {
        {"language", "Elvish"}, {"language", "qq"}, {"letters", "."}, {"letters", ":,'"}};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        Error error = {0};
        cr_expect_null(try_rules(bad[i][0], bad[i][1], &error), "%s", bad[i][1]);
        cr_expect_eq(error.code, ERROR_USAGE);
    }
}

Test(text_rules, a_sentence_too_long_to_parse_is_cut_at_its_pauses)
{
    g_autoptr(GString) text = g_string_new("Short.\n");
    for (int word = 1; word <= 300; word++)
        g_string_append(text, word == 59 ? "w, " : word == 149 ? "w\n" : "w ");
    g_autoptr(Batch) batch = split(CURRENT, text->str), whole = split(FIRST, text->str);
    const uint32_t starts[] = {0, 2, 62, 152, 252, 303}, lines[] = {1, 2, 2, 3, 3};
    cr_assert_eq(batch->sentence_count, 5);
    cr_assert_arr_eq(batch->sentence_starts, starts, sizeof starts);
    cr_assert_arr_eq(batch->lines, lines, sizeof lines);
    cr_assert(batch->cut_sentences == 1 && whole->cut_sentences == 0 && whole->sentence_count == 2);
}

Test(text_rules, lines_and_respellings_are_counted_and_stored)
{
    g_autoptr(Batch) batch = split(CURRENT, "\nOne\r\nte\u0301. 我们喜\n欢。好。\n\nte\u0301");
    g_autoptr(GBytes) encoded = batch_encode(batch);
    g_autoptr(Batch) decoded = batch_decode(encoded, &(Error){0});
    const uint32_t lines[] = {2, 3, 4, 6};
    cr_assert(decoded->sentence_count == 4 && decoded->respelled_tokens == 2);
    cr_assert_arr_eq(decoded->lines, lines, sizeof lines);
}

static char *random_prose(GRand *random)
{
    static const char *const parts[] = {
        " ",      " ",       " ",      " ",         " ",      " ",  "\n",    "\n", ". ",
        ". ",     ".",       "!",      "? ",        "! ",     ",",  "\"",    ")",  "»",
        "cat",    "The",     "Dr",     "no",        "etc",    "B",  "b",     "12", "1865",
        "*",      "-",       "…",      "。",        "」",     "と", "猫",    "।",  "है",
        "www",    "http://", "\u00a0", "\u0301",    "'",      "<",  "@",     "ул", "\u00ad",
        "\u200d", "แมว",     "\u2029", "pa\u0301g", "\n\n",   "_",  "[",     "]",  "— ",
        ":",      "¹",       "l",      "janv",      "\u200f", "፡",  "\u095b"};
    GString *text = g_string_new(NULL);
    for (int count = 0; count < 40; count++)
        g_string_append(text, parts[g_rand_int_range(random, 0, G_N_ELEMENTS(parts))]);
    return g_string_free(text, FALSE);
}

static unsigned expect_same_in_pieces(const TextRules *rules, const char *text)
{
    g_autoptr(GString) whole = g_string_new(NULL), pieces = g_string_new(NULL);
    unsigned cuts = 0;
    for (size_t size = strlen(text), start = 0, end = 1; end <= size; end++) {
        if (end < size &&
            !prose_sentence_starts(&rules->prose, text + start, size - start, end - start))
            continue;
        g_autofree char *part = g_strndup(text + start, end - start);
        g_autoptr(Batch) piece = split(rules, part);
        batch_append_text(piece, pieces);
        cuts += end < size;
        start = end;
    }
    g_autoptr(Batch) batch = split(rules, text);
    batch_append_text(batch, whole);
    cr_assert_str_eq(pieces->str, whole->str, "%s\ngave\n%s\nfor\n%s", text, pieces->str,
                     whole->str);
    return cuts;
}

Test(text_rules, cutting_at_certain_starts_changes_nothing)
{
    g_autoptr(HeldTextRules) french = rules_with("language", "fr"),
                             clicks = rules_with("letters", "!:'");
    const TextRules *all[] = {FIRST, CURRENT, french, clicks};
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    unsigned cuts = 0;
    for (size_t round = 0; round < 12000; round++) {
        g_autofree char *text = random_prose(random);
        cuts += expect_same_in_pieces(all[round % G_N_ELEMENTS(all)], text);
    }
    cr_assert_gt(cuts, 1000);
}

Test(text_rules, each_word_is_found_where_it_stood)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 3000; round++) {
        g_autofree char *text = random_prose(random);
        g_autoptr(Batch) batch = split(CURRENT, text);
        g_autofree WordPlace *places = text_locate(batch, text, strlen(text));
        for (uint32_t token = 0; token < batch->token_count; token++) {
            g_autofree char *stood = g_utf8_substring(text, places[token].start, places[token].end);
            g_autoptr(GString) seen = g_string_new(stood);
            for (const char *const *unseen = (const char *[]){"\u00ad", "\u200f", "\n", NULL};
                 *unseen; unseen++)
                g_string_replace(seen, *unseen, "", 0);
            g_autofree char *composed = text_compose(seen->str);
            cr_assert_str_eq(composed, batch->forms[batch->tokens[token]].spelling, "%s\n%u: %s",
                             text, token, composed);
        }
        for (uint32_t sentence = 0; sentence < batch->sentence_count; sentence++)
            cr_assert_eq(batch->lines[sentence], places[batch->sentence_starts[sentence]].line,
                         "%s", text);
    }
}
