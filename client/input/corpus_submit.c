/* Sends files as pieces of named sources, several at a time. It leaves out the pieces that the
 * daemon holds already, which only saves time: the daemon would not count them either.
 *
 * A regular file's source is its real path, unless --source names it. Other streams, and files
 * under --again, are sent under the name of an Attempt, and listed under a name for people. */
#include <inttypes.h>
#include <string.h>

#include "client/cli/connection.h"
#include "client/cli/signals.h"
#include "client/input/attempt.h"
#include "client/input/corpus_input.h"
#include "client/input/held_pieces.h"
#include "client/input/ledger.h"
#include "client/input/model_rules.h"
#include "client/input/piece_request.h"
#include "client/input/replacement.h"
#include "client/input/source_names.h"
#include "client/output/terminal.h"

enum { DEFAULT_BATCH_BYTES = 8 << 20, BATCHES_IN_FLIGHT = 16, QUESTIONS_AHEAD = 8 };
/* Other pieces wait for the one that makes the model, so that one is small. */
enum { FIRST_BATCH_BYTES = 256 << 10 };
/* A stream is listed by the last so many digits of its attempt. */
enum { STREAM_NAME_DIGITS = 12 };

typedef struct {
    unsigned input;
    Piece piece;
    bool held;
    PendingCall *call;
} Flight;

typedef struct {
    Invocation *invocation;
    Error *error;
    GArray *inputs;
    size_t batch_bytes;
    Ledger *ledger;
    GQueue flights;   /* Flight, oldest first */
    GQueue questions; /* calls of `pieces` for the named inputs up to `inputs_asked` */
    unsigned inputs_asked;
    GPtrArray *attempts;      /* with --again, the first is for the named inputs */
    const Attempt *members;   /* the one that all members of a piped archive share */
    Replacement *replacement; /* NULL without --replace */
    char *epoch;              /* the model's, once it is known to exist */
    char *first_source;       /* of the first piece, if that was sent without an epoch */
    uint64_t bytes_done, bytes_total;
    bool awaits_words; /* none has been read, and it is an error if none is */
} Submission;

/* The file being sent. */
typedef struct {
    unsigned input;
    Cutter cutter;
    HeldPieces held;
    PieceChain chain;
    bool is_staged, warned_of_change;
} Upload;

static const Input *input_at(const Submission *submission, unsigned index)
{
    return &g_array_index(submission->inputs, Input, index);
}

/* NULL for a stream without a name. The caller frees it. */
static char *name_of_input(const Submission *submission, unsigned index)
{
    const char *given = field_string(submission->invocation->options, "source");
    const char *path = input_at(submission, index)->real_path;
    return given ? g_strdup(given) : path ? source_name_of_path(path) : NULL;
}

/* Each reply has an outcome of its own, though only the first error is reported. */
static Message *receive(const Submission *submission, PendingCall *call, Error *error)
{
    Invocation apart = *submission->invocation;
    apart.error = (Error){0};
    Message *reply = invocation_receive(&apart, call);
    *error = apart.error;
    return reply;
}

static void land_flight(Submission *submission)
{
    g_autofree Flight *flight = g_queue_pop_head(&submission->flights);
    Error error = {0};
    g_autoptr(Message) reply = receive(submission, flight->call, &error);
    const Value *result = reply ? message_root(reply) : NULL;
    bool is_held = field_uint(result, "held_sentences") > 0 && field_uint(result, "sentences") == 0;
    Fate fate = flight->held || is_held ? FATE_HELD : reply ? FATE_TAKEN : FATE_REFUSED;
    if (error.code == ERROR_UNREACHABLE)
        fate = FATE_UNKNOWN;
    ledger_enter(submission->ledger, flight->input, &flight->piece, fate, result);
    if (error.code != ERROR_NONE)
        error_set(submission->error, error.code, "%s, lines %" PRIu64 " to %" PRIu64 ": %s",
                  input_name(input_at(submission, flight->input)), flight->piece.first_line,
                  flight->piece.last_line, error.message);
}

static void land_all(Submission *submission)
{
    while (submission->flights.length > 0)
        land_flight(submission);
}

static const Attempt *begin_attempt(Submission *submission, const char *subject)
{
    const Connection *connection = submission->invocation->connection;
    g_autofree char *description =
        g_strjoin("\n", connection_url(connection), connection_model(connection), subject, NULL);
    Attempt *attempt = attempt_begin(description);
    g_ptr_array_add(submission->attempts, attempt);
    return attempt;
}

