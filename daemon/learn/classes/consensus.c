/* kernels/classes/consensus.cl explains the method. */
#include "daemon/learn/classes/consensus.h"

uint32_t *consensus_find(Task *task, const WordFacts *facts, const uint32_t *votes,
                         uint32_t vote_count, uint32_t class_count, uint32_t passes)
{
    uint32_t word_count = facts->word_count;
    uint32_t stride = CLASS_STRIDE(class_count), row_count = vote_count * class_count;
    size_t map_size = word_count * sizeof *votes;
    size_t table_size = (size_t)(row_count + 1) * stride * sizeof(uint32_t);
    g_autoptr(Buffer) device_votes = buffer_from(task, votes, vote_count * map_size);
    g_autoptr(Buffer) classes = buffer_from(task, votes, map_size);
    g_autoptr(Buffer) tallies = buffer_new(task, table_size);
    g_autoptr(Buffer) centres = buffer_new(task, table_size);
    for (uint32_t pass = 0; pass < passes; pass++) {
        buffer_fill(task, tallies, 0, table_size, 0);
        launch(task, "classes/consensus.tally", word_count, device_votes, vote_count, facts->totals,
               classes, word_count, class_count, tallies);
        launch(task, "classes/consensus.centre", stride, tallies, row_count, stride, centres);
        launch(task, "classes/consensus.assign", word_count, device_votes, vote_count, centres,
               word_count, class_count, classes);
    }
    g_autofree uint32_t *map = buffer_download(task, classes, map_size);
    return task_ok(task) ? g_steal_pointer(&map) : NULL;
}
