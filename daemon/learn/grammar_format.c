/* A grammar's stored form: a msgpack map. Words stand in it by id, which the journal's order
 * fixes. Section shards hold a hash of the form of a linker alone, so a new part is left out of a
 * grammar that lacks it. */
#include <math.h>

#include "daemon/learn/grammar.h"

enum { GRAMMAR_FORMAT = 1, MAX_VALUES = 1 << 28 };

void round_pack(const Round *round, uint32_t number, Packer *packer)
{
    pack_uint(packer, "round", number);
    pack_uint(packer, "classes", round->class_count);
    pack_uint(packer, "words_moved", round->words_moved);
    pack_uint(packer, "class_sections", round->class_sections);
    pack_double(packer, "entropy", round->entropy);
    pack_double(packer, "seconds", round->seconds);
    pack_uint(packer, "words_with_senses", round->words_with_senses);
    pack_double(packer, "surprise", round->surprise > 0 ? round->surprise : NAN);
}

static void pack_classes(Packer *packer, const char *key, const Classes *classes)
{
    if (!classes)
        return;
    pack_map(packer, key);
    classes_pack(classes, packer);
    pack_end(packer);
}

static void pack_taught(Packer *packer, const Grammar *grammar)
{
    if (grammar->lesson) {
        pack_map(packer, "lesson");
        lesson_pack(grammar->lesson, packer);
        pack_end(packer);
    }
    if (grammar->annotator) {
        pack_map(packer, "annotator");
        annotator_pack(grammar->annotator, packer);
        pack_end(packer);
    }
}

static void pack_context(Packer *packer, const Grammar *grammar)
{
    const Senses *senses = grammar->linker.senses;
    const ContextModel *context = senses ? senses_model(senses) : grammar->context;
    if (context) {
        pack_map(packer, "context");
        context_model_pack(context, packer);
        pack_end(packer);
    }
    if (senses) {
        pack_map(packer, "senses");
        senses_pack(senses, packer);
        pack_end(packer);
    }
}

GBytes *grammar_encode(const Grammar *grammar)
{
    const Linker *linker = &grammar->linker;
    g_autoptr(Packer) packer = packer_new();
    pack_uint(packer, "format", GRAMMAR_FORMAT);
    pack_uint(packer, "tokens", grammar->token_count);
    pack_uint(packer, "sections", grammar->section_count);
    if (grammar->classes)
        pack_bool(packer, "given_classes", grammar->has_given_classes);
    pack_classes(packer, "classes", grammar->classes);
    pack_classes(packer, "proposal", grammar->proposal);
    pack_context(packer, grammar);
    pack_taught(packer, grammar);
    if (grammar->edits) {
        pack_map(packer, "edits");
        edits_pack(grammar->edits, packer);
        pack_end(packer);
    }
    if (grammar->settings)
        pack_binary(packer, "settings", g_bytes_get_data(grammar->settings, NULL),
                    g_bytes_get_size(grammar->settings));

    pack_array(packer, "rounds");
    for (guint i = 0; i < grammar->rounds->len; i++) {
        pack_map(packer, NULL);
        round_pack(&g_array_index(grammar->rounds, Round, i), i + 1, packer);
        pack_end(packer);
    }
    pack_end(packer);

    pack_map(packer, "linker");
    pack_string(packer, "parser", parser_name(linker->parser));
    pack_double(packer, "distance_weight", linker->distance_weight);
    if (linker->classes == grammar->classes)
        pack_bool(packer, "same_classes", true);
    else
        pack_classes(packer, "classes", linker->classes);
    if (linker->model) {
        pack_map(packer, "model");
        link_model_pack(linker->model, packer);
    }
    return packer_finish(packer);
}

static Classes *unpack_classes(Task *task, const Counts *counts, const Value *map, const char *key)
{
    const Value *classes = value_field(map, key);
    return classes && task_ok(task) ? classes_unpack(task, counts, classes) : NULL;
}

