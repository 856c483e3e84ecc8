/* Puts files to a query in small batches, so that no request holds the device for long. */
#include <string.h>

#include "client/cli/connection.h"
#include "client/input/corpus_input.h"
#include "client/input/input_list.h"
#include "client/input/origin.h"

enum { DEFAULT_BATCH_BYTES = 64 << 10, BATCHES_IN_FLIGHT = 4 };

typedef struct {
    Invocation *invocation;
    const char *method;
    const Value *flags; /* those that are the method's fields */
    ResultVisitor visit;
    void *context;
    GQueue calls, origins; /* of the pieces in flight; an Origin is NULL if nobody will see it */
    bool names_files, stopped;
} Query;

/* What the file's format or the kind of output decides, whatever the flags say. */
static bool pack_decided(const Query *query, const CorpusText *text, const char *field,
                         Packer *params)
{
    if (strcmp(field, "tokenized") == 0)
        pack_bool(params, field, text->tokenized);
    else if (strcmp(field, "document") == 0 && !text->tokenized &&
             strcmp(text->document, "line") == 0)
        pack_string(params, field, text->document);
    else if (strcmp(field, "no_offsets") == 0 && !query->invocation->json)
        pack_bool(params, field, true);
    else
        return false;
    return true;
}

static void send_piece(Query *query, const Piece *piece, const CorpusText *text)
{
    g_autoptr(Packer) params = packer_new();
    for (const Field *field = method_named(query->method)->fields; field->name; field++)
        if (!pack_decided(query, text, field->name, params) &&
            value_field(query->flags, field->name))
            pack_object(params, field->name, value_field(query->flags, field->name));
    pack_binary(params, "text", piece->text, piece->size);
    g_queue_push_tail(&query->calls,
                      invocation_send(query->invocation, query->method, params, NULL));
}

static void visit_results(Query *query, unsigned calls_to_leave)
{
    while (query->calls.length > calls_to_leave) {
        g_autoptr(Message) result =
            invocation_receive(query->invocation, g_queue_pop_head(&query->calls));
        g_autoptr(Origin) origin = g_queue_pop_head(&query->origins);
        g_autoptr(Message) placed =
            result && origin ? origin_apply(origin, message_root(result)) : NULL;
        query->stopped = query->stopped || !result ||
                         !query->visit(query->invocation, message_root(placed ? placed : result),
                                       query->context);
    }
}

static void query_input(Query *query, const Input *input, Error *error)
{
    const Value *options = query->invocation->options;
    size_t wanted = field_uint(options, "batch_size");
    /* Whoever writes to a stream may be waiting for the answer. */
    bool prompt = !input->real_path;
    g_auto(Cutter) cutter = {0};
    if (!input_open(input, &cutter, options, prompt, error))
        return;
    cutter.rules.invocation = query->invocation;
    bool shows_places = query->invocation->json || field_bool(options, "keep_lines");
    const char *name = query->names_files ? input_name(input) : NULL;
    OriginCursor cursor = {0};
    while (!query->stopped) {
        size_t size = cutter_measure(&cutter, wanted ? wanted : DEFAULT_BATCH_BYTES, error);
        if (size == 0)
            return;
        Piece piece = cutter_take(&cutter, size);
        send_piece(query, &piece, &cutter.text);
        g_queue_push_tail(&query->origins, shows_places ? origin_new(&piece, name, &cursor) : NULL);
        /* The first answer pins the grammar for the rest. */
        bool is_pinned = connection_grammar(query->invocation->connection) != NULL;
        visit_results(query, prompt || !is_pinned ? 0 : BATCHES_IN_FLIGHT - 1);
        if (prompt)
            fflush(stdout);
    }
}

bool corpus_query(Invocation *invocation, const char *method, char **paths, ResultVisitor visit,
                  void *context)
{
    g_autoptr(GArray) inputs = input_list(paths, true, &invocation->error);
    if (!inputs)
        return false;
    g_autoptr(Packer) params = invocation_params(invocation, method);
    g_autoptr(Message) flags = message_from_packer(params);
    Query query = {invocation,   method,       message_root(flags), visit, context,
                   G_QUEUE_INIT, G_QUEUE_INIT, inputs->len > 1,     false};
    /* The text before a bad line still gets its answers. */
    Error error = {0};
    for (unsigned index = 0; index < inputs->len && !query.stopped && error.code == ERROR_NONE;
         index++)
        query_input(&query, &g_array_index(inputs, Input, index), &error);
    visit_results(&query, 0);
    if (error.code != ERROR_NONE)
        error_set(&invocation->error, error.code, "%s", error.message);
    return invocation->error.code == ERROR_NONE;
}
