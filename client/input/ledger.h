/* What has become of each piece of each file, so that the user can be told. Pieces are entered in
 * the order of the files and their lines. */
#pragma once

#include "client/input/input_list.h"

typedef enum {
    FATE_TAKEN,
    FATE_HELD, /* another run sent it */
    FATE_REFUSED,
    FATE_UNKNOWN, /* sent, but no reply came */
} Fate;

typedef struct Ledger Ledger;

/* `inputs` must outlive the ledger. */
Ledger *ledger_new(const GArray *inputs);
void ledger_free(Ledger *ledger);

/* `reply` is the daemon's, for FATE_TAKEN. The piece's text is not used. */
void ledger_enter(Ledger *ledger, unsigned input, const Piece *piece, Fate fate,
                  const Value *reply);
/* Notes that all of a file has been read. */
void ledger_close_input(Ledger *ledger, unsigned input);
/* Notes that none of a file has counted after all. */
void ledger_withdraw_input(Ledger *ledger, unsigned input);

/* Warns of skipped text, empty files and long sentences, and returns the totals. `replaced` is the
 * result of `replace`, or NULL. */
Message *ledger_report(const Ledger *ledger, const Value *replaced);

/* After a failure, lists what the model holds, and adds the gist to the error's message. Returns
 * whether it may hold anything. */
bool ledger_report_failure(const Ledger *ledger, bool can_resume, Error *error);
