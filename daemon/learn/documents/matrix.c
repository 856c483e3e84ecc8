/* The co-occurrence of two lists of words, as a product of bit matrices, in blocks. */
#include <string.h>

#include "daemon/learn/documents/cooccur.h"
#include "daemon/learn/similar/product.h"

enum {
    LONGEST_SIDE = 16384,
    NARROWEST = PACKED_STEP_MULTIPLE * STEP_WORDS * 32, /* in documents */
    GPU_BIT_BYTES = 1000 << 20,
    CPU_BIT_BYTES = 128 << 20,
};

/* The words' bit vectors over `width` documents from `first`. A word that a list repeats could take
 * its postings past 32 bits, which no sensible list does. */
static PackedMatrix *pack_words(Task *task, const Postings *postings, WordList list, uint32_t first,
                                uint32_t width)
{
    g_autofree uint32_t *offsets = g_new0(uint32_t, list.count + 1);
    for (uint32_t row = 0; row < list.count; row++)
        if (__builtin_add_overflow(offsets[row], postings_of(postings, list.words[row]),
                                   &offsets[row + 1]))
            task_fail(task, ERROR_BAD_INPUT, "a list repeats common words too often");
    g_autoptr(Buffer) words = buffer_from(task, list.words, list.count * sizeof(uint32_t));
    g_autoptr(Buffer) starts = buffer_from(task, offsets, (list.count + 1) * sizeof(uint32_t));
    PackedMatrix *matrix = packed_matrix_new(task, CELLS_BITS, list.count, width);
    if (matrix)
        launch(task, "documents/cooccur.pack", offsets[list.count], words, starts, list.count,
               postings->starts, postings->documents, first,
               MIN(width, postings->document_count - first), matrix->steps, matrix->cells);
    return matrix;
}

static size_t block_bytes(uint32_t rows, uint32_t columns)
{
    return (size_t)packed_rows(rows) * packed_rows(columns) * sizeof(uint32_t);
}

Buffer *cooccur_block(Task *task, const Postings *postings, WordList rows, WordList columns)
{
    if (!task_ok(task))
        return NULL;
    g_autoptr(Buffer) dots = buffer_zeroed(task, block_bytes(rows.count, columns.count));
    size_t bytes = MIN(buffer_room(task) / 2,
                       device_info(task->device)->is_gpu ? GPU_BIT_BYTES : CPU_BIT_BYTES);
    size_t all = postings->document_count;
    size_t fitting = bytes * 8 / MAX(packed_rows(rows.count) + packed_rows(columns.count), 1);
    size_t parts = all / MAX(fitting, NARROWEST) + 1;
    uint32_t width = (all / parts / NARROWEST + 1) * NARROWEST;

    for (size_t first = 0; first < all && task_step(task, "documents", first, all);
         first += width) {
        g_autoptr(PackedMatrix) left = pack_words(task, postings, rows, first, width);
        g_autoptr(PackedMatrix) right = pack_words(task, postings, columns, first, width);
        product_multiply(task, left, 0, rows.count, right, first > 0, dots);
    }
    return task_ok(task) ? g_steal_pointer(&dots) : NULL;
}

static WordList part_of(WordList list, uint32_t first, uint32_t most)
{
    return (WordList){list.words + first, MIN(most, list.count - first)};
}

uint32_t *cooccur_matrix(Task *task, const Postings *postings, WordList rows, WordList columns)
{
    uint32_t side = LONGEST_SIDE;
    while (side > PACKED_ROW_MULTIPLE &&
           block_bytes(MIN(side, rows.count), MIN(side, columns.count)) > buffer_room(task) / 2)
        side /= 2;
    g_autofree uint32_t *matrix = g_new0(uint32_t, (size_t)rows.count * columns.count + 1);

    for (uint32_t top = 0; top < rows.count && task_ok(task); top += side) {
        for (uint32_t left = 0; left < columns.count && task_ok(task); left += side) {
            WordList down = part_of(rows, top, side), across = part_of(columns, left, side);
            size_t pitch = packed_rows(across.count);
            g_autoptr(Buffer) dots = cooccur_block(task, postings, down, across);
            g_autofree uint32_t *block =
                buffer_download(task, dots, down.count * pitch * sizeof(uint32_t));
            for (size_t row = 0; row < down.count; row++)
                memcpy(matrix + (top + row) * columns.count + left, block + row * pitch,
                       across.count * sizeof(uint32_t));
        }
    }
    return task_ok(task) ? g_steal_pointer(&matrix) : NULL;
}
