/* Splits UTF-8 text into sentences and words. Any thread may call these. */
#pragma once

#include "daemon/base/batch.h"
#include "daemon/text/rules.h"

/* The batch for a validated request that has TEXT_FIELDS, and perhaps submit's further fields.
 * Fails with ERROR_BAD_INPUT, naming the line; or as soon as it is past `most_sentences`, unless
 * that is 0. */
Batch *text_split_request(const TextRules *rules, const Value *params, uint32_t most_sentences,
                          Error *error);

/* The word that a spelling counts as: NFC, with case folded, and with one form for characters that
 * differ only in looks. The caller frees it. */
char *text_fold(const TextRules *rules, const char *spelling);

typedef struct {
    uint32_t byte;       /* where the word starts */
    uint32_t start, end; /* in characters, from 0; `end` is just past it */
    uint32_t line;       /* from 1 */
} WordPlace;

/* The place of each token in the text that the batch was split from. The caller frees it. */
WordPlace *text_locate(const Batch *batch, const char *text, size_t size);
