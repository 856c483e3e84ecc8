/* The vocabulary's TMFG, with nothing cached. */
#include "tests/reference/graph.h"

#include "kernels/base/abi.h"

typedef struct {
    uint32_t corners[3];
} Triangle;

static void join(GArray *links, uint32_t a, uint32_t b)
{
    uint32_t link = LINK(MIN(a, b), MAX(a, b));
    g_array_append_val(links, link);
}

static uint32_t strongest_outside(Square square, const bool *inside)
{
    int64_t best = INT64_MIN;
    uint32_t strongest = 0;
    for (size_t node = 0; node < square.length; node++) {
        int64_t sum = 0;
        for (size_t other = 0; other < square.length; other++)
            sum += other == node ? 0 : square.scores[node * square.length + other];
        if (!inside[node] && sum > best) {
            best = sum;
            strongest = node;
        }
    }
    return strongest;
}

/* `faces` stand oldest first. */
static void insert_best(Square square, bool *inside, GArray *faces, GArray *links)
{
    int64_t best = INT64_MIN;
    uint32_t best_face = 0, best_node = 0;
    for (uint32_t face = 0; face < faces->len; face++) {
        const uint32_t *corners = g_array_index(faces, Triangle, face).corners;
        for (uint32_t node = 0; node < square.length; node++) {
            int64_t gain = 0;
            for (int i = 0; i < 3; i++)
                gain += square.scores[(size_t)corners[i] * square.length + node];
            if (!inside[node] && gain > best) {
                best = gain;
                best_face = face;
                best_node = node;
            }
        }
    }
    Triangle base = g_array_index(faces, Triangle, best_face);
    g_array_remove_index(faces, best_face);
    inside[best_node] = true;
    for (int i = 0; i < 3; i++) {
        Triangle made = base;
        made.corners[i] = best_node;
        g_array_append_val(faces, made);
        join(links, base.corners[i], best_node);
    }
}

GArray *reference_graph(Square square)
{
    GArray *links = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree bool *inside = g_new0(bool, square.length);
    uint32_t first[4] = {0};
    for (uint32_t i = 0; i < MIN(square.length, 4); i++) {
        first[i] = strongest_outside(square, inside);
        inside[first[i]] = true;
        for (uint32_t earlier = 0; earlier < i; earlier++)
            join(links, first[earlier], first[i]);
    }
    const Triangle tetrahedron[] = {{{first[0], first[1], first[2]}},
                                    {{first[1], first[2], first[3]}},
                                    {{first[2], first[3], first[0]}},
                                    {{first[3], first[0], first[1]}}};
    g_autoptr(GArray) faces = g_array_new(FALSE, FALSE, sizeof(Triangle));
    g_array_append_vals(faces, tetrahedron, G_N_ELEMENTS(tetrahedron));
    for (uint32_t placed = 4; placed < square.length; placed++)
        insert_best(square, inside, faces, links);
    return links;
}
