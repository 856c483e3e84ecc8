#include "daemon/methods/table.h"

#include <glib.h>
#include <string.h>

/* One list a topic, each at the foot of TOPIC.c. */
/* clang-format off */
#define TOPICS(X) \
    X(backup) \
    X(class) \
    X(colloc) \
    X(copies) \
    X(context) \
    X(corpus) \
    X(edits) \
    X(export) \
    X(grammar) \
    X(grammars) \
    X(graph) \
    X(lifecycle) \
    X(rules) \
    X(search) \
    X(service) \
    X(shard) \
    X(similarity) \
    X(sources) \
    X(teach) \
    X(word)
/* clang-format on */

#define DECLARE(topic) extern const Handler topic##_handlers[];
#define NAME(topic) topic##_handlers,

TOPICS(DECLARE)
static const Handler *const topics[] = {TOPICS(NAME)};

static const Handler *row_named(const Handler *rows, const char *name)
{
    for (; rows && rows->method; rows++)
        if (strcmp(rows->method, name) == 0)
            return rows;
    return NULL;
}

const Handler *handler_of(const Method *method, const Handler *host_handlers)
{
    const Handler *row = row_named(host_handlers, method->name);
    for (size_t topic = 0; !row && topic < G_N_ELEMENTS(topics); topic++)
        row = row_named(topics[topic], method->name);
    return row;
}
