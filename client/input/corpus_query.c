/* The main thread reads and cuts. Each piece goes to a worker, which has a connection of its own:
 * it sends the piece, waits for the answer, formats it, and prints it when its turn comes. So all
 * the stages run at once, an answer is printed even while the main thread waits for input, and
 * memory holds no more pieces than there are workers.
 *
 * Pieces are as large as the daemon can answer promptly, since a submit waits for those in hand. */
#include "client/input/corpus_query.h"

#include <string.h>

#include "client/cli/connection.h"
#include "client/input/input_list.h"

enum {
    SMALLEST_PIECE = 64 << 10, /* and the size of all for JSON, whose replies are large */
    FULL_PIECE = 1 << 20,
    WANTED_MICROSECONDS = 700000, /* from a request to its answer */
    FEWEST_WORKERS = 3,
    MOST_WORKERS = 12,
    /* A shorter piece of a stream tells of a writer who waits, and should see a failure at once. */
    FLOOD_BYTES = 4 << 10,
};

/* Pieces pass each of these in order. */
typedef enum { GATE_COUNTING, GATE_PRINTING, GATE_COUNT } Gate;

typedef struct {
    Invocation *invocation;
    const char *method;
    const Value *flags; /* those that are the method's fields */
    AnswerHandler handler;
    bool names_files;
    uint64_t pieces;
    GThreadPool *threads;
    GAsyncQueue *idle; /* Worker */
    unsigned worker_count;
    _Atomic size_t piece_size;

    GMutex mutex;
    GCond turned;
    uint64_t turns[GATE_COUNT];
    uint64_t sentences; /* for whoever is in GATE_COUNTING */
    Error error;        /* for whoever is in GATE_PRINTING */
    _Atomic bool has_failed;
} Query;

typedef struct {
    Invocation invocation;
    GString *text;
    /* The piece in hand. */
    uint64_t number;
    size_t size;
    Packer *params;
    Origin *origin;
} Worker;

static void enter_gate(Query *query, Gate gate, uint64_t number)
{
    g_mutex_lock(&query->mutex);
    while (query->turns[gate] != number)
        g_cond_wait(&query->turned, &query->mutex);
    g_mutex_unlock(&query->mutex);
}

static void leave_gate(Query *query, Gate gate)
{
    g_mutex_lock(&query->mutex);
    query->turns[gate]++;
    g_cond_broadcast(&query->turned);
    g_mutex_unlock(&query->mutex);
}

/* Sizes are powers of two, so that the daemon can use its buffers again. */
static void choose_piece_size(Query *query, size_t size, int64_t microseconds)
{
    if (query->invocation->json || size < SMALLEST_PIECE / 2)
        return;
    uint64_t fitting = (uint64_t)size * WANTED_MICROSECONDS / (uint64_t)MAX(microseconds, 1);
    query->piece_size =
        (size_t)1 << (g_bit_storage(CLAMP(fitting, SMALLEST_PIECE, FULL_PIECE)) - 1);
}

static uint64_t sentence_count(const Value *result)
{
    return field_uint(value_field(result, "packed"), "sentence_count") +
           value_length(value_field(result, "sentences"));
}

static void answer_piece(Query *query, Worker *worker)
{
    Invocation *invocation = &worker->invocation;
    g_autoptr(Packer) params = g_steal_pointer(&worker->params);
    g_autoptr(Origin) origin = g_steal_pointer(&worker->origin);
    int64_t start = g_get_monotonic_time();
    /* After a failure, a call could only spend its retry time again. */
    g_autoptr(Message) reply =
        query->has_failed ? NULL : invocation_call(invocation, query->method, params);
    choose_piece_size(query, worker->size, g_get_monotonic_time() - start);
    Answer answer = {.result = reply ? message_root(reply) : NULL,
                     .origin = origin,
                     .text = g_string_truncate(worker->text, 0)};

    enter_gate(query, GATE_COUNTING, worker->number);
    answer.sentences_before = query->sentences;
    query->sentences += sentence_count(answer.result);
    leave_gate(query, GATE_COUNTING);
    if (reply)
        query->handler.format(invocation, &answer, query->handler.context);

    enter_gate(query, GATE_PRINTING, worker->number);
    if (!query->has_failed) {
        if (invocation->error.code == ERROR_NONE)
            query->handler.print(invocation, &answer, query->handler.context);
        query->error = invocation->error;
        query->has_failed = query->error.code != ERROR_NONE;
    }
    leave_gate(query, GATE_PRINTING);
}

static void work(void *worker, void *data)
{
    Query *query = data;
    answer_piece(query, worker);
    g_async_queue_push(query->idle, worker);
}

static unsigned most_workers(void)
{
    return CLAMP(g_get_num_processors(), FEWEST_WORKERS, MOST_WORKERS);
}