static void begin_again(Submission *submission)
{
    g_autoptr(GString) paths = g_string_new("again");
    for (unsigned index = 0; index < submission->inputs->len; index++) {
        g_autofree char *name = name_of_input(submission, index);
        if (name)
            g_string_append_printf(paths, "\n%s", name);
    }
    begin_attempt(submission, paths->str);
}

/* NULL for a stream without a name. */
static char *source_of_input(const Submission *submission, unsigned index)
{
    g_autofree char *name = name_of_input(submission, index);
    if (!name || !field_bool(submission->invocation->options, "again"))
        return g_steal_pointer(&name);
    const Attempt *attempt = submission->attempts->pdata[0];
    return g_strdup_printf("%s/%u", attempt->name, index);
}

static PendingCall *ask_for_pieces(Submission *submission, const char *source)
{
    g_autoptr(Packer) params = packer_new();
    pack_string(params, "source", source);
    return invocation_send(submission->invocation, "pieces", params, NULL);
}

/* Small files would otherwise each wait for an answer. */
static void ask_ahead(Submission *submission)
{
    while (submission->inputs_asked < submission->inputs->len &&
           submission->questions.length < QUESTIONS_AHEAD &&
           submission->error->code == ERROR_NONE) {
        g_autofree char *source = source_of_input(submission, submission->inputs_asked++);
        if (source)
            g_queue_push_tail(&submission->questions, ask_for_pieces(submission, source));
    }
}

/* A model that is still to be made holds nothing, and gives NULL without an error. */
static Message *receive_pieces(const Submission *submission, PendingCall *question)
{
    Error error = {0};
    Message *reply = receive(submission, question, &error);
    if (error.code != ERROR_NONE && error.code != ERROR_UNKNOWN_NAME)
        error_set(submission->error, error.code, "%s", error.message);
    return reply;
}

static void learn_held_pieces(Submission *submission, Upload *upload, PendingCall *question)
{
    g_autoptr(Message) reply = receive_pieces(submission, question);
    const Value *result = reply ? message_root(reply) : NULL;
    held_pieces_init(&upload->held, value_field(result, "pieces"));
    if (!submission->epoch && !submission->first_source)
        submission->epoch = g_strdup(field_string(result, "epoch"));
}

/* The first piece may make the model. Every later one names the model's epoch, so that it cannot
 * make the model anew after a `drop`, nor go on with a source that has been forgotten. */
static void await_epoch(Submission *submission)
{
    if (submission->epoch || !submission->first_source)
        return;
    land_all(submission);
    if (submission->error->code != ERROR_NONE)
        return;
    g_autoptr(Message) reply =
        receive_pieces(submission, ask_for_pieces(submission, submission->first_source));
    const Value *result = reply ? message_root(reply) : NULL;
    submission->epoch = g_strdup(field_string(result, "epoch"));
    if (value_length(value_field(result, "pieces")) == 0)
        error_set(submission->error, ERROR_UNKNOWN_NAME,
                  "the model, or this run's first text, has been dropped meanwhile");
}

/* A stream is known again by its first piece. */
static void name_stream(Submission *submission, Upload *upload, size_t size)
{
    const char *text = cutter_peek(&upload->cutter, size, submission->error);
    const Input *input = input_at(submission, upload->input);
    const Attempt *attempt = input->in_directory ? submission->members : NULL;
    if (!attempt)
        attempt = begin_attempt(submission, piece_hash(&upload->cutter.text, text, size).digits);
    const char *digits = attempt->name + strlen(attempt->name) - STREAM_NAME_DIGITS;
    if (input->in_directory) {
        submission->members = attempt;
        upload->chain.source = g_strdup_printf("%s/%u", attempt->name, upload->input);
        upload->chain.name = g_strconcat("stream-", digits, strchr(input->path, '/'), NULL);
    } else {
        upload->chain.source = g_strdup(attempt->name);
        upload->chain.name = g_strconcat("stream-", digits, NULL);
    }
    learn_held_pieces(submission, upload, ask_for_pieces(submission, upload->chain.source));
}

static PendingCall *send_piece(Submission *submission, Upload *upload, const Piece *piece)
{
    g_autoptr(Packer) params = piece_chain_request(&upload->chain, &upload->cutter, piece);
    pack_string(params, "epoch", submission->epoch);
    if (upload->is_staged)
        replacement_stage(submission->replacement, params);
    if (!submission->epoch)
        submission->first_source = g_strdup(upload->chain.source);
    return invocation_send(submission->invocation, "submit", params, NULL);
}

