/* What both ends must agree on about text, so that a client can cut it into requests without
 * changing how the daemon splits it. Any thread may call these. */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum { BYTE_ORDER_MARK = 0xfeff, PARAGRAPH_SEPARATOR = 0x2029 };

/* Whether it parts words, and whether it is taken out of them. Raw prose has more of both. */
bool prose_parts_words(gunichar character, bool tokenized);
bool prose_is_ignored(gunichar character, bool tokenized);

/* Unicode's White_Space property. */
bool prose_is_space(gunichar character);
/* Whether it is a letter of a script that puts no spaces between words. */
bool prose_is_unspaced(gunichar character);
/* Whether it is a letter of Chinese or Japanese, whose lines may break inside a word. */
bool prose_is_han_or_kana(gunichar character);

typedef enum {
    ABBREVIATION_NONE,
    ABBREVIATION_TITLE,    /* stands before something: Dr. */
    ABBREVIATION_GENERAL,  /* seldom ends a sentence: Inc. */
    ABBREVIATION_FINAL,    /* often ends one: etc. */
    ABBREVIATION_NUMBERED, /* is one only before a number: No. */
} Abbreviation;

/* Those of a model's text rules that bear on where a sentence ends. */
typedef struct {
    bool has_language;
    const char *letters;       /* marks that count as letters */
    GHashTable *abbreviations; /* a word to its Abbreviation; they outrank the built-in ones */
} ProseSettings;

enum { LONGEST_LISTED_WORD = 48 /* bytes */ };

/* Gives `value` to each of the words, which have spaces between them and may be NULL. The table
 * must free its keys. */
void prose_add_words(GHashTable *table, const char *words, unsigned value);
/* The word's value, or 0. An entry in lower case matches any case; one with a capital needs it. */
unsigned prose_find_word(GHashTable *table, const char *word, size_t length);

/* What the word (in NFC, without its last full stop) is when a full stop follows it. Here and
 * below, `settings` is NULL for a model without any. */
Abbreviation prose_abbreviation(const ProseSettings *settings, const char *word, size_t length);

/* Whether a sentence of raw prose is certain to start at text[position], whatever stands outside
 * the `size` bytes of valid UTF-8, by every version of the text rules. The text itself must start
 * with a sentence. It finds most sentence starts, not all. */
bool prose_sentence_starts(const ProseSettings *settings, const char *text, size_t size,
                           size_t position);
