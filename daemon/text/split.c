/* The pass over a text: finds its chunks, looks each up in the chunk table, and lays out tokens,
 * sentences and documents. */
#include "daemon/text/split.h"

#include "daemon/text/chunk_table.h"

enum { BLOCK_BYTES = 64, WINDOW_BYTES = 8 * BLOCK_BYTES, LARGEST_TEXT = MEANING_FORM_MASK };
enum { OPENING_TOKENS = 8 /* room for the quotes, dashes and numbers before a first word */ };

typedef struct {
    const char *text;
    size_t size;
    const SplitOptions *options;
    ChunkTable chunks;
    Error *error;

    uint32_t *tokens;
    uint32_t token_count;
    GArray *sentence_starts, *documents, *lines; /* uint32_t; the open sentence is in all */
    uint32_t document, line, respelled_tokens;
    bool opens_with_document_end;

    /* What has come since the last token. */
    unsigned line_ends;
    bool sentence_ended;
    Ending ending;
    uint32_t doubt; /* if the last token's period is in doubt, its parts' place in step_forms */
    bool in_rule;   /* the line is a rule, such as * * * */
} Splitter;

static bool document_ended(const Splitter *splitter)
{
    /* A text starts at a line's start, so there one line end is a blank line. */
    unsigned blank_line = splitter->token_count == 0 ? 1 : 2;
    DocumentUnit unit = splitter->options->document;
    return unit != DOCUMENT_FILE && splitter->line_ends >= (unit == DOCUMENT_LINE ? 1 : blank_line);
}

static const uint32_t *step_forms(const Splitter *splitter, uint32_t first)
{
    return &g_array_index(splitter->chunks.step_forms, uint32_t, first);
}

/* Takes the full stop off the last token, if it is in doubt. */
static void part_period(Splitter *splitter)
{
    if (!splitter->doubt)
        return;
    const uint32_t *apart = step_forms(splitter, splitter->doubt);
    splitter->tokens[splitter->token_count - 1] = apart[0];
    splitter->tokens[splitter->token_count++] = apart[1];
}

static uint32_t sentence_start(const Splitter *splitter, guint back)
{
    GArray *starts = splitter->sentence_starts;
    return g_array_index(starts, uint32_t, starts->len - 1 - back);
}

/* Whether the first cased word of the open sentence, or of one `back` from it, has a capital. */
static bool opens_with_capital(const Splitter *splitter, guint back)
{
    uint32_t start = sentence_start(splitter, back);
    for (uint32_t at = start; at < MIN(start + OPENING_TOKENS, splitter->token_count); at++) {
        const BatchForm *form =
            &g_array_index(splitter->chunks.forms, BatchForm, splitter->tokens[at]);
        gunichar first = peek(form->spelling);
        if (g_unichar_isupper(first) || g_unichar_islower(first))
            return g_unichar_isupper(first);
    }
    return false;
}

/* Whether the layout ends the sentence, whatever the words are. */
static bool is_hard_break(const Splitter *splitter)
{
    const SplitOptions *options = splitter->options;
    bool wraps = !options->tokenized && options->document != DOCUMENT_LINE && !splitter->in_rule;
    return splitter->sentence_ended || splitter->line_ends > (wraps ? 1 : 0);
}

static bool sentence_ended(const Splitter *splitter, Opening opening)
{
    if (is_hard_break(splitter))
        return true;
    if (ending_is_weak(splitter->ending) && opening == OPENING_LOWER)
        return !opens_with_capital(splitter, 0);
    return sentence_ends(splitter->ending, opening,
                         splitter->token_count - sentence_start(splitter, 0));
}

static void open_sentence(Splitter *splitter)
{
    if (splitter->token_count == 0)
        splitter->opens_with_document_end = document_ended(splitter);
    else
        splitter->document += document_ended(splitter);
    part_period(splitter);
    g_array_append_val(splitter->sentence_starts, splitter->token_count);
    g_array_append_val(splitter->documents, splitter->document);
    g_array_append_val(splitter->lines, splitter->line);
}

/* The open sentence is a dash, which turns out to set off the speaker of the one before. */
static void take_back_sentence(Splitter *splitter)
{
    guint count = splitter->sentence_starts->len - 1;
    g_array_set_size(splitter->sentence_starts, count);
    g_array_set_size(splitter->documents, count);
    g_array_set_size(splitter->lines, count);
}

