/* Keeps the account of a submit, and puts it into words. */
#include "client/input/ledger.h"

#include <inttypes.h>
#include <string.h>

#include "client/cli/command.h"
#include "client/commands/learning.h"
#include "client/input/model_rules.h"
#include "client/output/terminal.h"
#include "proto/wire/counted.h"

/* Routine notices about further files are summed up. */
enum { MOST_NOTICES = 5 };

typedef struct {
    uint64_t first_line, last_line;
    Fate fate;
} Stretch;

typedef struct {
    GArray *stretches;
    bool closed;
    uint64_t bytes[FATE_UNKNOWN + 1];
    uint64_t sentences, tokens, long_sentences, cut_sentences, held_sentences;
    Stretch long_lines;
} Account;

struct Ledger {
    const GArray *inputs;
    Account *accounts;
    uint64_t pruned_pairs, pruned_below;
};

Ledger *ledger_new(const GArray *inputs)
{
    Ledger *ledger = g_new(Ledger, 1);
    *ledger = (Ledger){.inputs = inputs, .accounts = g_new0(Account, inputs->len)};
    for (unsigned input = 0; input < inputs->len; input++)
        ledger->accounts[input].stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
    return ledger;
}

void ledger_free(Ledger *ledger)
{
    for (unsigned input = 0; input < ledger->inputs->len; input++)
        g_array_unref(ledger->accounts[input].stretches);
    g_free(ledger->accounts);
    g_free(ledger);
}

void ledger_enter(Ledger *ledger, unsigned input, const Piece *piece, Fate fate, const Value *reply)
{
    Account *account = &ledger->accounts[input];
    account->bytes[fate] += piece->size;
    account->sentences += field_uint(reply, "sentences");
    account->held_sentences += field_uint(reply, "held_sentences");
    account->tokens += field_uint(reply, "tokens");
    account->cut_sentences += field_uint(reply, "cut_sentences");
    ledger->pruned_pairs += field_uint(reply, "pruned_pairs");
    ledger->pruned_below = MAX(ledger->pruned_below, field_uint(reply, "pruned_below"));
    if (field_uint(reply, "long_sentences") > 0) {
        if (account->long_sentences == 0)
            account->long_lines.first_line = piece->first_line;
        account->long_lines.last_line = piece->last_line;
        account->long_sentences += field_uint(reply, "long_sentences");
    }
    GArray *stretches = account->stretches;
    Stretch stretch = {piece->first_line, piece->last_line, fate};
    if (stretches->len > 0 && g_array_index(stretches, Stretch, stretches->len - 1).fate == fate)
        g_array_index(stretches, Stretch, stretches->len - 1).last_line = piece->last_line;
    else
        g_array_append_val(stretches, stretch);
}

void ledger_close_input(Ledger *ledger, unsigned input)
{
    ledger->accounts[input].closed = true;
}

void ledger_withdraw_input(Ledger *ledger, unsigned input)
{
    Account *account = &ledger->accounts[input];
    *account = (Account){.stretches = g_array_set_size(account->stretches, 0)};
}

static const char *name_of(const Ledger *ledger, unsigned input)
{
    return input_name(&g_array_index(ledger->inputs, Input, input));
}

static Account sum_of(const Ledger *ledger)
{
    Account sum = {0};
    for (unsigned input = 0; input < ledger->inputs->len; input++) {
        const Account *account = &ledger->accounts[input];
        for (size_t fate = 0; fate < G_N_ELEMENTS(sum.bytes); fate++)
            sum.bytes[fate] += account->bytes[fate];
        sum.sentences += account->sentences;
        sum.tokens += account->tokens;
        sum.cut_sentences += account->cut_sentences;
        sum.long_sentences += account->long_sentences;
    }
    return sum;
}

static void report_long_sentences(const Ledger *ledger)
{
    for (unsigned input = 0; input < ledger->inputs->len; input++) {
        const Account *account = &ledger->accounts[input];
        warn_of_cut_sentences(name_of(ledger, input), account->cut_sentences);
        if (account->long_sentences > 0)
            terminal_warn("%s: %" PRIu64 " %s too long to parse, within lines %" PRIu64
                          " to %" PRIu64 "; the words and pairs are counted, but a line is cut "
                          "into pieces only without --tokenized",
                          name_of(ledger, input), account->long_sentences,
                          account->long_sentences == 1 ? "sentence is" : "sentences are",
                          account->long_lines.first_line, account->long_lines.last_line);
    }
}

static const char *notice_for(const Account *account)
{
    if (account->bytes[FATE_HELD] + account->held_sentences == 0)
        return account->closed && account->sentences == 0 ? "it holds no words" : NULL;
    if (account->bytes[FATE_TAKEN] == 0)
        return "skipped, since the model holds it already; --again counts it once more";
    return "the model held part of it already, so only the rest was added";
}

