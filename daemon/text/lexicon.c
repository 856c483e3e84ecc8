/* Turns a chunk that is new to the text into forms and steps. */
#include "daemon/text/lexicon.h"

#include "daemon/text/normalize.h"
#include "daemon/text/text.h"
#include "proto/prose.h"

enum { BYTES_PER_DISTINCT_CHUNK = 96, STRING_BLOCK_BYTES = 1 << 16 };

void lexicon_init(Lexicon *lexicon, bool tokenized, size_t text_size)
{
    *lexicon = (Lexicon){.forms = g_array_new(FALSE, FALSE, sizeof(BatchForm)),
                         .strings = g_string_chunk_new(MIN(text_size + 1, STRING_BLOCK_BYTES)),
                         .steps = g_array_new(FALSE, FALSE, sizeof(Step)),
                         .step_forms = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                         .word_splitter = tokenized ? NULL : word_splitter_new(),
                         .scratch = g_string_new(NULL)};
    spelling_table_init(&lexicon->meanings, text_size / BYTES_PER_DISTINCT_CHUNK);
    spelling_table_init(&lexicon->form_ids, tokenized ? 0 : text_size / BYTES_PER_DISTINCT_CHUNK);
}

void lexicon_clear(Lexicon *lexicon)
{
    spelling_table_clear(&lexicon->meanings);
    spelling_table_clear(&lexicon->form_ids);
    g_clear_pointer(&lexicon->forms, g_array_unref);
    g_clear_pointer(&lexicon->strings, g_string_chunk_free);
    g_array_unref(lexicon->steps);
    g_array_unref(lexicon->step_forms);
    word_splitter_free(lexicon->word_splitter);
    g_string_free(lexicon->scratch, TRUE);
}

static bool is_folded_ascii(const char *spelling)
{
    for (; *spelling; spelling++)
        if ((guchar)*spelling >= 0x80 || g_ascii_isupper(*spelling))
            return false;
    return true;
}

static void add_form(Lexicon *lexicon, const char *start, const char *end)
{
    /* The table keeps a new key, so the copy comes first. A spare one per chunk costs little. */
    const char *spelling = g_string_chunk_insert_len(lexicon->strings, start, end - start);
    /* In tokenized text a form's spelling is also a chunk, which means just that form. */
    SpellingTable *ids = lexicon->word_splitter ? &lexicon->form_ids : &lexicon->meanings;
    uint32_t *id = spelling_table_place(ids, spelling, end - start);
    if (*id == NO_VALUE) {
        BatchForm form = {.spelling = spelling, .folded = spelling};
        if (!is_folded_ascii(spelling)) {
            g_autofree char *folded = text_fold(spelling);
            form.folded = g_string_chunk_insert(lexicon->strings, folded);
        }
        *id = lexicon->forms->len;
        g_array_append_val(lexicon->forms, form);
    }
    g_array_append_val(lexicon->step_forms, *id);
}

static void add_step(Lexicon *lexicon, StepKind kind, Phrase phrase)
{
    Step step = {kind, phrase, lexicon->step_forms->len};
    g_array_append_val(lexicon->steps, step);
}

static bool add_prose(Lexicon *lexicon, const char *text, Error *error)
{
    GArray *tokens = word_splitter_split(lexicon->word_splitter, text, error);
    if (!tokens)
        return false;
    for (unsigned first = 0, used = 0; first < tokens->len; first += used) {
        Token *token = &g_array_index(tokens, Token, first);
        Phrase phrase = phrase_read(token, tokens->len - first, &used);
        add_step(lexicon, STEP_PHRASE, phrase);
        for (unsigned index = 0; index < phrase.token_count; index++)
            add_form(lexicon, token[index].start, token[index].end);
        if (phrase.period_in_doubt) {
            const Token *last = &token[phrase.token_count - 1];
            add_form(lexicon, last->start, last->end - 1);
            add_form(lexicon, last->end - 1, last->end);
        }
    }
    return true;
}

