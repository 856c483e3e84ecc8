/* Turns a chunk that is new to the text into forms and steps. */
#include "daemon/text/chunk_table.h"

#include "daemon/text/normalize.h"
#include "daemon/text/text.h"

enum { BYTES_PER_DISTINCT_CHUNK = 96, STRING_BLOCK_BYTES = 1 << 16 };

void chunk_table_init(ChunkTable *table, const TextRules *rules, bool tokenized, size_t text_size)
{
    *table = (ChunkTable){.rules = rules,
                          .forms = g_array_new(FALSE, FALSE, sizeof(BatchForm)),
                          .strings = g_string_chunk_new(MIN(text_size + 1, STRING_BLOCK_BYTES)),
                          .steps = g_array_new(FALSE, FALSE, sizeof(Step)),
                          .step_forms = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                          .word_splitter = tokenized ? NULL : word_splitter_new(rules),
                          .scratch = g_string_new(NULL)};
    spelling_table_init(&table->meanings, text_size / BYTES_PER_DISTINCT_CHUNK);
    spelling_table_init(&table->form_ids, tokenized ? 0 : text_size / BYTES_PER_DISTINCT_CHUNK);
}

void chunk_table_clear(ChunkTable *table)
{
    spelling_table_clear(&table->meanings);
    spelling_table_clear(&table->form_ids);
    g_clear_pointer(&table->forms, g_array_unref);
    g_clear_pointer(&table->strings, g_string_chunk_free);
    g_array_unref(table->steps);
    g_array_unref(table->step_forms);
    word_splitter_free(table->word_splitter);
    g_string_free(table->scratch, TRUE);
}

static bool is_folded_ascii(const char *spelling)
{
    for (; *spelling; spelling++)
        if ((guchar)*spelling >= 0x80 || g_ascii_isupper(*spelling))
            return false;
    return true;
}

static void add_form(ChunkTable *table, const char *start, const char *end)
{
    /* The table keeps a new key, so the copy comes first. A spare one per chunk costs little. */
    const char *spelling = g_string_chunk_insert_len(table->strings, start, end - start);
    /* In tokenized text a form's spelling is also a chunk, which means just that form. */
    SpellingTable *ids = table->word_splitter ? &table->form_ids : &table->meanings;
    uint32_t *id = spelling_table_place(ids, spelling, end - start);
    if (*id == NO_VALUE) {
        BatchForm form = {.spelling = spelling, .folded = spelling};
        if (!is_folded_ascii(spelling)) {
            g_autofree char *folded = text_fold(table->rules, spelling);
            form.folded = g_string_chunk_insert(table->strings, folded);
        }
        *id = table->forms->len;
        g_array_append_val(table->forms, form);
    }
    g_array_append_val(table->step_forms, *id);
}

static void add_step(ChunkTable *table, StepKind kind, Phrase phrase)
{
    Step step = {kind, phrase, table->step_forms->len};
    g_array_append_val(table->steps, step);
}

static bool add_prose(ChunkTable *table, const char *text, Error *error)
{
    GArray *tokens = word_splitter_split(table->word_splitter, text, error);
    if (!tokens)
        return false;
    for (unsigned first = 0, used = 0; first < tokens->len; first += used) {
        Token *token = &g_array_index(tokens, Token, first);
        Phrase phrase = phrase_read(table->rules, token, tokens->len - first, &used);
        add_step(table, STEP_PHRASE, phrase);
        for (unsigned index = 0; index < phrase.token_count; index++)
            add_form(table, token[index].start, token[index].end);
        if (phrase.period_in_doubt) {
            const Token *last = &token[phrase.token_count - 1];
            add_form(table, last->start, last->end - 1);
            add_form(table, last->end - 1, last->end);
        }
    }
    return true;
}

/* Adds the steps for the scratch text, which has no white space of any kind, and empties it. */
static bool add_scratch(ChunkTable *table, Error *error)
{
    const char *text = table->scratch->str;
    g_autofree char *composed = g_str_is_ascii(text) ? NULL : text_compose(text);
    table->is_respelled |= composed && strcmp(composed, text) != 0;
    text = composed ? composed : text;
    if (table->word_splitter) {
        if (!add_prose(table, text, error))
            return false;
    } else if (*text) {
        add_step(table, STEP_PHRASE, (Phrase){.token_count = 1});
        add_form(table, text, text + strlen(text));
    }
    g_string_truncate(table->scratch, 0);
    return true;
}

static bool is_left_out(const ChunkTable *table, gunichar character)
{
    bool raw = table->word_splitter != NULL;
    return prose_is_ignored(character, !raw) ||
           (raw && table->rules->version != FIRST_RULES && mark_is_direction(character));
}

static bool add_steps(ChunkTable *table, const char *chunk, size_t length, Error *error)
{
    bool raw = table->word_splitter != NULL;
    if (!g_utf8_validate_len(chunk, length, NULL))
        return error_set(error, ERROR_BAD_INPUT, "the text is not UTF-8");
    table->is_respelled = false;
    if (raw && strchr(RULE_CHARACTERS, *chunk))
        add_step(table, STEP_MAYBE_RULE, (Phrase){0});

    for (const char *at = chunk; at < chunk + length; at = g_utf8_next_char(at)) {
        if ((guchar)*at < 0x80) {
            g_string_append_c(table->scratch, *at);
            continue;
        }
        gunichar character = g_utf8_get_char(at);
        if (prose_parts_words(character, !raw)) {
            table->is_respelled |= !raw;
            if (!add_scratch(table, error))
                return false;
            if (raw && character == PARAGRAPH_SEPARATOR)
                add_step(table, STEP_SENTENCE_END, (Phrase){0});
        } else if (is_left_out(table, character)) {
            table->is_respelled = true;
        } else {
            g_string_append_len(table->scratch, at, g_utf8_next_char(at) - at);
        }
    }
    return add_scratch(table, error);
}

static uint32_t new_meaning(ChunkTable *table, const char *chunk, size_t length, Error *error)
{
    uint32_t first = table->steps->len;
    if (!add_steps(table, chunk, length, error))
        return NO_VALUE;
    if (table->is_respelled)
        add_step(table, STEP_RESPELLED, (Phrase){0});
    add_step(table, STEP_DONE, (Phrase){0});

    Step step = g_array_index(table->steps, Step, first);
    if (step.kind != STEP_PHRASE || table->steps->len != first + 2 ||
        step.phrase.token_count != 1 || step.phrase.ending != ENDING_NONE)
        return MEANING_STEPS | first;
    uint32_t meaning = (uint32_t)step.phrase.opening << MEANING_OPENING_SHIFT |
                       g_array_index(table->step_forms, uint32_t, step.first_form);
    g_array_set_size(table->steps, first);
    g_array_set_size(table->step_forms, step.first_form);
    return meaning;
}

uint32_t chunk_table_meaning(ChunkTable *table, const char *chunk, size_t length, Error *error)
{
    uint32_t meaning = *spelling_table_place(&table->meanings, chunk, length);
    if (meaning == NO_VALUE) {
        meaning = new_meaning(table, chunk, length, error); /* may move the table */
        *spelling_table_place(&table->meanings, chunk, length) = meaning;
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

void chunk_table_hand_over(ChunkTable *table, Batch *batch)
{
    batch->form_count = table->forms->len;
    batch->forms = (BatchForm *)g_array_free(g_steal_pointer(&table->forms), FALSE);
    batch->strings = g_steal_pointer(&table->strings);
    batch_count_forms(batch);
    drop_unused_forms(batch);
}
