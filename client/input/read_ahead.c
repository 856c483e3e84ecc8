#include "client/input/read_ahead.h"

#include <glib.h>
#include <string.h>

/* Together the blocks hold a piece, so that the feed goes on while one is sent. */
enum { BLOCK_BYTES = 128 << 10, BLOCK_COUNT = 96 };

typedef struct {
    ssize_t size, used; /* the size is what the feed returned */
    char bytes[BLOCK_BYTES];
} Block;

struct ReadAhead {
    ByteFeed feed;
    void *context;
    Error error; /* the feed's, to be read only after its last block has come */
    GThread *thread;
    GAsyncQueue *empty, *full; /* Block; the ReadAhead itself in `empty` stops the thread */
    Block *blocks, *current;
};

static void *fill_blocks(void *data)
{
    ReadAhead *ahead = data;
    for (ssize_t size = 1; size > 0;) {
        Block *block = g_async_queue_pop(ahead->empty);
        if (block == data)
            break;
        block->size = size = ahead->feed(ahead->context, block->bytes, BLOCK_BYTES, &ahead->error);
        block->used = 0;
        g_async_queue_push(ahead->full, block);
    }
    return NULL;
}

ReadAhead *read_ahead_new(ByteFeed feed, void *context)
{
    ReadAhead *ahead = g_new(ReadAhead, 1);
    *ahead = (ReadAhead){.feed = feed,
                         .context = context,
                         .empty = g_async_queue_new(),
                         .full = g_async_queue_new(),
                         .blocks = g_new(Block, BLOCK_COUNT)};
    for (size_t i = 0; i < BLOCK_COUNT; i++)
        g_async_queue_push(ahead->empty, &ahead->blocks[i]);
    ahead->thread = g_thread_new("read ahead", fill_blocks, ahead);
    return ahead;
}

void read_ahead_free(ReadAhead *ahead)
{
    if (!ahead)
        return;
    g_async_queue_push_front(ahead->empty, ahead);
    g_thread_join(ahead->thread);
    g_async_queue_unref(ahead->empty);
    g_async_queue_unref(ahead->full);
    g_free(ahead->blocks);
    g_free(ahead);
}

ssize_t read_ahead_read(ReadAhead *ahead, void *bytes, size_t size, Error *error)
{
    if (!ahead->current)
        ahead->current = g_async_queue_pop(ahead->full);
    Block *block = ahead->current;
    if (block->size < 0)
        error_set(error, ahead->error.code, "%s", ahead->error.message);
    if (block->size <= 0)
        return block->size;
    ssize_t count = MIN((ssize_t)size, block->size - block->used);
    memcpy(bytes, block->bytes + block->used, count);
    block->used += count;
    if (block->used == block->size)
        g_async_queue_push(ahead->empty, g_steal_pointer(&ahead->current));
    return count;
}