Message *ledger_report(const Ledger *ledger, const Value *replaced)
{
    unsigned files = 0, skipped_files = 0, notices = 0;
    for (unsigned input = 0; input < ledger->inputs->len; input++) {
        const Account *account = &ledger->accounts[input];
        files += account->closed;
        skipped_files += account->bytes[FATE_HELD] > 0 && account->bytes[FATE_TAKEN] == 0;
        if (notice_for(account) && ++notices <= MOST_NOTICES)
            terminal_warn("%s: %s", name_of(ledger, input), notice_for(account));
    }
    if (notices > MOST_NOTICES)
        terminal_warn("and %s: empty, or in the model already",
                      counted(notices - MOST_NOTICES, "more file"));
    report_long_sentences(ledger);
    warn_of_pruning(ledger->pruned_pairs, ledger->pruned_below);

    Account sum = sum_of(ledger);
    g_autoptr(Packer) totals = packer_new();
    pack_uint(totals, "files", files);
    pack_uint(totals, "sentences", sum.sentences);
    pack_uint(totals, "tokens", sum.tokens);
    pack_uint(totals, "long_sentences", sum.long_sentences);
    pack_uint(totals, "cut_sentences", sum.cut_sentences);
    pack_uint(totals, "pruned_pairs", ledger->pruned_pairs);
    pack_uint(totals, "skipped_files", skipped_files);
    pack_uint(totals, "skipped_bytes", sum.bytes[FATE_HELD]);
    pack_uint(totals, "replaced_sources", field_uint(replaced, "sources"));
    pack_uint(totals, "replaced_tokens", field_uint(replaced, "tokens"));
    return message_from_packer(totals);
}

static bool is_whole(const Account *account)
{
    return account->closed && account->bytes[FATE_REFUSED] + account->bytes[FATE_UNKNOWN] == 0;
}

static void report_stretches(const Ledger *ledger, unsigned input)
{
    static const char *const fates[] = {[FATE_TAKEN] = "taken",
                                        [FATE_HELD] = "taken by an earlier run",
                                        [FATE_REFUSED] = "not taken",
                                        [FATE_UNKNOWN] = "sent, but not confirmed"};
    const Account *account = &ledger->accounts[input];
    g_autoptr(GString) line = g_string_new(NULL);
    for (unsigned index = 0; index < account->stretches->len; index++) {
        const Stretch *stretch = &g_array_index(account->stretches, Stretch, index);
        g_string_append_printf(line, "%slines %" PRIu64 " to %" PRIu64 " %s", index ? "; " : "",
                               stretch->first_line, stretch->last_line, fates[stretch->fate]);
    }
    if (!account->closed)
        g_string_append(line, line->len > 0 ? "; the rest not taken" : "not taken");
    terminal_warn("%s: %s", name_of(ledger, input), line->str);
}

static void report_run(const Ledger *ledger, unsigned first, unsigned count, const char *fate)
{
    if (count > MOST_NOTICES)
        terminal_warn("the %u files from %s to %s: %s", count, name_of(ledger, first),
                      name_of(ledger, first + count - 1), fate);
    for (unsigned index = 0; count <= MOST_NOTICES && index < count; index++)
        terminal_warn("%s: %s", name_of(ledger, first + index), fate);
}

static void report_files(const Ledger *ledger)
{
    for (unsigned first = 0, end = 0; first < ledger->inputs->len; first = end) {
        bool whole = is_whole(&ledger->accounts[first]);
        while (end < ledger->inputs->len &&
               (whole ? is_whole(&ledger->accounts[end])
                      : !ledger->accounts[end].closed && ledger->accounts[end].stretches->len == 0))
            end++;
        if (end > first)
            report_run(ledger, first, end - first, whole ? "taken whole" : "not taken");
        else
            report_stretches(ledger, end++);
    }
}

bool ledger_report_failure(const Ledger *ledger, bool can_resume, Error *error)
{
    Account sum = sum_of(ledger);
    bool holds_some = sum.bytes[FATE_TAKEN] + sum.bytes[FATE_HELD] + sum.bytes[FATE_UNKNOWN] > 0;
    Error cause = *error;
    *error = (Error){0};
    if (!holds_some)
        return error_set(error, cause.code, "%s. Nothing was taken", cause.message);
    report_long_sentences(ledger);
    warn_of_pruning(ledger->pruned_pairs, ledger->pruned_below);
    report_files(ledger);
    error_set(error, cause.code, "%s. This run added %s of %s%s; %s", cause.message,
              counted(sum.sentences, "sentence"), counted(sum.tokens, "token"),
              sum.bytes[FATE_UNKNOWN] > 0 ? ", and perhaps more" : "",
              can_resume ? "the same command again adds only what is missing"
                         : "a rerun would count them again, since lgctl cannot write to "
                           "$XDG_STATE_HOME/lgd (by default in ~/.local/state)");
    return true;
}
