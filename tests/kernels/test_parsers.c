/* The three parsers on random charts, against the references. */
#include <string.h>

#include "daemon/learn/parse/parser.h"
#include "tests/reference/parsers.h"
#include "tests/support/device_fixture.h"

DEVICE_SUITE(parsers);

static const Parser ALL_PARSERS[] = {PARSER_PLANAR, PARSER_MST, PARSER_TMFG};

/* A chart of random scores, and the same scores as squares with the root scores on the diagonal. */
typedef struct {
    Passage passage;
    Chart *chart;
    Square *squares;
} Sample;

/* Scores take 2 * levels + 1 values from -MAX_SCORE to MAX_SCORE: few levels make many ties. */
static Square random_square(uint32_t length, int32_t levels, GArray *cells)
{
    Square square = {length, g_new(int32_t, (size_t)length * length)};
    for (uint32_t width = 0; width < length && length <= MAX_PARSE_WORDS; width++) {
        for (uint32_t left = 0, right = width; right < length; left++, right++) {
            int32_t level = (int32_t)random_below(2 * levels + 1) - levels;
            int32_t score = levels ? level * (MAX_SCORE / levels) : -MAX_SCORE;
            square.scores[left * length + right] = square.scores[right * length + left] = score;
            g_array_append_val(cells, score);
        }
    }
    return square;
}

static Sample *sample_new(const uint32_t *lengths, uint32_t count, int32_t levels)
{
    Sample *sample = g_new0(Sample, 1);
    g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(int32_t));
    uint32_t *starts = g_new0(uint32_t, count + 1);
    sample->squares = g_new(Square, count);
    for (uint32_t i = 0; i < count; i++) {
        starts[i + 1] = starts[i] + lengths[i];
        sample->squares[i] = random_square(lengths[i], levels, cells);
    }
    sample->passage = (Passage){
        .sentence_count = count,
        .token_count = starts[count],
        .host_starts = starts,
        .starts = buffer_from(test_task, starts, (count + 1) * sizeof *starts),
    };
    sample->chart = chart_new(test_task, &sample->passage);
    assert_task_ok();
    cr_assert_eq(sample->chart->cell_count, cells->len);
    buffer_write(test_task, sample->chart->scores, 0, cells->len * sizeof(int32_t), cells->data);
    return sample;
}

static void sample_free(Sample *sample)
{
    for (uint32_t i = 0; i < sample->passage.sentence_count; i++)
        g_free(sample->squares[i].scores);
    g_free(sample->squares);
    chart_free(sample->chart);
    buffer_free(sample->passage.starts);
    g_free(sample->passage.host_starts);
    g_free(sample);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sample, sample_free)

static GArray *expected_links(Square square, Parser parser)
{
    if (square.length > MAX_PARSE_WORDS)
        return g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (parser == PARSER_TMFG)
        return reference_tmfg(square);
    return parser == PARSER_MST ? reference_mst(square) : reference_planar(square);
}

static uint32_t expected_root(Square square)
{
    if (square.length > MAX_PARSE_WORDS)
        return NO_ID;
    uint32_t root = 0, diagonal = square.length + 1;
    for (uint32_t word = 1; word < square.length; word++)
        if (square.scores[word * diagonal] > square.scores[root * diagonal])
            root = word;
    return root;
}

static void check_parser(const Sample *sample, Parser parser)
{
    uint32_t count = sample->passage.sentence_count;
    g_autoptr(Parses) parses = parse_chart(test_task, sample->chart, parser);
    assert_task_ok();
    g_autofree uint32_t *links =
        buffer_download(test_task, parses->links, parses->link_count * sizeof *links);
    g_autofree uint32_t *roots = buffer_download(test_task, parses->roots, count * sizeof *roots);
    for (uint32_t i = 0; i < count; i++) {
        Square square = sample->squares[i];
        const uint32_t *starts = parses->host_link_starts + i;
        g_autoptr(GArray) expected = expected_links(square, parser);
        g_autoptr(GArray) found = g_array_new(FALSE, FALSE, sizeof(uint32_t));
        sort_links(g_array_append_vals(found, links + starts[0], starts[1] - starts[0]));
        if (found->len != expected->len || roots[i] != expected_root(square) ||
            (found->len && memcmp(found->data, expected->data, found->len * sizeof *links) != 0))
            cr_assert_fail("%s differs on sentence %u, of %u words", parser_name(parser), i,
                           square.length);
    }
}

static void check_parsers(const uint32_t *lengths, uint32_t count, int32_t levels)
{
    g_autoptr(Sample) sample = sample_new(lengths, count, levels);
    for (size_t i = 0; i < G_N_ELEMENTS(ALL_PARSERS); i++)
        check_parser(sample, ALL_PARSERS[i]);
}

Test(parsers, short_sentences_agree_with_the_references_ties_included)
{
    uint32_t lengths[600], count = test_size(G_N_ELEMENTS(lengths), 14);
    for (uint32_t i = 0; i < count; i++)
        lengths[i] = i < 6 ? i + 1 : 1 + random_below(test_size(45, 14));
    check_parsers(lengths, count, MAX_SCORE);
    check_parsers(lengths, count, 1);
    check_parsers(lengths, count, 0);
}

Test(parsers, long_sentences_agree_and_those_past_the_limit_get_no_links)
{
    const uint32_t lengths[] = {257, 91, 3, 256, 64, 65, 84, 106, 107, 128, 129, 300, 255, 200};
    uint32_t count = test_size(G_N_ELEMENTS(lengths), 3);
    check_parsers(lengths, count, test_size(MAX_SCORE, 2));
    check_parsers(lengths, test_size(count, 1), 1);
    check_parsers(lengths, test_size(4, 0), 0);
}

Test(parsers, long_sentences_take_turns_in_a_small_budget)
{
    if (test_size(false, true))
        cr_skip_test("too slow under the race checker");
    const uint32_t lengths[] = {130, 140, 150, 135, 145};
    g_autoptr(Sample) sample = sample_new(lengths, G_N_ELEMENTS(lengths), MAX_SCORE);
    device_set_memory_budget(test_task->device, device_memory_used(test_task->device) + 250000);
    check_parser(sample, PARSER_PLANAR);
    check_parser(sample, PARSER_TMFG);
}

Test(parsers, the_reference_trees_are_the_best_of_all_trees)
{
    g_autoptr(GArray) cells = g_array_new(FALSE, FALSE, sizeof(int32_t));
    for (uint32_t trial = 0; trial < 70; trial++) {
        Square square = random_square(1 + trial % 7, trial % 2 ? 2 : MAX_SCORE, cells);
        for (Parser parser = PARSER_PLANAR; parser <= PARSER_MST; parser++) {
            g_autoptr(GArray) links = expected_links(square, parser);
            int64_t total = 0;
            for (guint i = 0; i < links->len; i++) {
                uint32_t link = g_array_index(links, uint32_t, i);
                total += square.scores[LINK_LEFT(link) * square.length + LINK_RIGHT(link)];
            }
            cr_assert_eq(total, reference_best_tree_total(square, parser == PARSER_MST));
        }
        g_free(square.scores);
    }
}
