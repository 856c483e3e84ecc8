/* Device memory, counted against the budget: past it, a task fails with ERROR_MEMORY.
 * Sizes and offsets are in bytes; a size may be 0. */
#pragma once

#include "daemon/device/task.h"

typedef struct Buffer Buffer;

/* The contents are undefined. Freed buffers are reused, so short-lived ones are cheap. */
Buffer *buffer_new(Task *task, size_t size);
Buffer *buffer_zeroed(Task *task, size_t size);
Buffer *buffer_from(Task *task, const void *data, size_t size);
/* Gives up one reference. Safe while launches that use the buffer are still queued. */
void buffer_free(Buffer *buffer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Buffer, buffer_free)

/* One more reference, for buffer_free. Takes NULL. */
Buffer *buffer_ref(Buffer *buffer);
/* Before a write: replaces *buffer by a copy if it has other references. */
void buffer_own(Task *task, Buffer **buffer);

size_t buffer_size(const Buffer *buffer);

/* Replaces *buffer (which may be NULL) by one of `size` with the same first bytes. On failure the
 * old one stays. buffer_reserve does so only to grow, and leaves room to grow further. */
void buffer_resize(Task *task, Buffer **buffer, size_t size);
void buffer_reserve(Task *task, Buffer **buffer, size_t size);
/* Gives up what lies beyond `size`, if the budget has room for the copy. */
void buffer_trim(Task *task, Buffer **buffer, size_t size);

/* For what a model keeps, whose size must follow from its contents alone. buffer_grow makes the
 * size the first rung of a fixed ladder that is at least `size`. It needs only buffer_growth more
 * bytes of the budget: where the old and the new do not fit together, it goes by host memory. */
void buffer_grow(Task *task, Buffer **buffer, size_t size);
size_t buffer_growth(const Buffer *buffer, size_t size);
/* The least number that is at least `value` and has no more than `bits` significant bits. */
uint64_t ladder_rung(uint64_t value, unsigned bits);
/* The bytes that freeing it would give back: none if it has other references. */
size_t buffer_own_size(const Buffer *buffer);

/* Both return once the host's memory is free to use. */
void buffer_write(Task *task, Buffer *buffer, size_t offset, size_t size, const void *data);
void buffer_read(Task *task, const Buffer *buffer, size_t offset, size_t size, void *data);
/* The first `size` bytes in host memory (g_free it). Never NULL. */
void *buffer_download(Task *task, const Buffer *buffer, size_t size);
/* One element of an array. */
uint32_t buffer_uint(Task *task, const Buffer *buffer, size_t index);
uint64_t buffer_ulong(Task *task, const Buffer *buffer, size_t index);

void buffer_copy(Task *task, Buffer *target, size_t target_offset, const Buffer *source,
                 size_t source_offset, size_t size);
/* Repeats a 32-bit value. The offset and size are multiples of 4. */
void buffer_fill(Task *task, Buffer *buffer, size_t offset, size_t size, uint32_t value);

/* Whether the budget has so many bytes free, once all that can be made again has given way.
 * buffer_expect fails the task if not. */
bool buffer_fits(const Task *task, size_t size);
bool buffer_expect(Task *task, size_t size);

/* The largest buffer that would fit now, for work that sizes its own blocks. */
size_t buffer_room(const Task *task);
