/* The methods `teach`, `unteach` and `suggest`. Only `teach` is ever given gold labels. */
#include "daemon/methods/teach.h"

#include "daemon/learn/teach/guidelines.h"
#include "daemon/learn/teach/lesson.h"
#include "daemon/learn/teach/suggest.h"
#include "daemon/methods/common.h"

enum { USUAL_SUGGESTIONS = 20, FOREIGN_RELATIONS_SHOWN = 5 };

void call_teach_again(Call *call, Grammar *draft)
{
    if (draft->annotator && !draft->lesson)
        call_note(call,
                  "the taught tags and relations are gone: they were for the old classes, and "
                  "this model lacks the sentences to teach them again");
    grammar_teach(call->task, call->model, draft);
}

static void pack_tags(const Annotation *annotation, uint32_t length, Packer *packer)
{
    pack_array(packer, "upos");
    for (uint32_t token = 0; token < length; token++)
        pack_string(packer, NULL, annotation ? upos_name(annotation->tags[token].best) : NULL);
    pack_end(packer);
}

static void pack_tree(const Annotation *annotation, uint32_t length, Packer *packer)
{
    if (annotation->heads[0] == NO_HEAD) {
        pack_nil(packer, "heads");
        return;
    }
    pack_array(packer, "heads");
    for (uint32_t token = 0; token < length; token++)
        pack_uint(packer, NULL, annotation->heads[token]);
    pack_end(packer);
    pack_array(packer, "relations");
    for (uint32_t token = 0; token < length; token++)
        pack_string(packer, NULL,
                    annotation->heads[token] == 0
                        ? "root"
                        : annotation->relation_names[annotation->relations[token].best]);
    pack_end(packer);
}

static void note_sentences(Call *call, const char *what, uint32_t count)
{
    g_autofree char *note = g_strdup_printf("sentences %s: %u", what, count);
    call_note(call, count > 0 ? note : NULL);
}

static void note_foreign_relations(Call *call, const Lesson *lesson)
{
    g_autoptr(GString) note = g_string_new(
        "these relations are not UD's, so that its validator will refuse parses with them:");
    unsigned count = 0;
    for (char **name = lesson->relation_names; *name; name++)
        if (!relation_is_universal(*name) && ++count <= FOREIGN_RELATIONS_SHOWN)
            g_string_append_printf(note, " %s", *name);
    g_string_append(note, count > FOREIGN_RELATIONS_SHOWN ? " ..." : "");
    call_note(call, count > 0 ? note->str : NULL);
}

static void report_lesson(Call *call, const Lesson *lesson, const LessonNotes *notes)
{
    pack_uint(call->result, "sentences", lesson->sentence_count);
    pack_uint(call->result, "tokens", lesson->token_count);
    pack_uint(call->result, "tagged", lesson->tagged);
    pack_uint(call->result, "attached", lesson->attached);
    pack_uint(call->result, "related", lesson->related);
    pack_uint(call->result, "added", call->batch->sentence_count - notes->bare);
    pack_uint(call->result, "replaced", notes->replaced);
    note_sentences(call, "with no tag or head to learn from, which were left out", notes->bare);
    note_sentences(call, "too long to parse, whose heads were left out", notes->too_long);
    note_sentences(call, "with several roots, none of which was taken as one", notes->many_roots);
    note_foreign_relations(call, lesson);
    if (!call->model->grammar->classes)
        call_note(call, "this model has no classes yet: `learn` will make much more of the lesson");
    if (lesson->attached == 0)
        call_note(call,
                  "the lesson has no heads, so `parse` keeps the links that lgd found itself");
    if (lesson->tagged == 0)
        call_note(call, "the lesson has no UPOS, so every word is tagged X, and parsed worse");
}

static void handle_teach(Call *call)
{
    if (!call_needs_text(call))
        return;
    g_autoptr(Grammar) draft = grammar_copy(call->model->grammar);
    g_autoptr(Lesson) earlier = draft->lesson;
    bool replaces = field_bool(call->params, "replace");
    LessonNotes notes = {.replaced = replaces && earlier ? earlier->sentence_count : 0};
    draft->lesson =
        lesson_read(call->task, replaces ? NULL : earlier, call->batch, call->params, &notes);
    if (!draft->lesson)
        return;
    if (draft->annotator && !earlier && !replaces)
        call_note(call, "what was taught before is replaced: this model lacks those sentences");
    report_lesson(call, draft->lesson, &notes);
    grammar_teach(call->task, call->model, draft);
    call_commit_grammar(call, g_steal_pointer(&draft), GRAMMAR_PUSH | GRAMMAR_FINAL);
}

static void handle_unteach(Call *call)
{
    if (!call->model->grammar->annotator) {
        task_fail(call->task, ERROR_NOT_READY, "this model has not been taught");
        return;
    }
    Grammar *draft = grammar_copy(call->model->grammar);
    pack_uint(call->result, "sentences", draft->lesson ? draft->lesson->sentence_count : 0);
    g_clear_pointer(&draft->lesson, lesson_unref);
    g_clear_pointer(&draft->annotator, annotator_unref);
    call_commit_grammar(call, draft, GRAMMAR_PUSH | GRAMMAR_FINAL);
}

static void pack_suggestion(Call *call, uint32_t sentence)
{
    Model *model = call->model;
    g_autoptr(Passage) passage = passage_from_corpus(call->task, model->counts, sentence, 1);
    g_autoptr(Buffer) classes = model_tag_if_classed(call->task, model, passage);
    g_autoptr(Annotation) annotation =
        model->grammar->annotator
            ? model_annotate(call->task, model, passage, classes, ANNOTATE_TREES)
            : NULL;
    uint32_t length = 0;
    const uint32_t *forms = corpus_sentence_forms(model->counts->corpus, sentence, &length);
    pack_map(call->result, NULL);
    pack_array(call->result, "words");
    for (uint32_t place = 0; place < length; place++)
        pack_string(call->result, NULL, model->counts->vocabulary->forms[forms[place]].spelling);
    pack_end(call->result);
    pack_tags(annotation, length, call->result);
    if (annotation && annotation->heads)
        pack_tree(annotation, length, call->result);
    pack_end(call->result);
}

static void handle_suggest(Call *call)
{
    uint32_t sentences = field_uint(call->params, "sentences");
    uint32_t words = field_uint(call->params, "words");
    if (!call_needs_text(call) || !model_needs_classes(call->task, call->model))
        return;
    sentences = sentences ? sentences : words ? UINT32_MAX : USUAL_SUGGESTIONS;
    g_autoptr(GArray) chosen =
        suggest_sentences(call->task, call->model, sentences, words ? words : UINT32_MAX);
    pack_array(call->result, "sentences");
    for (guint i = 0; chosen && i < chosen->len && task_step(call->task, "parsing", i, chosen->len);
         i++)
        pack_suggestion(call, g_array_index(chosen, uint32_t, i));
    pack_end(call->result);
}

const Handler teach_handlers[] = {
    {"teach", handle_teach, LANE_JOB, HANDLER_ON_SNAPSHOT},
    {"unteach", handle_unteach, LANE_JOB, 0},
    {"suggest", handle_suggest, LANE_HEAVY, HANDLER_ON_SNAPSHOT | HANDLER_READS_TEXT},
    {0},
};