/* Settles the gap before a phrase that opens so. */
static void cross_gap(Splitter *splitter, Opening opening)
{
    splitter->line += splitter->line_ends;
    if (sentence_ended(splitter, opening))
        open_sentence(splitter);
    else if (splitter->ending == ENDING_SHORT_WORD && opening != OPENING_LOWER)
        part_period(splitter);
    else if (splitter->ending == ENDING_DASH && opening == OPENING_LOWER &&
             opens_with_capital(splitter, 1))
        take_back_sentence(splitter);
    splitter->in_rule &= splitter->line_ends == 0;
    splitter->line_ends = 0;
    splitter->sentence_ended = false;
    splitter->ending = ENDING_NONE;
    splitter->doubt = 0;
}

static void add_phrase(Splitter *splitter, const Step *step)
{
    Ending before = splitter->ending;
    bool ends_speech =
        (before == ENDING_EXCLAIMED || before == ENDING_QUOTED) && !is_hard_break(splitter);
    uint32_t sentences = splitter->sentence_starts->len;
    cross_gap(splitter, step->phrase.opening);
    const uint32_t *forms = step_forms(splitter, step->first_form);
    for (unsigned index = 0; index < step->phrase.token_count; index++)
        splitter->tokens[splitter->token_count++] = forms[index];
    bool same_sentence = sentences == splitter->sentence_starts->len;
    splitter->ending = ending_after(same_sentence ? before : ENDING_NONE, step->phrase.ending);
    if (splitter->ending == ENDING_DASH && !ends_speech)
        splitter->ending = ENDING_NONE;
    if (step->phrase.period_in_doubt)
        splitter->doubt = step->first_form + step->phrase.token_count;
}

static bool rest_of_line_is_rule(const Splitter *splitter, const char *at)
{
    const char *end = splitter->text + splitter->size;
    while (at < end && *at != '\n' && *at != '\r') {
        gunichar character = g_utf8_get_char_validated(at, end - at);
        if (!strchr(RULE_CHARACTERS, *at) && !prose_is_space(character))
            return false;
        at = g_utf8_next_char(at);
    }
    return true;
}

static void take_steps(Splitter *splitter, const char *chunk, uint32_t first)
{
    const Step *step = &g_array_index(splitter->chunks.steps, Step, first);
    for (; step->kind != STEP_DONE; step++) {
        if (step->kind == STEP_PHRASE) {
            add_phrase(splitter, step);
        } else if (step->kind == STEP_SENTENCE_END) {
            splitter->sentence_ended = true;
        } else if (step->kind == STEP_RESPELLED) {
            splitter->respelled_tokens++;
        } else if ((splitter->line_ends > 0 || splitter->token_count == 0) &&
                   rest_of_line_is_rule(splitter, chunk)) {
            /* A rule is a sentence of its own. Its first phrase is the next step. */
            splitter->sentence_ended = true;
            add_phrase(splitter, ++step);
            splitter->in_rule = true;
        }
    }
}

static void count_line_ends(Splitter *splitter, size_t from, size_t to)
{
    const char *text = splitter->text;
    for (size_t at = from; at < to; at++)
        splitter->line_ends +=
            text[at] == '\r' || (text[at] == '\n' && (at == 0 || text[at - 1] != '\r'));
}

