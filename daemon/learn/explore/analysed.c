#include "daemon/learn/explore/analysed.h"

#include "daemon/learn/derived.h"
#include "daemon/learn/teach/annotator.h"
#include "daemon/learn/teach/teach.h"

_Static_assert(sizeof(Attachment) == sizeof(uint32_t), "a column has 4 bytes a token");
_Static_assert(NO_RELATION == NO_LABEL, "an untaught relation is no label");

/* One value for each of the corpus's first tokens. */
typedef struct {
    Buffer *values;
} Column;

static void *column_start(Task *task, Model *model)
{
    Buffer *values = buffer_new(task, model->counts->corpus->token_count * sizeof(uint32_t));
    return values ? g_memdup2(&(Column){values}, sizeof(Column)) : NULL;
}

static void *column_copy(Task *task G_GNUC_UNUSED, const void *data)
{
    return g_memdup2(&(Column){buffer_ref(((const Column *)data)->values)}, sizeof(Column));
}

static void column_free(void *data)
{
    buffer_free(((Column *)data)->values);
    g_free(data);
}

/* The next stretch of sentences, for which the column then has room. */
static Passage *next_passage(Task *task, const Model *model, Column *column, uint32_t first)
{
    const Corpus *corpus = model->counts->corpus;
    buffer_own(task, &column->values);
    buffer_reserve(task, &column->values, corpus->token_count * sizeof(uint32_t));
    uint32_t count = chart_sentences_that_fit(task, corpus_starts(corpus) + first,
                                              corpus->sentence_count - first);
    return passage_from_corpus(task, model->counts, first, count);
}

/* Where a sentence starts in a column, in bytes. */
static size_t offset_of(const Model *model, uint32_t sentence)
{
    return corpus_starts(model->counts->corpus)[sentence] * sizeof(uint32_t);
}

static const Buffer *derive_column(Task *task, Model *model, const DerivedKind *kind)
{
    const Column *column = model_derive(task, model, kind);
    return column ? column->values : NULL;
}

static uint32_t follow_classes(Task *task, Model *model, void *data, uint32_t first)
{
    Column *column = data;
    g_autoptr(Passage) passage = next_passage(task, model, column, first);
    if (!passage)
        return 0;
    g_autoptr(Buffer) classes = model_tag(task, model, passage);
    buffer_copy(task, column->values, offset_of(model, first), classes, 0,
                passage->token_count * sizeof(uint32_t));
    return passage->sentence_count;
}

const Buffer *model_corpus_classes(Task *task, Model *model)
{
    static const DerivedKind kind = {.is_alike = grammar_tags_alike,
                                     .start = column_start,
                                     .follow = follow_classes,
                                     .copy = column_copy,
                                     .free = column_free,
                                     .stage = "tagging"};
    return model_needs_classes(task, model) ? derive_column(task, model, &kind) : NULL;
}

static Buffer *parsed_trees(Task *task, Model *model, const Passage *passage, Buffer *classes)
{
    g_autoptr(Parses) parses = model_parse_tagged(task, model, passage, classes, PARSER_PLANAR);
    if (!parses)
        return NULL;
    size_t size = passage->token_count * sizeof(uint32_t);
    g_autoptr(Buffer) degrees = buffer_zeroed(task, size);
    g_autoptr(Buffer) neighbours = buffer_zeroed(task, size);
    Buffer *attachments = buffer_new(task, size);
    const union {
        Attachment attachment;
        uint32_t bits;
    } unparsed = {{UNPARSED, NO_RELATION}};
    buffer_fill(task, attachments, 0, size, unparsed.bits);
    launch(task, "explore/trees.orient", passage->sentence_count, passage->starts,
           passage->sentence_count, parses->link_starts, parses->links, parses->roots, degrees,
           neighbours, attachments);
    return attachments;
}

static Attachment taught_attachment(uint16_t head, uint32_t place, Guess relation)
{
    if (head == NO_HEAD)
        return (Attachment){UNPARSED, NO_RELATION};
    return (Attachment){(short)(head == 0 ? 0 : head - 1 - (int)place), relation.best};
}

static Buffer *taught_trees(Task *task, Model *model, const Passage *passage, Buffer *classes)
{
    g_autoptr(Annotation) labels = model_annotate(task, model, passage, classes, ANNOTATE_TREES);
    if (!labels)
        return NULL;
    g_autofree Attachment *attachments = g_new(Attachment, passage->token_count);
    const uint32_t *starts = passage->host_starts;
    for (uint32_t sentence = 0; sentence < passage->sentence_count; sentence++)
        for (uint32_t token = starts[sentence]; token < starts[sentence + 1]; token++)
            attachments[token] = taught_attachment(labels->heads[token], token - starts[sentence],
                                                   labels->relations[token]);
    return buffer_from(task, attachments, passage->token_count * sizeof *attachments);
}

/* The model holds the corpus's classes already, if it has any: senses make tagging dear. */
static uint32_t follow_trees(Task *task, Model *model, void *data, uint32_t first)
{
    Column *column = data;
    g_autoptr(Passage) passage = next_passage(task, model, column, first);
    if (!passage)
        return 0;
    size_t offset = offset_of(model, first), size = passage->token_count * sizeof(uint32_t);
    g_autoptr(Buffer) classes = model->grammar->classes ? buffer_new(task, size) : NULL;
    if (classes)
        buffer_copy(task, classes, 0, model_corpus_classes(task, model), offset, size);
    g_autoptr(Buffer) trees =
        (model_relation_names(model) ? taught_trees : parsed_trees)(task, model, passage, classes);
    buffer_copy(task, column->values, offset, trees, 0, size);
    return passage->sentence_count;
}

/* Mutual information moves with every sentence, and its parses stand as the sections' do. */
static bool trees_stand(const Model *model, uint32_t origin)
{
    return model_relation_names(model) || model->grammar->linker.model ||
           model_grew_little(model, origin);
}

const Buffer *model_corpus_trees(Task *task, Model *model)
{
    static const DerivedKind kind = {.is_alike = grammar_analyses_alike,
                                     .start = column_start,
                                     .follow = follow_trees,
                                     .copy = column_copy,
                                     .free = column_free,
                                     .stage = "parsing",
                                     .is_current = trees_stand};
    if (model->grammar->classes)
        model_corpus_classes(task, model);
    return derive_column(task, model, &kind);
}

bool grammar_analyses_alike(const Grammar *one, const Grammar *other)
{
    return one->annotator == other->annotator && grammar_tags_and_parses_alike(one, other);
}

const char *const *model_relation_names(const Model *model)
{
    const Annotator *annotator = model->grammar->annotator;
    return annotator ? (const char *const *)annotator->relation_names : NULL;
}
