/* Splits a stretch of raw prose without white space into words and marks. */
#pragma once

#include <glib.h>

#include "proto/wire/error.h"

typedef enum {
    TOKEN_WORD,
    TOKEN_PERIOD,    /* always a token of its own here, even after an abbreviation */
    TOKEN_STOP,      /* ! ? and other scripts' sentence marks */
    TOKEN_WIDE_STOP, /* 。！？, which no space follows */
    TOKEN_ELLIPSIS,
    TOKEN_PAUSE,  /* , ; : */
    TOKEN_CLOSER, /* ) ” » */
    TOKEN_QUOTE,  /* may open or close: " ' “ _ * */
    TOKEN_OTHER,
} TokenKind;

typedef struct {
    const char *start, *end;
    TokenKind kind;
} Token;

/* One thread owns a splitter. */
typedef struct WordSplitter WordSplitter;

WordSplitter *word_splitter_new(void);
void word_splitter_free(WordSplitter *splitter);

/* The Tokens that make up `text`, valid until the next call. NULL if ICU fails. */
GArray *word_splitter_split(WordSplitter *splitter, const char *text, Error *error);