/* `edges` holds the end of the chunk before, then each chunk's start and end. */
static bool take_chunks(Splitter *splitter, const uint32_t *edges, size_t chunk_count)
{
    const char *text = splitter->text;
    SpellingProbe probes[WINDOW_BYTES / 2 + 1];
    for (size_t index = 0; index < chunk_count; index++) {
        uint32_t start = edges[2 * index + 1], length = edges[2 * index + 2] - start;
        if (G_LIKELY(length <= SHORT_KEY_BYTES && start + SHORT_KEY_BYTES <= splitter->size))
            probes[index] = spelling_table_start(&splitter->chunks.meanings, text + start, length);
        else
            probes[index] = (SpellingProbe){0}; /* finds nothing */
    }
    for (size_t index = 0; index < chunk_count; index++, edges += 2) {
        uint32_t start = edges[1], length = edges[2] - start;
        if (G_UNLIKELY(start != edges[0] + 1 || text[edges[0]] != ' '))
            count_line_ends(splitter, edges[0], start);
        uint32_t meaning = spelling_table_finish(&splitter->chunks.meanings, &probes[index]);
        if (G_UNLIKELY(meaning == NO_VALUE))
            meaning = chunk_table_meaning(&splitter->chunks, text + start, length, splitter->error);
        if (G_UNLIKELY(meaning & MEANING_STEPS)) {
            if (meaning == NO_VALUE)
                return false;
            take_steps(splitter, text + start, meaning & ~MEANING_STEPS);
            continue;
        }
        if (G_UNLIKELY(splitter->line_ends | splitter->ending | splitter->sentence_ended))
            cross_gap(splitter, meaning >> MEANING_OPENING_SHIFT);
        splitter->tokens[splitter->token_count++] = meaning & MEANING_FORM_MASK;
    }
    return true;
}

/* A bit for each byte of a block that is ASCII white space, found eight bytes at a time. */
static uint64_t space_bits(const char *block)
{
    const uint64_t ones = 0x0101010101010101U;
    uint64_t bits = 0;
    for (int offset = 0; offset < BLOCK_BYTES; offset += 8) {
        uint64_t bytes = 0;
        memcpy(&bytes, block + offset, sizeof bytes);
        bytes = GUINT64_FROM_LE(bytes);
        /* Adding 0x80 - n to seven bits sets the eighth if they are n or more. */
        uint64_t low = bytes & ones * 0x7f;
        uint64_t control = (low + ones * (0x80 - '\t')) & ~(low + ones * (0x80 - '\r' - 1));
        uint64_t blank = ~((low ^ ones * ' ') + ones * 0x7f);
        uint64_t found = ((control | blank) & ~bytes) >> 7 & ones;
        bits |= (found * 0x0102040810204080U >> 56) << offset;
    }
    return bits;
}

static bool has_too_many_sentences(const Splitter *splitter)
{
    uint32_t most = splitter->options->most_sentences;
    return most > 0 && splitter->sentence_starts->len > most;
}

static bool take_text(Splitter *splitter)
{
    uint32_t edges[WINDOW_BYTES + 2] = {0};
    size_t edge_count = 1;
    uint64_t after_space = 1;
    for (size_t offset = 0; offset <= splitter->size; offset += BLOCK_BYTES) {
        char last_block[BLOCK_BYTES];
        const char *block = splitter->text + offset;
        bool is_last = offset + BLOCK_BYTES > splitter->size;
        if (is_last) {
            memset(last_block, ' ', sizeof last_block);
            block = memcpy(last_block, block, splitter->size - offset);
        }
        uint64_t spaces = space_bits(block);
        for (uint64_t bits = spaces ^ (spaces << 1 | after_space); bits; bits &= bits - 1)
            edges[edge_count++] = offset + __builtin_ctzll(bits);
        after_space = spaces >> 63;
        if (!is_last && (offset + BLOCK_BYTES) % WINDOW_BYTES != 0)
            continue;
        size_t chunk_count = (edge_count - 1) / 2;
        if (!take_chunks(splitter, edges, chunk_count) || has_too_many_sentences(splitter))
            return false;
        edge_count -= 2 * chunk_count;
        memmove(edges, edges + 2 * chunk_count, edge_count * sizeof *edges);
    }
    count_line_ends(splitter, edges[0], splitter->size);
    return true;
}

static Batch *finish_batch(Splitter *splitter)
{
    Batch *batch = g_new0(Batch, 1);
    part_period(splitter);
    batch->token_count = splitter->token_count;
    batch->tokens = g_renew(uint32_t, g_steal_pointer(&splitter->tokens), batch->token_count + 1);
    batch->sentence_count = splitter->documents->len;
    g_array_append_val(splitter->sentence_starts, splitter->token_count);
    batch->sentence_starts = g_array_steal(splitter->sentence_starts, NULL);
    batch->documents = g_array_steal(splitter->documents, NULL);
    batch->lines = g_array_steal(splitter->lines, NULL);
    batch->respelled_tokens = splitter->respelled_tokens;
    chunk_table_hand_over(&splitter->chunks, batch);
    if (batch->sentence_count > 0 && !splitter->opens_with_document_end)
        batch->first_document_key = g_strdup(splitter->options->first_document_key);
    if (batch->sentence_count > 0 && !document_ended(splitter))
        batch->last_document_key = g_strdup(splitter->options->last_document_key);
    return batch;
}

