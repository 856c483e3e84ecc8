/* Writes msgpack without counting a container's items beforehand.
 *
 * Every call takes a key. Inside a map it names the value; inside an array, and for the outermost
 * value, it is NULL. */
#pragma once

#include <glib.h>
#include <msgpack.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Packer Packer;

/* A packer with its outermost map open. */
Packer *packer_new(void);
void packer_free(Packer *packer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Packer, packer_free)

/* Closes all that is open and hands over the bytes. After it, the packer can only be freed. */
GBytes *packer_finish(Packer *packer);

void pack_map(Packer *packer, const char *key);
void pack_array(Packer *packer, const char *key);
void pack_end(Packer *packer);

void pack_nil(Packer *packer, const char *key);
void pack_bool(Packer *packer, const char *key, bool value);
void pack_uint(Packer *packer, const char *key, uint64_t value);
void pack_int(Packer *packer, const char *key, int64_t value);
/* Not-a-number and the infinities become nil, since JSON has neither. */
void pack_double(Packer *packer, const char *key, double value);
/* NULL becomes nil. */
void pack_string(Packer *packer, const char *key, const char *value);
void pack_binary(Packer *packer, const char *key, const void *data, size_t size);
void pack_object(Packer *packer, const char *key, const msgpack_object *value);
/* One value that is msgpack already. */
void pack_encoded(Packer *packer, const char *key, GBytes *value);