static void warn_of_standing(Upload *upload, const char *name, const Piece *piece,
                             PieceStanding standing)
{
    if (standing == PIECE_CHANGED && !upload->warned_of_change)
        terminal_warn("%s: it has changed since it was submitted, or the flags have; from line "
                      "%" PRIu64 " on, what differs is counted, and the earlier text stays "
                      "counted, unless --replace swaps it",
                      name, piece->first_line);
    upload->warned_of_change |= standing == PIECE_CHANGED;
    if (standing == PIECE_HELD_UNFINISHED)
        terminal_warn("%s, line %" PRIu64 ": it was unfinished when it was submitted, so the rest "
                      "of it counts apart",
                      name, piece->last_line);
}

static void send_next(Submission *submission, Upload *upload, size_t size)
{
    PieceStanding standing =
        held_pieces_fit(&upload->held, &upload->cutter, &size, submission->error);
    if (submission->flights.length == BATCHES_IN_FLIGHT)
        land_flight(submission);
    await_epoch(submission);
    if (submission->error->code != ERROR_NONE)
        return;
    Piece piece = cutter_take(&upload->cutter, size);
    submission->awaits_words &=
        text_has_no_words(piece.text, piece.text + size, upload->cutter.text.tokenized);
    const char *name = input_name(input_at(submission, upload->input));
    warn_of_standing(upload, name, &piece, standing);
    bool is_held = standing == PIECE_HELD || standing == PIECE_HELD_UNFINISHED;
    Flight flight = {upload->input, piece, is_held, NULL};
    if (is_held)
        piece_chain_skip(&upload->chain, &upload->cutter, &piece);
    else
        flight.call = send_piece(submission, upload, &piece);
    g_queue_push_tail(&submission->flights, g_memdup2(&flight, sizeof flight));
    terminal_progress(name, submission->bytes_done + text_file_position(upload->cutter.text.file),
                      submission->bytes_total);
}

static bool goes_on(const Submission *submission)
{
    if (signals_came())
        error_set(submission->error, ERROR_CANCELLED, "interrupted");
    return submission->error->code == ERROR_NONE;
}

/* A stream is named after its first piece, which must then be the same in every run. */
static size_t wanted_size(const Submission *submission, const Upload *upload)
{
    bool makes_model = upload->chain.source && !submission->epoch && !submission->first_source;
    return makes_model ? MIN(submission->batch_bytes, FIRST_BATCH_BYTES) : submission->batch_bytes;
}

static void send_pieces(Submission *submission, Upload *upload)
{
    upload->cutter.rules.invocation = submission->invocation;
    while (goes_on(submission)) {
        size_t size =
            cutter_measure(&upload->cutter, wanted_size(submission, upload), submission->error);
        /* Ctrl-C also ends the program that writes to a pipe, perhaps inside a sentence. */
        if (!goes_on(submission))
            return;
        if (size == 0) {
            ledger_close_input(submission->ledger, upload->input);
            return;
        }
        if (!upload->chain.source)
            name_stream(submission, upload, size);
        send_next(submission, upload, size);
    }
}

static void send_input(Submission *submission, unsigned index)
{
    const Input *input = input_at(submission, index);
    Upload upload = {.input = index};
    ask_ahead(submission);
    upload.chain.source = source_of_input(submission, index);
    upload.chain.name = name_of_input(submission, index);
    if (upload.chain.source)
        learn_held_pieces(submission, &upload, g_queue_pop_head(&submission->questions));
    if (goes_on(submission) && input_open(input, &upload.cutter, submission->invocation->options,
                                          false, submission->error)) {
        upload.is_staged = submission->replacement &&
                           replacement_add(submission->replacement, index, upload.chain.name);
        if (upload.is_staged)
            held_pieces_ignore(&upload.held);
        held_pieces_keep_reading(&upload.held, &upload.cutter, submission->error);
        send_pieces(submission, &upload);
    }
    /* The program that was to write to the pipe has most likely failed. */
    if (upload.is_staged && !input->real_path && upload.cutter.offset == 0)
        error_set(submission->error, ERROR_BAD_INPUT,
                  "%s is empty, and replaces nothing; `forget` removes a source",
                  input_name(input));
    submission->bytes_done += input->size;
    cutter_close(&upload.cutter);
    held_pieces_clear(&upload.held);
    piece_chain_clear(&upload.chain);
}

