/* Splits vectors into a dense matrix and lists, and computes blocks of their cosines. */
#include "daemon/learn/similar/cosine_index.h"

#include <math.h>

#include "daemon/device/primitives.h"

enum { GROUP = 256, MOST_BLOCK_ROWS = 8192, FIRST_CPU_ROWS = 2, LAUNCH_MICROSECONDS = 100000 };
static const size_t GPU_BLOCK_BYTES = (size_t)2 << 30, CPU_BLOCK_BYTES = (size_t)64 << 20;

/* The entries of the chosen vectors, numbered in one run. */
typedef struct {
    uint32_t count, entry_count;
    Buffer *symbols, *offsets;
} Choice;

static void choice_clear(Choice *choice)
{
    buffer_free(choice->symbols);
    buffer_free(choice->offsets);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Choice, choice_clear)

static Choice choose(Task *task, const ConnectorVectors *vectors, const uint32_t *symbols,
                     uint32_t count)
{
    g_autofree uint32_t *offsets = g_new0(uint32_t, (size_t)count + 1);
    for (uint32_t place = 0; place < count; place++)
        offsets[place + 1] = offsets[place] + vectors->host_starts[symbols[place] + 1] -
                             vectors->host_starts[symbols[place]];
    return (Choice){.count = count,
                    .entry_count = offsets[count],
                    .symbols = buffer_from(task, symbols, count * sizeof *symbols),
                    .offsets = buffer_from(task, offsets, ((size_t)count + 1) * sizeof *offsets)};
}

static PackedMatrix *pack(Task *task, const ConnectorVectors *vectors, const Choice *choice,
                          const Buffer *roles, uint32_t column_count, uint32_t tiles,
                          Buffer *list_lengths)
{
    PackedMatrix *matrix = packed_matrix_new(task, CELLS_BYTES, choice->count, column_count);
    if (matrix)
        launch(task, "similar/index.pack", choice->entry_count, choice->symbols, choice->offsets,
               choice->count, vectors->starts, vectors->connectors, vectors->weights, roles,
               column_count, matrix->steps, matrix->cells, tiles, list_lengths);
    return matrix;
}

PackedMatrix *vectors_pack(Task *task, const ConnectorVectors *vectors, const uint32_t *symbols,
                           uint32_t count, const Buffer *columns, uint32_t column_count)
{
    if (!task_ok(task))
        return NULL;
    g_auto(Choice) choice = choose(task, vectors, symbols, count);
    g_autoptr(PackedMatrix) matrix = pack(task, vectors, &choice, columns, column_count, 0, NULL);
    return task_ok(task) ? g_steal_pointer(&matrix) : NULL;
}

/* A connector that a share s of the vectors hold costs s^2 list steps a pair, or one dense step. */
double cosine_dense_share(Task *task)
{
    return product_uses_tensor_units(task, CELLS_BYTES) ? 1.0 / 32 : 1.0 / 10;
}

static uint32_t count_at_least(const uint32_t *values, uint32_t count, uint64_t least)
{
    uint32_t found = 0;
    for (uint32_t i = 0; i < count; i++)
        found += values[i] >= least;
    return found;
}

static void assign_roles(Task *task, CosineIndex *index, const Choice *choice, double dense_share)
{
    const ConnectorVectors *vectors = index->vectors;
    uint32_t connector_count = 2 * vectors->symbol_count;
    size_t size = connector_count * sizeof(uint32_t);
    index->roles = buffer_zeroed(task, size);
    launch(task, "similar/index.count_holders", choice->entry_count, choice->symbols,
           choice->offsets, choice->count, vectors->starts, vectors->connectors, index->roles);
    g_autofree uint32_t *roles = buffer_download(task, index->roles, size);

    size_t most_columns = buffer_room(task) / 4 / packed_rows(MAX(index->count, 1));
    uint64_t least = MAX((uint64_t)ceil(dense_share * index->count), 2);
    while ((index->column_count = count_at_least(roles, connector_count, least)) > most_columns)
        least += least / 2;
    for (uint32_t connector = 0, column = 0; connector < connector_count; connector++) {
        uint64_t holders = roles[connector];
        if (holders >= least) {
            roles[connector] = column++;
        } else if (holders > 1) {
            roles[connector] = index->column_count + index->list_count++;
            index->list_products += holders * holders;
        } else {
            roles[connector] = NO_ID;
        }
    }
    buffer_write(task, index->roles, 0, size, roles);
}