/* Chinese and Japanese lines break inside words. Returns the text without such breaks, or NULL if
 * it has none. */
static GString *join_wrapped_words(const char *text, size_t size)
{
    GString *joined = NULL;
    const char *end = text + size, *copied = text;
    for (const char *at = text; (at = memchr(at, '\n', end - at)); at++) {
        if (at + 1 == end || (guchar)at[1] < 0xe3)
            continue;
        const char *line_end = at - (at > text && at[-1] == '\r');
        const char *last = g_utf8_find_prev_char(text, line_end);
        if (!last || !prose_is_han_or_kana(g_utf8_get_char_validated(last, line_end - last)) ||
            !prose_is_han_or_kana(g_utf8_get_char_validated(at + 1, end - at - 1)))
            continue;
        joined = joined ? joined : g_string_sized_new(size);
        g_string_append_len(joined, copied, line_end - copied);
        copied = at + 1;
    }
    return joined ? g_string_append_len(joined, copied, end - copied) : NULL;
}

static void name_bad_line(const char *text, size_t size, Error *error)
{
    const char *bad = NULL;
    g_utf8_validate_len(text, size, &bad);
    Splitter counter = {.text = text};
    count_line_ends(&counter, 0, bad - text);
    error_prefix(error, "line %u", counter.line_ends + 1);
}

/* Cuts the sentences if asked, and takes their lines from where their words stand. */
static void place_sentences(Batch *batch, const char *text, size_t size, bool cuts)
{
    g_autofree WordPlace *places = text_locate(batch, text, size);
    if (cuts)
        text_cut_long_sentences(batch, places);
    batch->lines = g_renew(uint32_t, batch->lines, batch->sentence_count);
    for (uint32_t sentence = 0; sentence < batch->sentence_count; sentence++)
        batch->lines[sentence] = places[batch->sentence_starts[sentence]].line;
}

Batch *text_split(const TextRules *rules, const char *text, size_t size,
                  const SplitOptions *options, Error *error)
{
    if (size > LARGEST_TEXT) {
        error_set(error, ERROR_BAD_INPUT, "the text is longer than %d bytes", LARGEST_TEXT);
        return NULL;
    }
    text = size > 0 ? text : "";
    if (memchr(text, 0, size)) {
        error_set(error, ERROR_BAD_INPUT, "the text holds a NUL byte or is not UTF-8");
        name_bad_line(text, size, error);
        return NULL;
    }
    bool wraps = !options->tokenized && options->document != DOCUMENT_LINE;
    g_autoptr(GString) joined = wraps ? join_wrapped_words(text, size) : NULL;
    Splitter splitter = {.text = joined ? joined->str : text,
                         .size = joined ? joined->len : size,
                         .options = options,
                         .error = error,
                         /* Room for the most there can be. Pages never written cost nothing. */
                         .tokens = g_new(uint32_t, (options->tokenized ? size / 2 : size) + 1),
                         .sentence_starts = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                         .documents = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                         .lines = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                         .line = 1,
                         .sentence_ended = true};
    chunk_table_init(&splitter.chunks, rules, options->tokenized, size);
    Batch *batch = take_text(&splitter) ? finish_batch(&splitter) : NULL;
    if (!batch && error->code == ERROR_BAD_INPUT)
        name_bad_line(text, size, error);
    else if (!batch && has_too_many_sentences(&splitter))
        error_set(error, ERROR_BAD_INPUT,
                  "one request takes at most %u sentences: send the text in parts",
                  options->most_sentences);
    chunk_table_clear(&splitter.chunks);
    g_free(splitter.tokens);
    g_array_unref(splitter.sentence_starts);
    g_array_unref(splitter.documents);
    g_array_unref(splitter.lines);
    bool cuts = batch && !options->tokenized && rules->version != FIRST_RULES &&
                text_has_long_sentence(batch);
    if (cuts || (batch && joined))
        place_sentences(batch, text, size, cuts);
    return batch;
}
