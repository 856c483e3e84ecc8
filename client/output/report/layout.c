/* Stress minimisation: each pair of nodes is nudged towards its distance along the edges, by steps
 * that shrink. The picture is then stretched to its rectangle, and crowded nodes are parted. */
#include "client/output/report/layout.h"

#include <glib.h>
#include <math.h>

enum { STRESS_SWEEPS = 120, PARTING_SWEEPS = 200, FARTHEST = 20 };

static double *path_lengths(size_t count, const Edge *edges, size_t edge_count)
{
    double *lengths = g_new0(double, count *count);

    for (size_t i = 0; i < count * count; i++)
        lengths[i] = FARTHEST;
    for (const Edge *edge = edges; edge < edges + edge_count; edge++)
        lengths[edge->source * count + edge->target] =
            lengths[edge->target * count + edge->source] = 2 - edge->strength;
    for (size_t via = 0; via < count; via++)
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < count; j++)
                lengths[i * count + j] = MIN(lengths[i * count + j],
                                             lengths[i * count + via] + lengths[via * count + j]);
    return lengths;
}

static double distance(const Point *a, const Point *b)
{
    return hypot(a->x - b->x, a->y - b->y);
}

/* Moves both points a share of the way to the wanted distance. */
static void nudge(Point *a, Point *b, double wanted, double share)
{
    if (distance(a, b) < 1e-6)
        a->x += 1e-3;
    double pull = share * (1 - wanted / distance(a, b)) / 2;
    Point step = {pull * (b->x - a->x), pull * (b->y - a->y)};
    *a = (Point){a->x + step.x, a->y + step.y};
    *b = (Point){b->x - step.x, b->y - step.y};
}

static void relax(Point *points, size_t count, const double *lengths)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (size_t i = 0; i < count; i++)
        points[i] = (Point){g_rand_double(random), g_rand_double(random)};
    for (int sweep = 0; sweep < STRESS_SWEEPS; sweep++) {
        double rate = 100 * pow(1e-4, (double)sweep / STRESS_SWEEPS);
        for (size_t step = 0; step < count * count; step++) {
            size_t i = g_rand_int(random) % count, j = g_rand_int(random) % count;
            double length = lengths[i * count + j];
            if (i != j)
                nudge(&points[i], &points[j], length, MIN(1, rate / (length * length)));
        }
    }
}

static void stretch(Point *points, size_t count, Point corner)
{
    Point low = points[0], high = points[0];

    for (size_t i = 1; i < count; i++) {
        low = (Point){MIN(low.x, points[i].x), MIN(low.y, points[i].y)};
        high = (Point){MAX(high.x, points[i].x), MAX(high.y, points[i].y)};
    }
    for (size_t i = 0; i < count; i++) {
        points[i].x = corner.x * (high.x > low.x ? (points[i].x - low.x) / (high.x - low.x) : 0.5);
        points[i].y = corner.y * (high.y > low.y ? (points[i].y - low.y) / (high.y - low.y) : 0.5);
    }
}

static void part_crowds(Point *points, size_t count, Point corner, double spacing)
{
    for (int sweep = 0; sweep < PARTING_SWEEPS; sweep++) {
        for (size_t i = 0; i < count; i++)
            for (size_t j = 0; j < i; j++)
                if (distance(&points[i], &points[j]) < spacing)
                    nudge(&points[i], &points[j], spacing, 0.5);
        for (size_t i = 0; i < count; i++)
            points[i] = (Point){CLAMP(points[i].x, 0, corner.x), CLAMP(points[i].y, 0, corner.y)};
    }
}

Point *layout_graph(size_t node_count, const Edge *edges, size_t edge_count, Point corner,
                    double spacing)
{
    Point *points = g_new0(Point, node_count + 1);
    if (node_count == 0)
        return points;
    g_autofree double *lengths = path_lengths(node_count, edges, edge_count);
    relax(points, node_count, lengths);
    stretch(points, node_count, corner);
    part_crowds(points, node_count, corner, spacing);
    return points;
}