static void fill_matrix_and_lists(Task *task, CosineIndex *index, const Choice *choice)
{
    const ConnectorVectors *vectors = index->vectors;
    uint64_t parts = (uint64_t)index->list_count * index->tiles;
    if (parts >= UINT32_MAX || index->count >= 1u << PLACE_BITS) {
        task_fail(task, ERROR_MEMORY, "%u words are too many to compare each with each",
                  index->count);
        return;
    }
    size_t size = (parts + 1) * sizeof(uint32_t);
    index->list_starts = parts > 0 ? buffer_zeroed(task, size) : NULL;
    index->matrix = pack(task, vectors, choice, index->roles, index->column_count, index->tiles,
                         index->list_starts);
    if (parts == 0)
        return;
    task_step(task, "index", 1, 2);
    prefix_sum(task, index->list_starts, (uint32_t)parts);
    index->lists =
        buffer_new(task, buffer_uint(task, index->list_starts, parts) * sizeof(uint32_t));
    g_autoptr(Buffer) list_ends = buffer_new(task, size);
    buffer_copy(task, list_ends, 0, index->list_starts, 0, size);
    launch(task, "similar/index.fill_lists", choice->entry_count, choice->symbols, choice->offsets,
           choice->count, vectors->starts, vectors->connectors, vectors->weights, index->roles,
           index->column_count, index->tiles, list_ends, index->lists);
}

CosineIndex *cosine_index_new(Task *task, const ConnectorVectors *vectors, const uint32_t *symbols,
                              uint32_t count, double dense_share)
{
    if (!task_ok(task))
        return NULL;
    g_autoptr(CosineIndex) index = g_new0(CosineIndex, 1);
    index->vectors = vectors;
    index->count = count;
    index->tiles = (count + COSINE_TILE - 1) / COSINE_TILE;
    g_autofree float *inverse_norms = g_new0(float, packed_rows(count) + 1);
    for (uint32_t place = 0; place < count; place++)
        inverse_norms[place] = vectors->host_inverse_norms[symbols[place]];
    index->inverse_norms = buffer_from(task, inverse_norms, packed_rows(count) * sizeof(float));

    g_auto(Choice) choice = choose(task, vectors, symbols, count);
    task_step(task, "index", 0, 2);
    assign_roles(task, index, &choice, dense_share);
    fill_matrix_and_lists(task, index, &choice);
    index->symbols = g_steal_pointer(&choice.symbols);
    return task_ok(task) ? g_steal_pointer(&index) : NULL;
}

void cosine_index_free(CosineIndex *index)
{
    if (!index)
        return;
    buffer_free(index->symbols);
    buffer_free(index->inverse_norms);
    buffer_free(index->roles);
    packed_matrix_free(index->matrix);
    buffer_free(index->list_starts);
    buffer_free(index->lists);
    g_free(index);
}

