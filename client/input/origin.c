#include "client/input/origin.h"

#include <string.h>

#include "client/cli/command.h"

typedef struct {
    uint64_t line;
    int64_t shift; /* to add to the offsets of a sentence that starts on it */
} LineOrigin;

Origin *origin_new(const Piece *piece, const char *name, OriginCursor *cursor)
{
    const char *end = piece->text + piece->size;
    bool ends_line = !piece->lines && end[-1] == '\n';
    Origin *origin = g_new(Origin, 1);
    *origin = (Origin){.opens_file = piece->offset == 0,
                       .last_line = piece->last_line,
                       .whole_lines = piece->last_line - !ends_line,
                       .name = name ? g_utf8_make_valid(name, -1) : NULL,
                       .lines = g_array_new(FALSE, FALSE, sizeof(LineOrigin))};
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

static LineOrigin place_of(const Origin *origin, uint64_t line)
{
    return g_array_index(origin->lines, LineOrigin, CLAMP(line, 1, origin->lines->len) - 1);
}

uint64_t origin_line(const Origin *origin, uint64_t line)
{
    return place_of(origin, line).line;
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
    LineOrigin place = place_of(origin, field_uint(sentence, "line"));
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

Message *origin_apply(const Origin *origin, const Value *sentences)
{
    g_autoptr(Packer) packer = packer_new();
    pack_array(packer, "sentences");
    for (size_t i = 0; i < value_length(sentences); i++)
        pack_sentence(packer, origin, value_item(sentences, i));
    return message_from_packer(packer);
}
