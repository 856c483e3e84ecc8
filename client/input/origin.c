#include "client/input/origin.h"

#include <string.h>

#include "client/cli/command.h"

typedef struct {
    uint64_t line;
    int64_t shift; /* to add to the offsets of a sentence that starts on it */
} LineOrigin;

struct Origin {
    char *name;
    GArray *lines; /* LineOrigin, for each line of the piece */
    bool opens_file;
    uint64_t last_line, whole_lines;
};

Origin *origin_new(const Piece *piece, const char *name, OriginCursor *cursor)
{
    const char *end = piece->text + piece->size;
    bool ends_line = !piece->lines && end[-1] == '\n';
    Origin *origin = g_new(Origin, 1);
    *origin = (Origin){name ? g_utf8_make_valid(name, -1) : NULL,
                       g_array_new(FALSE, FALSE, sizeof(LineOrigin)), piece->offset == 0,
                       piece->last_line, piece->last_line - !ends_line};
    int64_t in_piece = 0;
    for (const char *at = piece->text, *next = NULL; at < end; at = next) {
        guint index = origin->lines->len;
        uint64_t line = piece->lines ? piece->lines[MIN(index, piece->line_count - 1)]
                                     : piece->first_line + index;
        if (piece->lines && line != cursor->line)
            cursor->characters = 0;
        LineOrigin place = {cursor->line = line, cursor->characters - in_piece};
        g_array_append_val(origin->lines, place);
        next = memchr(at, '\n', end - at);
        next = next ? next + 1 : end;
        int64_t length = g_utf8_strlen(at, next - at);
        in_piece += length;
        cursor->characters += length;
    }
    return origin;
}

void origin_free(Origin *origin)
{
    if (!origin)
        return;
    g_free(origin->name);
    g_array_unref(origin->lines);
    g_free(origin);
}

static void pack_offsets(Packer *packer, const Value *offsets, int64_t shift)
{
    pack_array(packer, "offsets");
    for (size_t word = 0; word < value_length(offsets); word++) {
        pack_array(packer, NULL);
        for (size_t side = 0; side < 2; side++)
            pack_int(packer, NULL, value_int(value_item(value_item(offsets, word), side)) + shift);
        pack_end(packer);
    }
    pack_end(packer);
}

static void pack_sentence(Packer *packer, const Origin *origin, const Value *sentence)
{
    uint64_t line = CLAMP(field_uint(sentence, "line"), 1, origin->lines->len);
    LineOrigin place = g_array_index(origin->lines, LineOrigin, line - 1);
    pack_map(packer, NULL);
    if (origin->name)
        pack_string(packer, "file", origin->name);
    for (uint32_t i = 0; sentence->type == MSGPACK_OBJECT_MAP && i < sentence->via.map.size; i++) {
        const msgpack_object_kv *entry = &sentence->via.map.ptr[i];
        const char *key = value_string(&entry->key);
        if (strcmp(key, "line") == 0)
            pack_uint(packer, key, place.line);
        else if (strcmp(key, "offsets") == 0)
            pack_offsets(packer, &entry->val, place.shift);
        else
            pack_object(packer, key, &entry->val);
    }
    pack_end(packer);
}

Message *origin_apply(const Origin *origin, const Value *result)
{
    g_autoptr(Packer) packer = packer_new();
    for (uint32_t i = 0; i < result->via.map.size; i++) {
        const msgpack_object_kv *entry = &result->via.map.ptr[i];
        const char *key = value_string(&entry->key);
        if (strcmp(key, "sentences") != 0) {
            pack_object(packer, key, &entry->val);
            continue;
        }
        pack_array(packer, key);
        for (size_t sentence = 0; sentence < value_length(&entry->val); sentence++)
            pack_sentence(packer, origin, value_item(&entry->val, sentence));
        pack_end(packer);
    }
    pack_bool(packer, "opens_file", origin->opens_file);
    pack_uint(packer, "last_line", origin->last_line);
    pack_uint(packer, "whole_lines", origin->whole_lines);
    return message_from_packer(packer);
}
