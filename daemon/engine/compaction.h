/* Joins a journal's small batches. Each entry costs a restart about the same whatever its size, so
 * a model that was fed a sentence at a time would load many times slower than its text needs.
 *
 * Only neighbours are joined, which keeps the order of sentences and the ids of words, and each
 * join is one transaction, so a kill leaves either the small entries or the large one. Receipts and
 * pieces are not touched. A failure is logged and loses nothing. The caller is the journal's only
 * writer. */
#pragma once

#include "daemon/store/store.h"

/* After an entry is appended: now and then, compacts the last few. */
void compact_journal_end(Store *store);
/* At a start: compacts what a kill, or an earlier release, has left. */
void compact_journal(Store *store);
