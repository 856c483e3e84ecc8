/* The HTML report: what it shows, and the parts that draw it. Each part appends to `page`. */
#pragma once

#include "client/cli/command.h"

/* The daemon's results, by the names of its methods. */
typedef struct {
    Message *status, *rounds, *classes, *graph;
    Message *parse;      /* of the sample sentences; NULL if there are none */
    GPtrArray *sections; /* a Message for each class, in the order of `classes` */
} Report;

/* Asks the daemon, as the options `words`, `sections`, `graph_size` and `samples` say. */
Report *report_gather(Invocation *invocation);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

/* The whole page. It loads nothing, and runs no script but its own. */
void report_append(GString *page, const Report *report);

void learning_curve_append(GString *page, const Value *rounds);
void class_graph_append(GString *page, const Value *graph, const Value *classes);

/* A word can be as long as its corpus, so the page shows only the start of a very long text. */
char *report_shortened(const char *text);
void report_append_text(GString *page, const char *text);