static void worker_free(void *data)
{
    Worker *worker = data;
    connection_free(worker->invocation.connection);
    g_string_free(worker->text, TRUE);
    g_free(worker);
}

static Worker *take_worker(Query *query)
{
    Worker *worker = query->worker_count < most_workers() ? g_async_queue_try_pop(query->idle)
                                                          : g_async_queue_pop(query->idle);
    if (worker)
        return worker;
    query->worker_count++;
    worker = g_new(Worker, 1);
    *worker = (Worker){.invocation = *query->invocation, .text = g_string_new(NULL)};
    worker->invocation.connection = connection_copy(query->invocation->connection);
    return worker;
}

/* What the file's format or the kind of output decides, whatever the flags say. */
static bool pack_decided(const Query *query, const CorpusText *text, const char *field,
                         Packer *params)
{
    if (strcmp(field, "tokenized") == 0)
        pack_bool(params, field, text->tokenized);
    else if (strcmp(field, "document") == 0 && !text->tokenized &&
             strcmp(text->document, "line") == 0)
        pack_string(params, field, text->document);
    else if ((strcmp(field, "no_offsets") == 0 || strcmp(field, "packed") == 0) &&
             !query->invocation->json)
        pack_bool(params, field, true);
    else
        return false;
    return true;
}

static Packer *params_for(const Query *query, const Piece *piece, const CorpusText *text)
{
    Packer *params = packer_new();
    for (const Field *field = method_named(query->method)->fields; field->name; field++)
        if (!pack_decided(query, text, field->name, params) &&
            value_field(query->flags, field->name))
            pack_object(params, field->name, value_field(query->flags, field->name));
    pack_binary(params, "text", piece->text, piece->size);
    return params;
}

/* Takes the parameters and the origin over. The first answer pins the grammar for the rest, so it
 * is waited for. */
static void hand_out(Query *query, Packer *params, Origin *origin, size_t size, bool is_awaited)
{
    is_awaited |= !connection_grammar(query->invocation->connection);
    g_autoptr(GString) text = g_string_new(NULL);
    Worker own = {.invocation = *query->invocation, .text = text};
    Worker *worker = is_awaited ? &own : take_worker(query);
    worker->number = query->pieces++;
    worker->size = size;
    worker->params = params;
    worker->origin = origin;
    if (is_awaited)
        answer_piece(query, worker);
    else
        g_thread_pool_push(query->threads, worker, NULL);
}

static void query_input(Query *query, const Input *input, Error *error)
{
    const Value *options = query->invocation->options;
    size_t wanted = field_uint(options, "batch_size");
    bool is_stream = !input->real_path;
    g_auto(Cutter) cutter = {0};
    if (!input_open(input, &cutter, options, is_stream, error))
        return;
    cutter.rules.invocation = query->invocation;
    bool shows_places = query->invocation->json || field_bool(options, "keep_lines");
    const char *name = query->names_files ? input_name(input) : NULL;
    OriginCursor cursor = {0};
    while (!query->has_failed) {
        size_t size = cutter_measure(&cutter, wanted ? wanted : query->piece_size, error);
        if (size == 0)
            return;
        Piece piece = cutter_take(&cutter, size);
        hand_out(query, params_for(query, &piece, &cutter.text),
                 shows_places ? origin_new(&piece, name, &cursor) : NULL, size,
                 is_stream && size < FLOOD_BYTES);
    }
}

bool corpus_query(Invocation *invocation, const char *method, char **paths, AnswerHandler handler)
{
    g_autoptr(GArray) inputs = input_list(paths, true, &invocation->error);
    if (!inputs)
        return false;
    g_autoptr(Packer) params = invocation_params(invocation, method);
    g_autoptr(Message) flags = message_from_packer(params);
    g_autoptr(GAsyncQueue) idle = g_async_queue_new_full(worker_free);
    Query query = {.invocation = invocation,
                   .method = method,
                   .flags = message_root(flags),
                   .handler = handler,
                   .names_files = inputs->len > 1,
                   .idle = idle,
                   .piece_size = SMALLEST_PIECE};
    query.threads = g_thread_pool_new(work, &query, (int)most_workers(), FALSE, NULL);
    /* The pieces before a bad line still get their answers. */
    Error error = {0};
    for (guint i = 0; i < inputs->len && !query.has_failed && error.code == ERROR_NONE; i++)
        query_input(&query, &g_array_index(inputs, Input, i), &error);
    g_thread_pool_free(query.threads, FALSE, TRUE);
    g_mutex_clear(&query.mutex);
    g_cond_clear(&query.turned);
    const Error *first = query.has_failed ? &query.error : &error;
    if (first->code != ERROR_NONE)
        error_set(&invocation->error, first->code, "%s", first->message);
    return invocation->error.code == ERROR_NONE;
}
