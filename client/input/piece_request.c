#include "client/input/piece_request.h"

#include <inttypes.h>
#include <string.h>

#include "client/input/held_pieces.h"

void piece_chain_clear(PieceChain *chain)
{
    g_free(chain->source);
    g_free(chain->name);
    g_free(chain->document_key);
}

/* Each line is its words, a tab and its links, or else blank. */
static void pack_text_and_links(Packer *params, const Piece *piece)
{
    g_autoptr(GString) text = g_string_sized_new(piece->size);
    g_autoptr(GString) links = g_string_sized_new(piece->size);
    const char *line = piece->text, *end = piece->text + piece->size;
    for (const char *at = NULL; (at = memchr(line, '\n', end - line)); line = at + 1) {
        const char *tab = memchr(line, '\t', at - line);
        g_string_append_c(g_string_append_len(text, line, (tab ? tab : at) - line), '\n');
        if (tab)
            g_string_append_len(links, tab + 1, at - tab);
    }
    pack_binary(params, "text", text->str, text->len);
    pack_binary(params, "links", links->str, links->len);
}

static void pack_lines(Packer *params, const Piece *piece)
{
    if (!piece->lines) {
        pack_uint(params, "source_line", piece->first_line);
        return;
    }
    g_autofree uint32_t *lines = g_new(uint32_t, piece->line_count);
    for (size_t i = 0; i < piece->line_count; i++)
        lines[i] = GUINT32_TO_LE(piece->lines[i]);
    pack_binary(params, "source_lines", lines, piece->line_count * sizeof *lines);
}

/* A document is named after the piece in which it starts. */
static void advance_key(PieceChain *chain, const Cutter *cutter, const Piece *piece,
                        const PieceHash *hash)
{
    if (chain->document_key && !cutter_ends_document(cutter, piece))
        return;
    g_autofree char *place =
        g_strdup_printf("%s\n%" PRIu64 " %s", chain->source, piece->offset, hash->digits);
    g_free(chain->document_key);
    chain->document_key = g_strdup(piece_hash(&cutter->text, place, strlen(place)).digits);
}

void piece_chain_skip(PieceChain *chain, const Cutter *cutter, const Piece *piece)
{
    PieceHash hash = piece_hash(&cutter->text, piece->text, piece->size);
    advance_key(chain, cutter, piece, &hash);
}

Packer *piece_chain_request(PieceChain *chain, const Cutter *cutter, const Piece *piece)
{
    PieceHash hash = piece_hash(&cutter->text, piece->text, piece->size);
    Packer *params = packer_new();
    pack_bool(params, "tokenized", cutter->text.tokenized);
    pack_string(params, "document", cutter->text.document);
    pack_string(params, "first_document_key", chain->document_key);
    advance_key(chain, cutter, piece, &hash);
    pack_string(params, "last_document_key", chain->document_key);
    pack_string(params, "source", chain->source);
    pack_string(params, "source_name", chain->name);
    pack_uint(params, "source_offset", piece->offset);
    pack_uint(params, "source_length", piece->size);
    pack_string(params, "source_hash", hash.digits);
    pack_lines(params, piece);
    if (cutter->text.has_links)
        pack_text_and_links(params, piece);
    else
        pack_binary(params, "text", piece->text, piece->size);
    return params;
}
