/* The parsers: each picks a sentence's links from its chart. */
#pragma once

#include "daemon/learn/parse/chart.h"

typedef enum { PARSER_PLANAR, PARSER_MST, PARSER_TMFG } Parser;

const char *parser_name(Parser parser);
bool parser_named(const char *name, Parser *parser);

typedef struct {
    uint32_t link_count;
    uint32_t *host_link_starts; /* sentence_count + 1 offsets; too long a sentence has no links */
    Buffer *link_starts;        /* the same */
    Buffer *links;              /* LINK(left, right), in no particular order */
    Buffer *roots; /* uint a sentence: the first word of best root score; NO_ID if too long */
} Parses;

Parses *parse_chart(Task *task, const Chart *chart, Parser parser);
void parses_free(Parses *parses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Parses, parses_free)
