/* The envelopes of requests and replies, which proto/README.md describes. Any thread. */
#pragma once

#include "proto/methods/methods.h"
#include "proto/wire/pack.h"
#include "proto/wire/unpack.h"

#define FRAME_DEFAULT_MODEL "default"

enum { FRAME_MAX_BYTES = 64 << 20, FRAME_MAX_VALUES = 1 << 23, FRAME_HASH_BYTES = 16 };

/* A request that has passed every check that needs no model. */
typedef struct {
    const Method *method;
    char *model;
    char *id;                       /* or NULL */
    Message *params;                /* with the defaults filled in */
    uint8_t hash[FRAME_HASH_BYTES]; /* of the method and the given parameters, if there is an id */
} Frame;

/* Fills a zeroed frame, which keeps no pointer into the bytes. Clear it even after a failure. */
bool frame_decode(Frame *frame, GBytes *bytes, Error *error);
void frame_clear(Frame *frame);

/* Whether the name can be a model's, and so part of a file's. The message calls it `what`. */
bool frame_check_name(const char *name, const char *what, Error *error);

/* `result` is a msgpack map. */
GBytes *frame_reply(GBytes *result);
GBytes *frame_error_reply(const Error *error);
/* Packs `error: {code, message}`. */
void frame_pack_error(Packer *packer, const Error *error);

/* The fields of two msgpack maps of our own making; where both have a key, `extra` wins. */
GBytes *frame_extend(GBytes *map, GBytes *extra);
