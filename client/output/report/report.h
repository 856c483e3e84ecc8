/* The HTML report: what it shows, and the parts that draw it. Each part appends to `page`. */
#pragma once

#include "client/cli/command.h"

/* The daemon's results, by the names of its methods. */
typedef struct {
    Message *status, *rounds, *classes, *rules, *graph;
    Message *parse;      /* of the sample sentences; NULL if there are none */
    GPtrArray *sections; /* a Message for each class, in the order of `classes` */
    GPtrArray *senses;   /* a Message of `class` for each of the commonest words with several */
    uint64_t words_with_senses;
} Report;

/* Asks the daemon, as the options of the command `report` say. */
Report *report_gather(Invocation *invocation);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

/* The whole page. It loads nothing, and runs no script but its own. */
void report_append(GString *page, const Report *report);

void learning_curve_append(GString *page, const Value *rounds);
void class_graph_append(GString *page, const Value *graph, const Value *classes);
void class_cards_append(GString *page, const Report *report);
void senses_append(GString *page, const Report *report);

/* A word can be as long as its corpus, so the page shows only the start of a very long text. */
char *report_shortened(const char *text);
void report_append_text(GString *page, const char *text);
/* With thousands separated. */
void report_append_count(GString *page, uint64_t count);
