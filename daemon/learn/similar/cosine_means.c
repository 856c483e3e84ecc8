/* Drives the kernels of cosine k-means. */
#include "daemon/learn/similar/cosine_means.h"

#include "daemon/learn/similar/cosine_index.h"

enum { GROUP = 256, CANDIDATES_A_SEED = 10, MOST_CANDIDATES = 2048 };

void means_seed(Task *task, const ConnectorVectors *vectors, Members *members)
{
    /* With few candidates to a seed, there is little to choose. */
    bool takes_first = members->cluster_count > MOST_CANDIDATES / 2;
    for (uint32_t member = 0; member < members->count; member++)
        members->clusters[member] = takes_first && member < members->cluster_count ? member : NO_ID;
    if (takes_first)
        return;

    uint32_t count = MIN(members->count, MOST_CANDIDATES);
    count = MIN(count, members->cluster_count * CANDIDATES_A_SEED);
    size_t size = count * sizeof(uint32_t);
    g_autoptr(Buffer) cosines = vectors_cosine_matrix(task, vectors, members->symbols, count);
    g_autoptr(Buffer) importances = buffer_from(task, members->importances, size);
    g_autoptr(Buffer) clusters = buffer_from(task, members->clusters, size);
    g_autoptr(Buffer) nearest = buffer_zeroed(task, size);
    g_autoptr(Buffer) gains = buffer_new(task, count * sizeof(uint64_t));
    for (uint32_t cluster = 0; cluster < members->cluster_count; cluster++) {
        launch(task, "similar/means.seed_gains", (size_t)count * GROUP, cosines, count, importances,
               nearest, gains);
        launch(task, "similar/means.pick_seed", GROUP, cosines, count, gains, cluster, nearest,
               clusters);
    }
    buffer_read(task, clusters, 0, size, members->clusters);
}

/* What a member's weights are multiplied by in its cluster's sum. */
static Buffer *member_factors(Task *task, const ConnectorVectors *vectors, const Members *members)
{
    g_autofree uint32_t *factors = g_new(uint32_t, members->count + 1);
    for (uint32_t member = 0; member < members->count; member++)
        factors[member] = (uint32_t)(65536.0 * members->importances[member] *
                                     vectors->host_inverse_norms[members->symbols[member]]);
    return buffer_from(task, factors, members->count * sizeof *factors);
}

/* Fills `centres`, and returns their inverse norms. */
static Buffer *place_centres(Task *task, const Members *members, const PackedMatrix *matrix,
                             const Buffer *clusters, const Buffer *factors, PackedMatrix *centres)
{
    size_t words = (size_t)matrix->steps * STEP_WORDS, count = members->cluster_count;
    g_autoptr(Buffer) sums = buffer_zeroed(task, count * words * 4 * sizeof(uint64_t));
    g_autoptr(Buffer) squared_norms = buffer_new(task, count * sizeof(uint32_t));
    launch(task, "similar/means.sum_members", members->count * words, matrix->cells, matrix->steps,
           members->count, clusters, factors, sums);
    launch(task, "similar/means.place_centres", count * GROUP, sums, matrix->steps, centres->cells,
           squared_norms);
    g_autofree float *inverses = inverse_norms_of(task, squared_norms, count);
    return buffer_from(task, inverses, count * sizeof(float));
}

void means_refine(Task *task, const ConnectorVectors *vectors, const GArray *connectors,
                  uint32_t most_sweeps, Members *members)
{
    if (!task_ok(task))
        return;
    g_autoptr(Buffer) columns = vectors_columns(task, vectors, connectors);
    g_autoptr(PackedMatrix) matrix =
        vectors_pack(task, vectors, members->symbols, members->count, columns, connectors->len);
    g_autoptr(PackedMatrix) centres =
        packed_matrix_new(task, CELLS_BYTES, members->cluster_count, connectors->len);
    if (!task_ok(task))
        return;
    size_t size = members->count * sizeof(uint32_t);
    g_autoptr(Buffer) clusters = buffer_from(task, members->clusters, size);
    g_autoptr(Buffer) factors = member_factors(task, vectors, members);
    g_autoptr(Buffer) dots = buffer_new(task, sizeof(uint32_t) * centres->rows * matrix->rows);

    for (uint32_t sweep = 0; sweep < most_sweeps && task_step(task, "k-means", sweep, most_sweeps);
         sweep++) {
        g_autoptr(Buffer) inverses =
            place_centres(task, members, matrix, clusters, factors, centres);
        g_autoptr(Buffer) moves = buffer_zeroed(task, sizeof(uint32_t));
        product_multiply(task, centres, 0, members->cluster_count, matrix, false, dots);
        launch(task, "similar/means.assign", members->count, dots, matrix->rows, members->count,
               inverses, members->cluster_count, clusters, moves);
        if (buffer_uint(task, moves, 0) == 0)
            break;
    }
    buffer_read(task, clusters, 0, size, members->clusters);
}