CosineBlock *cosine_block_new(Task *task, const CosineIndex *index, uint32_t wanted_rows)
{
    if (!task_ok(task))
        return NULL;
    size_t row_bytes = MAX(index->matrix->rows, 1) * sizeof(uint32_t);
    size_t bytes = MIN(buffer_room(task) / 3,
                       device_info(task->device)->is_gpu ? GPU_BLOCK_BYTES : CPU_BLOCK_BYTES);
    uint32_t fitting = MIN(bytes / row_bytes, MOST_BLOCK_ROWS) / (2 * PACKED_ROW_MULTIPLE) *
                       (2 * PACKED_ROW_MULTIPLE);
    g_autoptr(CosineBlock) block = g_new0(CosineBlock, 1);
    block->room =
        CLAMP(fitting, PACKED_ROW_MULTIPLE, packed_rows(wanted_rows) + PACKED_ROW_MULTIPLE);
    block->rows_a_launch = device_info(task->device)->is_gpu ? MOST_BLOCK_ROWS : FIRST_CPU_ROWS;
    block->cosines = buffer_new(task, block->room * row_bytes);
    block->peaks = buffer_new(task, (size_t)block->room * index->tiles * GROUP * sizeof(uint32_t));
    return task_ok(task) ? g_steal_pointer(&block) : NULL;
}

void cosine_block_free(CosineBlock *block)
{
    if (!block)
        return;
    buffer_free(block->cosines);
    buffer_free(block->peaks);
    g_free(block);
}

/* A row's work depends on the lists that it meets, and differs a thousandfold. So each launch is
 * sized by the time that the last one took. Returns how many rows it scored. */
static uint32_t score_rows(Task *task, CosineBlock *block, const CosineIndex *index, uint32_t first,
                           uint32_t row)
{
    const ConnectorVectors *vectors = index->vectors;
    uint32_t count = MIN(block->rows_a_launch, block->rows - row);
    int64_t start = g_get_monotonic_time();
    launch(task, "similar/index.score", (size_t)count * index->tiles * GROUP, index->symbols,
           vectors->starts, vectors->connectors, vectors->weights, index->roles,
           index->column_count, index->list_starts, index->lists, index->inverse_norms,
           index->tiles, first, row, first - block->skipped_rows, index->matrix->rows,
           block->cosines, block->peaks);
    task_finish(task);
    int64_t fitting = (int64_t)count * LAUNCH_MICROSECONDS / (g_get_monotonic_time() - start + 1);
    block->rows_a_launch = CLAMP(fitting, 1, MIN(2 * block->rows_a_launch, MOST_BLOCK_ROWS));
    return count;
}

void cosine_block_fill(Task *task, CosineBlock *block, const CosineIndex *index, uint32_t first,
                       uint32_t end)
{
    block->skipped_rows = first % PACKED_ROW_MULTIPLE;
    block->rows = MIN(end - first, block->room - block->skipped_rows);
    uint32_t top_place = first - block->skipped_rows;
    product_multiply(task, index->matrix, top_place, block->skipped_rows + block->rows,
                     index->matrix, false, block->cosines);
    for (uint32_t row = 0; row < block->rows && task_step(task, "cosines", first + row, end);)
        row += score_rows(task, block, index, first, row);
}

Buffer *cosine_index_matrix(Task *task, const CosineIndex *index)
{
    if (!task_ok(task))
        return NULL;
    uint32_t count = index->count;
    g_autoptr(Buffer) matrix = buffer_new(task, (size_t)count * count * sizeof(float));
    g_autoptr(CosineBlock) block = cosine_block_new(task, index, count);
    for (uint32_t first = 0; first < count && task_step(task, "cosines", first, count);
         first += block->rows) {
        cosine_block_fill(task, block, index, first, count);
        launch(task, "similar/index.write_floats", (size_t)block->rows * GROUP, block->cosines,
               index->matrix->rows, first, index->inverse_norms, count, matrix);
    }
    return task_ok(task) ? g_steal_pointer(&matrix) : NULL;
}

Buffer *vectors_cosine_matrix(Task *task, const ConnectorVectors *vectors, const uint32_t *symbols,
                              uint32_t count)
{
    g_autoptr(CosineIndex) index =
        cosine_index_new(task, vectors, symbols, count, cosine_dense_share(task));
    return cosine_index_matrix(task, index);
}