/* Adds the steps for the scratch text, which has no white space of any kind, and empties it. */
static bool add_scratch(Lexicon *lexicon, Error *error)
{
    const char *text = lexicon->scratch->str;
    g_autofree char *composed = g_str_is_ascii(text) ? NULL : text_compose(text);
    text = composed ? composed : text;
    if (lexicon->word_splitter) {
        if (!add_prose(lexicon, text, error))
            return false;
    } else if (*text) {
        add_step(lexicon, STEP_PHRASE, (Phrase){.token_count = 1});
        add_form(lexicon, text, text + strlen(text));
    }
    g_string_truncate(lexicon->scratch, 0);
    return true;
}

static bool add_steps(Lexicon *lexicon, const char *chunk, size_t length, Error *error)
{
    bool raw = lexicon->word_splitter != NULL;
    if (!g_utf8_validate_len(chunk, length, NULL))
        return error_set(error, ERROR_BAD_INPUT, "the text is not UTF-8");
    if (raw && strchr(RULE_CHARACTERS, *chunk))
        add_step(lexicon, STEP_MAYBE_RULE, (Phrase){0});

    for (const char *at = chunk; at < chunk + length; at = g_utf8_next_char(at)) {
        if ((guchar)*at < 0x80) {
            g_string_append_c(lexicon->scratch, *at);
            continue;
        }
        gunichar character = g_utf8_get_char(at);
        if (prose_parts_words(character, !raw)) {
            if (!add_scratch(lexicon, error))
                return false;
            if (raw && character == PARAGRAPH_SEPARATOR)
                add_step(lexicon, STEP_SENTENCE_END, (Phrase){0});
        } else if (!prose_is_ignored(character, !raw)) {
            g_string_append_len(lexicon->scratch, at, g_utf8_next_char(at) - at);
        }
    }
    return add_scratch(lexicon, error);
}

static uint32_t new_meaning(Lexicon *lexicon, const char *chunk, size_t length, Error *error)
{
    uint32_t first = lexicon->steps->len;
    if (!add_steps(lexicon, chunk, length, error))
        return NO_VALUE;
    add_step(lexicon, STEP_DONE, (Phrase){0});

    Step step = g_array_index(lexicon->steps, Step, first);
    if (step.kind != STEP_PHRASE || lexicon->steps->len != first + 2 ||
        step.phrase.token_count != 1 || step.phrase.ending != ENDING_NONE)
        return MEANING_STEPS | first;
    uint32_t meaning = (uint32_t)step.phrase.opening << MEANING_OPENING_SHIFT |
                       g_array_index(lexicon->step_forms, uint32_t, step.first_form);
    g_array_set_size(lexicon->steps, first);
    g_array_set_size(lexicon->step_forms, step.first_form);
    return meaning;
}

uint32_t lexicon_meaning(Lexicon *lexicon, const char *chunk, size_t length, Error *error)
{
    uint32_t meaning = *spelling_table_place(&lexicon->meanings, chunk, length);
    if (meaning == NO_VALUE) {
        meaning = new_meaning(lexicon, chunk, length, error); /* may move the table */
        *spelling_table_place(&lexicon->meanings, chunk, length) = meaning;
    }
    return meaning;
}

/* A period in doubt makes forms for both readings, and the text may use only one. */
static void drop_unused_forms(Batch *batch)
{
    g_autofree uint32_t *new_ids = g_new(uint32_t, batch->form_count);
    uint32_t kept = 0;
    for (uint32_t form = 0; form < batch->form_count; form++) {
        new_ids[form] = kept;
        if (batch->forms[form].count > 0)
            batch->forms[kept++] = batch->forms[form];
    }
    if (kept == batch->form_count)
        return;
    batch->form_count = kept;
    for (uint32_t token = 0; token < batch->token_count; token++)
        batch->tokens[token] = new_ids[batch->tokens[token]];
}

void lexicon_hand_over(Lexicon *lexicon, Batch *batch)
{
    batch->form_count = lexicon->forms->len;
    batch->forms = (BatchForm *)g_array_free(g_steal_pointer(&lexicon->forms), FALSE);
    batch->strings = g_steal_pointer(&lexicon->strings);
    batch_count_forms(batch);
    drop_unused_forms(batch);
}
