/* What is known of each language: from ICU's data, and from a few lists where ICU has none. */
#pragma once

#include "daemon/text/rules.h"

/* The ISO 639 code for a code, a locale or an English name in any case: tr, tr_TR, Turkish. It is
 * "" for "" and for "none". The caller frees it. Fails with ERROR_USAGE. */
char *language_code(const char *given, Error *error);

/* Adds what follows from their language to rules that are being made. */
void language_add_rules(TextRules *rules);