static void unpack_linker(Task *task, const Counts *counts, const Value *map, Grammar *grammar)
{
    Linker *linker = &grammar->linker;
    const char *parser = field_string(map, "parser");
    const Value *model = value_field(map, "model");
    linker->distance_weight = (float)field_double(map, "distance_weight");
    linker->classes = field_bool(map, "same_classes")
                          ? classes_ref(grammar->classes)
                          : unpack_classes(task, counts, map, "classes");
    if (!parser || !parser_named(parser, &linker->parser) || !isfinite(linker->distance_weight) ||
        (model && (!linker->classes || linker->classes->is_partial)))
        task_fail(task, ERROR_STORE, "the stored grammar does not say how to parse");
    if (model && task_ok(task))
        linker->model = link_model_unpack(task, linker->classes, model);
}

static void unpack_context(Task *task, const Value *map, Grammar *grammar)
{
    const Value *context = value_field(map, "context"), *senses = value_field(map, "senses");
    if (context)
        grammar->context = context_model_unpack(task, context);
    if (senses && task_ok(task))
        grammar->linker.senses =
            senses_unpack(task, grammar->context, grammar->linker.classes, senses);
}

static void unpack_rounds(const Value *rounds, Grammar *grammar)
{
    for (size_t i = 0; i < value_length(rounds); i++) {
        const Value *map = value_item(rounds, i);
        Round round = {.class_count = (uint32_t)field_uint(map, "classes"),
                       .words_moved = field_uint(map, "words_moved"),
                       .class_sections = field_uint(map, "class_sections"),
                       .entropy = field_double(map, "entropy"),
                       .seconds = field_double(map, "seconds"),
                       .words_with_senses = (uint32_t)field_uint(map, "words_with_senses"),
                       .surprise = field_double(map, "surprise")};
        g_array_append_val(grammar->rounds, round);
    }
}

static void unpack_taught(Task *task, const Value *map, Grammar *grammar)
{
    const Value *lesson = value_field(map, "lesson"), *annotator = value_field(map, "annotator");
    grammar->lesson = lesson ? lesson_unpack(task, lesson) : NULL;
    grammar->annotator = annotator ? annotator_unpack(task, annotator) : NULL;
}

static void unpack_edits(Task *task, const Value *edits, Grammar *grammar)
{
    if (!edits || !task_ok(task))
        return;
    if (!grammar->classes)
        task_fail(task, ERROR_STORE, "the stored grammar has edits, but no classes");
    grammar->edits = edits_unpack(task, edits);
}

Grammar *grammar_decode(Task *task, const Counts *counts, GBytes *encoded)
{
    Error error = {0};
    g_autoptr(Message) message = message_decode(encoded, MAX_VALUES, &error);
    if (!message) {
        task_fail(task, ERROR_STORE, "the stored grammar is damaged: %s", error.message);
        return NULL;
    }
    const Value *map = message_root(message);
    if (field_uint(map, "format") != GRAMMAR_FORMAT)
        task_fail(task, ERROR_VERSION, "the grammar has format %lu, and this lgd reads format %d",
                  field_uint(map, "format"), GRAMMAR_FORMAT);

    g_autoptr(Grammar) grammar = grammar_new();
    size_t size = 0;
    const void *settings = field_bytes(map, "settings", &size);
    grammar->settings = settings ? g_bytes_new(settings, size) : NULL;
    grammar->token_count = field_uint(map, "tokens");
    grammar->section_count = field_uint(map, "sections");
    grammar->classes = unpack_classes(task, counts, map, "classes");
    grammar->proposal = unpack_classes(task, counts, map, "proposal");
    unpack_taught(task, map, grammar);
    unpack_rounds(value_field(map, "rounds"), grammar);
    unpack_linker(task, counts, value_field(map, "linker"), grammar);
    unpack_context(task, map, grammar);
    unpack_edits(task, value_field(map, "edits"), grammar);
    /* Format 1 does not say, but only `substitute` left the linker with other classes. */
    const Value *given = value_field(map, "given_classes");
    grammar->has_given_classes =
        given ? value_bool(given) : grammar->classes && grammar->classes != grammar->linker.classes;
    return task_ok(task) ? g_steal_pointer(&grammar) : NULL;
}
