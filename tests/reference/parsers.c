/* The parsers by their definitions, with nothing cached. */
#include "tests/reference/parsers.h"

#include <stdlib.h>

#include "kernels/base/abi.h"

static int64_t score_of(Square square, int a, int b)
{
    return square.scores[(size_t)a * square.length + b];
}

static void add_link(GArray *links, int a, int b)
{
    uint32_t link = LINK(MIN(a, b), MAX(a, b));
    g_array_append_val(links, link);
}

static int rising(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

void sort_links(GArray *links)
{
    g_array_sort(links, rising);
}

GArray *reference_mst(Square square)
{
    int length = square.length;
    GArray *links = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    bool inside[MAX_PARSE_WORDS] = {true};
    for (int step = 1; step < length; step++) {
        int64_t best = INT64_MIN;
        int best_from = 0, best_to = 0;
        for (int to = 0; to < length; to++) {
            /* Nearest first, and left before right. */
            for (int turn = 2; turn < 2 * length && !inside[to]; turn++) {
                int from = turn % 2 ? to + turn / 2 : to - turn / 2;
                if (from < 0 || from >= length || !inside[from] ||
                    score_of(square, from, to) <= best)
                    continue;
                best = score_of(square, from, to);
                best_from = from;
                best_to = to;
            }
        }
        inside[best_to] = true;
        add_link(links, best_from, best_to);
    }
    sort_links(links);
    return links;
}

typedef struct {
    int64_t tree, linked;
    int farthest, cut; /* the choices that gave them */
} Span;

static void collect_tree(Span (*spans)[MAX_PARSE_WORDS], int left, int right, GArray *links)
{
    if (left == right)
        return;
    int farthest = spans[left][right].farthest, cut = spans[left][farthest].cut;
    add_link(links, left, farthest);
    collect_tree(spans, left, cut, links);
    collect_tree(spans, cut + 1, farthest, links);
    collect_tree(spans, farthest, right, links);
}

GArray *reference_planar(Square square)
{
    int length = square.length;
    Span(*spans)[MAX_PARSE_WORDS] = g_malloc0_n(length, sizeof *spans);
    for (int left = length - 1; left >= 0; left--) {
        for (int right = left + 1; right < length; right++) {
            Span *span = &spans[left][right];
            span->tree = span->linked = INT64_MIN;
            for (int cut = left; cut < right; cut++) {
                int64_t total = score_of(square, left, right) + spans[left][cut].tree +
                                spans[cut + 1][right].tree;
                span->cut = total > span->linked ? cut : span->cut;
                span->linked = MAX(span->linked, total);
            }
            for (int farthest = left + 1; farthest <= right; farthest++) {
                int64_t total = spans[left][farthest].linked + spans[farthest][right].tree;
                span->farthest = total > span->tree ? farthest : span->farthest;
                span->tree = MAX(span->tree, total);
            }
        }
    }
    GArray *links = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    collect_tree(spans, 0, length - 1, links);
    g_free(spans);
    sort_links(links);
    return links;
}

typedef struct {
    uint32_t corners[3];
} Face;

static int corners_first(const void *a, const void *b)
{
    const Face *first = a, *second = b;
    int order = 0;
    for (int i = 0; i < 3 && order == 0; i++)
        order = rising(&first->corners[i], &second->corners[i]);
    return order;
}

/* Adds the three faces that `word` makes with a triangle's sides, and the links to its corners. */
static void raise_on(Face base, int word, GArray *faces, GArray *links)
{
    for (int i = 0; i < 3; i++) {
        Face face = base;
        face.corners[i] = word;
        qsort(face.corners, 3, sizeof *face.corners, rising);
        g_array_append_val(faces, face);
        add_link(links, word, base.corners[i]);
    }
    g_array_sort(faces, corners_first);
}

static int take_strongest(Square square, bool *inside)
{
    int64_t best = INT64_MIN;
    int strongest = 0;
    for (int word = 0; word < (int)square.length; word++) {
        int64_t total = 0;
        for (int other = 0; other < (int)square.length; other++)
            total += other == word ? 0 : score_of(square, word, other);
        if (!inside[word] && total > best) {
            best = total;
            strongest = word;
        }
    }
    inside[strongest] = true;
    return strongest;
}

static void insert_best(Square square, bool *inside, GArray *faces, GArray *links)
{
    int64_t best = INT64_MIN;
    int best_word = 0, best_face = 0;
    for (int word = 0; word < (int)square.length; word++) {
        for (int face = 0; face < (int)faces->len && !inside[word]; face++) {
            int64_t gain = 0;
            for (int i = 0; i < 3; i++)
                gain += score_of(square, word, g_array_index(faces, Face, face).corners[i]);
            if (gain > best) {
                best = gain;
                best_word = word;
                best_face = face;
            }
        }
    }
    Face base = g_array_index(faces, Face, best_face);
    g_array_remove_index(faces, best_face);
    raise_on(base, best_word, faces, links);
    inside[best_word] = true;
}

GArray *reference_tmfg(Square square)
{
    GArray *links = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    if (square.length == 2)
        add_link(links, 0, 1);
    if (square.length < 3)
        return links;

    g_autofree bool *inside = g_new0(bool, square.length);
    g_autoptr(GArray) faces = g_array_new(FALSE, FALSE, sizeof(Face));
    Face base;
    for (int i = 0; i < 3; i++)
        base.corners[i] = take_strongest(square, inside);
    qsort(base.corners, 3, sizeof *base.corners, rising);
    for (int i = 0; i < 3; i++)
        add_link(links, base.corners[i], base.corners[(i + 1) % 3]);
    g_array_append_val(faces, base);
    if (square.length > 3)
        raise_on(base, take_strongest(square, inside), faces, links);
    for (uint32_t placed = 4; placed < square.length; placed++)
        insert_best(square, inside, faces, links);
    sort_links(links);
    return links;
}

/* Whether following parents leads every word to word 0, and no two links cross if that matters. */
static bool is_tree(const int *parents, int length, bool may_cross)
{
    for (int word = 1; word < length; word++) {
        int at = word;
        for (int step = 0; step < length && at != 0; step++)
            at = parents[at];
        if (at != 0)
            return false;
        int left = MIN(word, parents[word]), right = MAX(word, parents[word]);
        for (int other = 1; other < length && !may_cross; other++) {
            int from = MIN(other, parents[other]), to = MAX(other, parents[other]);
            if (left < from && from < right && right < to)
                return false;
        }
    }
    return true;
}

int64_t reference_best_tree_total(Square square, bool may_cross)
{
    int length = square.length, parents[MAX_PARSE_WORDS] = {0};
    int64_t best = INT64_MIN;
    for (;;) {
        int64_t total = 0;
        for (int word = 1; word < length; word++)
            total += score_of(square, word, parents[word]);
        if (total > best && is_tree(parents, length, may_cross))
            best = total;
        int digit = 1;
        while (digit < length && ++parents[digit] == length)
            parents[digit++] = 0;
        if (digit >= length)
            return best;
    }
}
