/* Finds where each word of a batch stood in its text. The splitter works on distinct chunks and
 * keeps no places, so this walks the text beside the words. Splitting only leaves characters out
 * and normalises the rest, and normalising keeps a text's length in NFD: a word that is not there
 * byte for byte ends where the text has given that many characters. */
#include "daemon/text/marks.h"
#include "daemon/text/normalize.h"
#include "daemon/text/text.h"

typedef struct {
    const char *start, *at, *end;
    uint32_t characters, line;
} Walk;

static void step(Walk *walk)
{
    const char *at = walk->at;
    walk->line += *at == '\r' || (*at == '\n' && (at == walk->start || at[-1] != '\r'));
    walk->characters++;
    walk->at = g_utf8_next_char(at);
}

static bool is_ignored(gunichar character)
{
    return prose_is_ignored(character, false) || mark_is_direction(character);
}

/* Whether some rules leave it out even inside a word. */
static bool is_unseen(gunichar character)
{
    return prose_parts_words(character, false) || is_ignored(character);
}

/* Whether a word starts with these marks, though others of their kind may have been left out. */
static bool starts_with_same_marks(const Walk *walk, const char *spelling)
{
    gunichar mark = peek(spelling);
    const char *at = walk->at;
    for (; *spelling && peek(spelling) == mark; spelling = g_utf8_next_char(spelling)) {
        while (at < walk->end && peek(at) != mark && is_ignored(peek(at)))
            at = g_utf8_next_char(at);
        if (at == walk->end || peek(at) != mark)
            return false;
        at = g_utf8_next_char(at);
    }
    return !*spelling || (at < walk->end && !prose_is_space(peek(at)));
}

static void skip_to_word(Walk *walk, const char *spelling)
{
    for (; walk->at < walk->end; step(walk)) {
        gunichar character = peek(walk->at);
        if (!is_unseen(character) && !is_one_of(character, "_*") && !mark_is_separator(character))
            return;
        if (character == peek(spelling) && starts_with_same_marks(walk, spelling))
            return;
    }
}

static unsigned weight(gunichar character)
{
    return is_unseen(character) ? 0 : text_decomposed_length(character);
}

static void pass_word(Walk *walk, const char *spelling)
{
    size_t size = strlen(spelling);
    if (size <= (size_t)(walk->end - walk->at) && memcmp(walk->at, spelling, size) == 0) {
        walk->characters += g_utf8_strlen(spelling, (gssize)size);
        walk->at += size;
        return;
    }
    int64_t left = 0;
    for (const char *at = spelling; *at; at = g_utf8_next_char(at))
        left += weight(peek(at));
    for (; left > 0 && walk->at < walk->end; step(walk))
        left -= weight(peek(walk->at));
}

WordPlace *text_locate(const Batch *batch, const char *text, size_t size)
{
    WordPlace *places = g_new(WordPlace, (size_t)batch->token_count + 1);
    Walk walk = {text, text, text + size, 0, 1};
    for (uint32_t token = 0; token < batch->token_count; token++) {
        const char *spelling = batch->forms[batch->tokens[token]].spelling;
        skip_to_word(&walk, spelling);
        places[token] = (WordPlace){walk.at - text, walk.characters, 0, walk.line};
        pass_word(&walk, spelling);
        places[token].end = walk.characters;
    }
    return places;
}