/* 0, for unknown, if there is a stream. */
static uint64_t total_size(const GArray *inputs)
{
    uint64_t total = 0;
    for (unsigned index = 0; index < inputs->len; index++) {
        if (!g_array_index(inputs, Input, index).real_path)
            return 0;
        total += g_array_index(inputs, Input, index).size;
    }
    return total;
}

/* Says what a failed run has left in the model, and keeps its attempts if a rerun needs them. */
static void end_attempts(Submission *submission)
{
    Error *error = submission->error;
    /* If the model or the source is gone, the ledger no longer says what it holds. */
    bool can_resume = true, failed = error->code != ERROR_NONE && error->code != ERROR_UNKNOWN_NAME;
    for (unsigned index = 0; index < submission->attempts->len; index++)
        can_resume &= ((Attempt *)submission->attempts->pdata[index])->path != NULL;
    bool left_text = failed && ledger_report_failure(submission->ledger, can_resume, error);
    for (unsigned index = 0; index < submission->attempts->len; index++) {
        Attempt *attempt = submission->attempts->pdata[index];
        attempt_end(attempt, !failed || (!left_text && !attempt->adopted));
    }
}

static Message *conclude(Submission *submission)
{
    land_all(submission);
    while (submission->questions.length > 0)
        message_free(receive(submission, g_queue_pop_head(&submission->questions), &(Error){0}));
    terminal_progress_end();
    g_autoptr(Message) replaced =
        submission->replacement ? replacement_finish(submission->replacement,
                                                     submission->invocation, submission->ledger)
                                : NULL;
    end_attempts(submission);
    if (submission->awaits_words && submission->inputs->len == 1)
        error_set(submission->error, ERROR_BAD_INPUT, "%s holds no words",
                  input_name(input_at(submission, 0)));
    else if (submission->awaits_words)
        error_set(submission->error, ERROR_BAD_INPUT, "no file holds words that can be read");
    if (submission->error->code != ERROR_NONE)
        return NULL;
    return ledger_report(submission->ledger, replaced ? message_root(replaced) : NULL);
}

static bool check_flags(const Value *options, const GArray *inputs, Error *error)
{
    bool is_named = value_field(options, "source"), replaces = field_bool(options, "replace");
    if (is_named && inputs->len > 1)
        return error_set(error, ERROR_USAGE, "--source names one file or stream, and here are %u",
                         inputs->len);
    if (replaces && field_bool(options, "again"))
        return error_set(error, ERROR_USAGE, "give --replace or --again, not both");
    for (unsigned index = 0; replaces && !is_named && index < inputs->len; index++)
        if (!g_array_index(inputs, Input, index).real_path)
            return error_set(error, ERROR_USAGE,
                             "--replace needs --source, to say what %s replaces",
                             input_name(&g_array_index(inputs, Input, index)));
    return true;
}

static Message *submit(Invocation *invocation, char **paths, bool needs_words)
{
    bool again = field_bool(invocation->options, "again");
    g_autoptr(GArray) inputs = input_list(paths, again, &invocation->error);
    if (!inputs || !check_flags(invocation->options, inputs, &invocation->error) ||
        !model_rules_set(invocation))
        return NULL;
    g_autoptr(Replacement) replacement =
        field_bool(invocation->options, "replace") ? replacement_begin(invocation) : NULL;
    g_autoptr(GPtrArray) attempts = g_ptr_array_new();
    size_t batch_bytes = field_uint(invocation->options, "batch_size");
    Submission submission = {.invocation = invocation,
                             .error = &invocation->error,
                             .inputs = inputs,
                             .batch_bytes = batch_bytes ? batch_bytes : DEFAULT_BATCH_BYTES,
                             .ledger = ledger_new(inputs),
                             .attempts = attempts,
                             .replacement = replacement,
                             .bytes_total = total_size(inputs),
                             .awaits_words = needs_words};
    if (again)
        begin_again(&submission);
    Deferral before = signals_defer(DEFER_FIRST_STOP);
    for (unsigned index = 0; index < inputs->len && goes_on(&submission); index++)
        send_input(&submission, index);
    Message *totals = conclude(&submission);
    signals_resume(before);
    ledger_free(submission.ledger);
    g_free(submission.epoch);
    g_free(submission.first_source);
    return totals;
}

Message *corpus_submit(Invocation *invocation, char **paths)
{
    return submit(invocation, paths, false);
}

Message *corpus_submit_words(Invocation *invocation, char **paths)
{
    return submit(invocation, paths, true);
}
