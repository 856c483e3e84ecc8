/* The splitter. The first byte picks the options and the rules, which may take their settings from
 * the text's first line. Valid text must split, into the same sentences when it is cut where a
 * client may cut it, and each word must be found again in the text. */
#include <string.h>

#include "daemon/text/split.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/batch_text.h"

static void check_forms(const Batch *batch)
{
    for (uint32_t index = 0; index < batch->form_count; index++) {
        const BatchForm *form = &batch->forms[index];
        g_assert(form->count > 0 && *form->spelling && *form->folded);
        g_assert(g_utf8_validate(form->spelling, -1, NULL));
        for (const char *at = form->spelling; *at; at = g_utf8_next_char(at))
            g_assert(!prose_is_space(g_utf8_get_char(at)));
    }
}

static void check_places(const Batch *batch, const char *text, size_t size)
{
    g_autofree WordPlace *places = text_locate(batch, text, size);
    for (uint32_t token = 0; token < batch->token_count; token++)
        g_assert(places[token].start <= places[token].end && places[token].byte <= size &&
                 (token == 0 || places[token - 1].end <= places[token].start));
}

/* `choice` is below RULE_CHOICES. Settings that are refused give the plain rules. */
enum { RULE_CHOICES = 8 };
static const TextRules *rules_for(unsigned choice, const char *text, size_t size)
{
    static const char *const languages[] = {"fr", "tr"};
    static const char *const settings[] = {"language", "letters", "abbreviations", "elision"};
    if (choice < CURRENT_RULES)
        return text_rules_ref(text_rules_plain(choice + 1));
    choice -= CURRENT_RULES;
    g_autofree char *line = g_strndup(text, size);
    line[strcspn(line, "\n")] = '\0';
    g_autoptr(Packer) packer = packer_new();
    pack_uint(packer, "rules_version", CURRENT_RULES);
    if (choice < G_N_ELEMENTS(settings))
        pack_string(packer, settings[choice], line);
    else
        pack_string(packer, "language", languages[choice - G_N_ELEMENTS(settings)]);
    g_autoptr(GBytes) given = packer_finish(packer);
    g_autoptr(HeldTextRules) rules = text_rules_unpack(given, &(Error){0});
    if (!rules)
        return text_rules_ref(text_rules_plain(CURRENT_RULES));
    g_autoptr(GBytes) packed = text_rules_pack(rules);
    const TextRules *again = text_rules_unpack(packed, &(Error){0});
    g_assert(again && text_rules_equal(again, rules));
    return again;
}

static void check_cuts(const TextRules *rules, const Batch *batch, const char *text, size_t size,
                       const SplitOptions *options)
{
    g_autoptr(GString) whole = g_string_new(NULL), pieces = g_string_new(NULL);
    batch_append_text(batch, whole);
    for (size_t start = 0, end = 1; end <= size; end++) {
        if (end < size &&
            !prose_sentence_starts(&rules->prose, text + start, size - start, end - start))
            continue;
        g_autoptr(Batch) piece = text_split(rules, text + start, end - start, options, &(Error){0});
        batch_append_text(piece, pieces);
        start = end;
    }
    g_assert_cmpstr(pieces->str, ==, whole->str);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size-- == 0)
        return 0;
    SplitOptions options = {data[0] & 1, (DocumentUnit)(data[0] / 2 % 3), 0, "first", "last"};
    const char *text = (const char *)data + 1;
    g_autoptr(HeldTextRules) rules = rules_for(data[0] / 6 % RULE_CHOICES, text, size);
    g_autoptr(Batch) batch = text_split(rules, text, size, &options, &(Error){0});
    g_assert((batch != NULL) == g_utf8_validate_len(text, size, NULL));
    if (!batch)
        return 0;
    check_forms(batch);
    check_places(batch, text, size);
    if (!options.tokenized)
        check_cuts(rules, batch, text, size, &options);
    else /* the text doubles as its own links */
        text_read_links(batch, text, size, &(Error){0});
    g_autoptr(GBytes) encoded = batch_encode(batch);
    g_autoptr(Batch) decoded = batch_decode(encoded, &(Error){0});
    g_assert(decoded);
    return 0;
}
