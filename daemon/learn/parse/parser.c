/* Launches a parser over a chart, once for each bucket of sentence lengths. */
#include "daemon/learn/parse/parser.h"

#include <string.h>

#include "kernels/parse/abi.h"

enum {
    MOST_LOCAL_BYTES = 48 << 10,
    RESERVED_LOCAL_BYTES = 512, /* for the kernels' own variables */
    MOST_GLOBAL_BYTES = 256 << 20,
};

static const struct {
    const char *name;
    const char *local_kernel, *global_kernel; /* by where the working tables lie */
    uint32_t words_a_lane;
} PARSERS[] = {
    [PARSER_PLANAR] = {"planar", "parse/local.planar", "parse/global.planar", 1},
    [PARSER_MST] = {"mst", "parse/mst.mst", NULL, 2},
    [PARSER_TMFG] = {"tmfg", "parse/local.tmfg", "parse/global.tmfg", 1},
};

/* The longest sentence of each bucket. Most divide a group with few lanes left over. */
static const uint32_t BUCKETS[] = {4, 8, 12, 16, 21, 25, 32, 42, 64, 84, 106, MAX_PARSE_WORDS};

/* One launch: the sentences by_length[first] up to first + count, and how groups are cut. */
typedef struct {
    uint32_t first, count, longest;
    uint32_t lanes, teams;
} Bucket;

const char *parser_name(Parser parser)
{
    return PARSERS[parser].name;
}

bool parser_named(const char *name, Parser *parser)
{
    for (size_t i = 0; i < G_N_ELEMENTS(PARSERS); i++) {
        if (strcmp(name, PARSERS[i].name) == 0) {
            *parser = (Parser)i;
            return true;
        }
    }
    return false;
}

static uint32_t links_among(Parser parser, uint32_t length)
{
    if (length == 0 || length > MAX_PARSE_WORDS)
        return 0;
    return parser == PARSER_TMFG && length >= 3 ? 3 * length - 6 : length - 1;
}

static size_t table_bytes(Parser parser, uint32_t length)
{
    if (parser == PARSER_MST)
        return MST_TABLE(length) * sizeof(int32_t);
    return (parser == PARSER_PLANAR ? PLANAR_TABLE(length) : TMFG_TABLE(length)) * sizeof(int32_t);
}

static void launch_teams(Task *task, const char *kernel, const Chart *chart, Bucket bucket,
                         Argument tables, Parses *parses)
{
    size_t groups = ((size_t)bucket.count + bucket.teams - 1) / bucket.teams;
    launch(task, kernel, groups * PARSE_GROUP, chart->by_length, bucket.first, bucket.count,
           bucket.longest, bucket.lanes, bucket.teams, chart->passage->starts, chart->cell_starts,
           chart->scores, parses->link_starts, parses->links, tables);
}

/* A group for each sentence, and as many at a time as there is room for. */
static void parse_in_global_memory(Task *task, const Chart *chart, Parser parser, Bucket bucket,
                                   Parses *parses)
{
    size_t bytes = table_bytes(parser, bucket.longest);
    size_t fitting = MIN(buffer_room(task), MOST_GLOBAL_BYTES) / bytes;
    uint32_t at_once = CLAMP(fitting, 1, bucket.count), end = bucket.first + bucket.count;
    g_autoptr(Buffer) tables = buffer_new(task, at_once * bytes);
    bucket.lanes = PARSE_GROUP;
    bucket.teams = 1;
    for (; bucket.first < end; bucket.first += at_once) {
        bucket.count = MIN(at_once, end - bucket.first);
        launch_teams(task, PARSERS[parser].global_kernel, chart, bucket, argument_buffer(tables),
                     parses);
    }
}

static void parse_bucket(Task *task, const Chart *chart, Parser parser, Bucket bucket,
                         Parses *parses)
{
    size_t bytes = table_bytes(parser, bucket.longest);
    size_t room = MIN(device_info(task->device)->local_memory, MOST_LOCAL_BYTES);
    uint32_t fitting = (room - RESERVED_LOCAL_BYTES) / bytes;
    if (fitting == 0) {
        parse_in_global_memory(task, chart, parser, bucket, parses);
        return;
    }
    uint32_t wanted = PARSE_GROUP * PARSERS[parser].words_a_lane / bucket.longest;
    bucket.teams = CLAMP(wanted, 1, MIN(fitting, MOST_TEAMS));
    bucket.lanes = PARSE_GROUP / bucket.teams;
    launch_teams(task, PARSERS[parser].local_kernel, chart, bucket,
                 local_bytes(bucket.teams * bytes), parses);
}

static Parses *parses_new(Task *task, const Passage *passage, Parser parser)
{
    Parses *parses = g_new0(Parses, 1);
    size_t bytes = ((size_t)passage->sentence_count + 1) * sizeof(uint32_t);
    uint32_t *starts = parses->host_link_starts = g_malloc(bytes), link_count = 0;
    for (uint32_t sentence = 0; sentence < passage->sentence_count; sentence++) {
        starts[sentence] = link_count;
        link_count += links_among(parser, passage_length(passage, sentence));
    }
    parses->link_count = starts[passage->sentence_count] = link_count;
    parses->link_starts = buffer_from(task, starts, bytes);
    parses->links = buffer_new(task, link_count * sizeof(uint32_t));
    parses->roots = buffer_new(task, passage->sentence_count * sizeof(uint32_t));
    return parses;
}

Parses *parse_chart(Task *task, const Chart *chart, Parser parser)
{
    if (!task_ok(task))
        return NULL;
    const Passage *passage = chart->passage;
    g_autoptr(Parses) parses = parses_new(task, passage, parser);
    launch(task, "parse/chart.find_roots", passage->sentence_count, passage->starts,
           passage->sentence_count, chart->cell_starts, chart->scores, parses->roots);

    uint32_t first = chart->length_starts[2];
    for (size_t i = 0; i < G_N_ELEMENTS(BUCKETS); i++) {
        uint32_t longest = BUCKETS[i], end = chart->length_starts[longest + 1];
        if (end == first)
            continue;
        while (chart->length_starts[longest] == end)
            longest--;
        parse_bucket(task, chart, parser,
                     (Bucket){.first = first, .count = end - first, .longest = longest}, parses);
        first = end;
    }
    return task_ok(task) ? g_steal_pointer(&parses) : NULL;
}

void parses_free(Parses *parses)
{
    if (!parses)
        return;
    g_free(parses->host_link_starts);
    buffer_free(parses->link_starts);
    buffer_free(parses->links);
    buffer_free(parses->roots);
    g_free(parses);
}
