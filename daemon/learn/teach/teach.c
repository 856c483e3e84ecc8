#include "daemon/learn/teach/teach.h"

#include <string.h>

#include "daemon/learn/teach/annotator.h"
#include "daemon/learn/teach/trees.h"

/* The raw text that teaching reads is bounded, so that its time does not grow with the corpus. */
enum { RAW_SENTENCES = 30000, RAW_TOKENS = 600000 };
static const uint32_t CUT_SIZES[CUT_COUNT] = {FINE_GROUPS, 22, 8};

static ClassCuts cut_classes(const Classes *classes)
{
    ClassCuts cuts = {.class_count = classes ? classes->class_count : 0};
    cuts.groups = g_malloc_n(cuts.class_count + 1, sizeof *cuts.groups);
    g_autofree uint32_t *groups = g_new(uint32_t, cuts.class_count);
    for (unsigned cut = 0; cut < CUT_COUNT && cuts.class_count > 0; cut++) {
        classes_coarsen(classes, MIN(CUT_SIZES[cut], cuts.class_count), groups);
        for (uint32_t class_id = 0; class_id < cuts.class_count; class_id++)
            cuts.groups[class_id][cut] = groups[class_id];
    }
    return cuts;
}

static Passage *raw_sample(Task *task, const Counts *counts)
{
    Passage *sample = passage_sample(task, counts, RAW_SENTENCES);
    if (!sample || sample->token_count <= RAW_TOKENS)
        return sample;
    uint32_t fewer = (uint64_t)sample->sentence_count * RAW_TOKENS / sample->token_count;
    passage_free(sample);
    return passage_sample(task, counts, fewer);
}

static Reading *read_passage(Task *task, Model *model, const Passage *passage,
                             const ClassCuts *cuts)
{
    g_autoptr(Buffer) classes = model_tag_if_classed(task, model, passage);
    return reading_new(task, model->counts->vocabulary, passage, classes, cuts);
}

static void train_parts(Task *task, Annotator *annotator, const Lesson *lesson, Reading *reading,
                        Reading *sample)
{
    /* Heads can be taught without any tag. Every word is then X. */
    g_autofree uint8_t *tags = g_memdup2(lesson->tags, lesson->token_count);
    if (lesson->tagged == 0)
        memset(tags, UPOS_X, lesson->token_count);
    g_auto(Tagging) unseen = {0};
    annotator->tags = tags_train(task, reading, tags, sample, lesson->attached ? &unseen : NULL);
    if (!lesson->attached || !task_ok(task))
        return;
    g_autoptr(Buffer) gold_tags = buffer_from(task, tags, lesson->token_count);
    const Course course = {lesson, reading, gold_tags, unseen};
    annotator->heads = heads_train(task, &course);
    annotator->relations = relations_train(task, &course);
    annotator->relation_names = g_strdupv(lesson->relation_names);
}

static Annotator *train(Task *task, Model *model, const Lesson *lesson)
{
    g_autoptr(Annotator) annotator = annotator_new();
    annotator->cuts = cut_classes(model->grammar->classes);
    g_autoptr(Passage) raw = raw_sample(task, model->counts);
    g_autoptr(Passage) taught =
        passage_from_batch(task, model->counts, lesson->batch, 0, lesson->sentence_count);
    g_autoptr(Reading) sample = read_passage(task, model, raw, &annotator->cuts);
    g_autoptr(Reading) reading = read_passage(task, model, taught, &annotator->cuts);
    if (sample && reading)
        train_parts(task, annotator, lesson, reading, sample);
    return task_ok(task) ? g_steal_pointer(&annotator) : NULL;
}

void grammar_teach(Task *task, const Model *model, Grammar *draft)
{
    g_clear_pointer(&draft->annotator, annotator_unref);
    if (!draft->lesson || !task_ok(task))
        return;
    g_autoptr(Grammar) untaught = grammar_copy(draft);
    g_autoptr(Model) snapshot = model_snapshot(model, untaught, false);
    draft->annotator = train(task, snapshot, draft->lesson);
}

static void add_tag_doubts(Task *task, Annotation *annotation, const Tagging *tagging, size_t count)
{
    g_autofree int16_t *shares =
        buffer_download(task, tagging->shares, count * sizeof(int16_t[UPOS_COUNT]));
    annotation->doubts = g_new(uint16_t, count);
    for (size_t token = 0; token < count; token++)
        annotation->doubts[token] =
            WHOLE_SHARE - shares[token * UPOS_COUNT + annotation->tags[token].best];
}

static void add_trees(Task *task, Annotation *annotation, const Annotator *annotator,
                      const Reading *reading, const Buffer *tags)
{
    size_t count = reading->token_count;
    g_autoptr(Buffer) nodes = nodes_describe(task, reading, tags);
    g_autoptr(Buffer) heads = buffer_new(task, count * sizeof(uint16_t));
    g_autoptr(Buffer) shares = buffer_new(task, count * sizeof(int16_t));
    heads_apply(task, &annotator->heads, reading, nodes, heads, shares);
    annotation->relation_names = (const char *const *)annotator->relation_names;
    g_autoptr(Buffer) relations = relations_apply(
        task, &annotator->relations, annotation->relation_names, reading, nodes, heads);
    annotation->heads = buffer_download(task, heads, count * sizeof(uint16_t));
    annotation->relations = buffer_download(task, relations, count * sizeof(Guess));
    if (!annotation->doubts)
        return;
    g_autofree int16_t *sureness = buffer_download(task, shares, count * sizeof(int16_t));
    for (size_t token = 0; token < count; token++)
        annotation->doubts[token] += MAX(WHOLE_SHARE - sureness[token], 0);
}

Annotation *model_annotate(Task *task, const Model *model, const Passage *passage,
                           const Buffer *classes, unsigned wanted)
{
    const Annotator *annotator = model->grammar->annotator;
    g_autoptr(Reading) reading =
        reading_new(task, model->counts->vocabulary, passage, classes, &annotator->cuts);
    if (!reading)
        return NULL;
    reading_look_up(task, reading, &annotator->tags.dictionary);
    g_auto(Tagging) tagging = tags_apply(task, &annotator->tags, reading, wanted & ANNOTATE_DOUBTS);
    g_autoptr(Annotation) annotation = g_new0(Annotation, 1);
    annotation->tags = buffer_download(task, tagging.guesses, reading->token_count * sizeof(Guess));
    if (wanted & ANNOTATE_DOUBTS)
        add_tag_doubts(task, annotation, &tagging, reading->token_count);
    if (wanted & ANNOTATE_TREES && annotator_has_trees(annotator))
        add_trees(task, annotation, annotator, reading, tagging.guesses);
    return task_ok(task) ? g_steal_pointer(&annotation) : NULL;
}

void annotation_free(Annotation *annotation)
{
    if (!annotation)
        return;
    g_free(annotation->tags);
    g_free(annotation->heads);
    g_free(annotation->relations);
    g_free(annotation->doubts);
    g_free(annotation);
}
