/* Trains a link model: valence models over several views of the tags vote on the links of a sample,
 * and the score table is fitted to their votes. A view is the same words under coarser tags. Each
 * view misjudges other tags, so their vote is steadier than any one of them. The table is all that
 * is kept: it gives the vote's answer in a few look-ups, for sentences of any length. */
#include "daemon/learn/links/internal.h"
#include "daemon/learn/links/valence.h"

/* The numbers of groups in the coarser views. */
static const uint32_t COARSE_GROUPS[] = {32, 20};

enum {
    TRAINING_SENTENCES = 30000,
    FIT_STEPS = 64,
    FIT_EPOCHS = 6, /* over a sample small enough for that */
    MAX_VIEWS = 2 + G_N_ELEMENTS(COARSE_GROUPS),
    /* Fewer groups than this say too little without the common words. */
    GROUPS_ENOUGH_ALONE = 24,
};

/* The classes cut into `count` groups. The common words follow those as tags of their own, or else
 * go back into their groups. */
static View view_of(const TagSet *tags, const Classes *classes, const uint32_t *common_words,
                    uint32_t count, bool keeps_words)
{
    View view = {.tag_count = count + (keeps_words ? tags->common_count : 0)};
    g_autofree uint32_t *groups = g_new(uint32_t, classes->class_count);
    classes_coarsen(classes, count, groups);
    for (uint32_t tag = 0; tag < count; tag++)
        view.homes[tag] = tag;
    for (uint32_t class_id = 0; class_id < classes->class_count; class_id++)
        view.tags[tags->groups[class_id]] = groups[class_id];
    for (uint32_t i = 0; i < tags->common_count; i++) {
        uint32_t home = groups[classes->word_classes[common_words[i]]];
        view.tags[tags->group_count + i] = keeps_words ? count + i : home;
        view.homes[count + i] = home;
    }
    return view;
}

/* Returns how many. In the first, each tag is itself. */
static uint32_t choose_views(const TagSet *tags, const Classes *classes,
                             const uint32_t *common_words, View *views)
{
    uint32_t count = 0;
    views[count++] = view_of(tags, classes, common_words, tags->group_count, true);
    if (tags->group_count >= GROUPS_ENOUGH_ALONE)
        views[count++] = view_of(tags, classes, common_words, tags->group_count, false);
    for (size_t i = 0; i < G_N_ELEMENTS(COARSE_GROUPS); i++)
        if (tags->group_count > COARSE_GROUPS[i])
            views[count++] = view_of(tags, classes, common_words, COARSE_GROUPS[i], true);
    return count;
}

static void describe_spans(Task *task, const TagSet *tags, const Counts *counts,
                           const Classes *classes, const Passage *sample,
                           const Buffer *token_classes, Spans *spans)
{
    g_autoptr(Buffer) tokens = tag_set_describe(task, tags, counts, classes, sample, token_classes);
    spans_describe(task, spans, tokens);
}

static void assign_roles(const Survey *survey, const View *whole, TagSet *tags)
{
    g_autoptr(Traits) traits = traits_read(survey, whole);
    for (uint32_t tag = 0; tag < whole->tag_count; tag++)
        if (traits->of[tag].function + traits->of[tag].modifier < 0.5)
            tags->roles[tag] = ROLE_CONTENT;
}

static void fit_table(Task *task, const Spans *spans, const Buffer *votes, uint32_t voter_count,
                      LinkModel *model, Progress *progress)
{
    uint32_t tag_count = tag_set_size(&model->tags), size = TABLE_SIZE(tag_count);
    uint32_t taken = MIN(spans->span_count * FIT_EPOCHS / FIT_STEPS + 1, MAX_STEP_SPANS);
    g_autoptr(Buffer) sums = buffer_zeroed(task, size * sizeof(uint64_t));
    g_autoptr(Buffer) evidence = buffer_zeroed(task, size * sizeof(float));

    for (uint32_t step = 0; step < FIT_STEPS && task_ok(task); step++) {
        launch(task, "links/fit.measure", taken * SENTENCE_LANES, spans->tokens, spans->starts,
               spans->cell_starts, step * taken, taken, spans->span_count, votes, voter_count,
               model->device_table, TABLE_SIDE(tag_count), sums);
        launch(task, "links/fit.step_weights", size, sums, evidence, model->device_table, size);
        progress_step(task, progress);
    }
}

static void learn_table(Task *task, const Spans *spans, const Survey *survey, const View *views,
                        uint32_t view_count, bool content_heads, LinkModel *model)
{
    Progress progress = {.total = view_count * valence_steps(spans) + FIT_STEPS};
    g_autoptr(Buffer) votes = buffer_zeroed(task, spans->cell_count * sizeof(uint32_t));
    for (uint32_t i = 0; i < view_count; i++) {
        g_autoptr(Traits) traits = traits_read(survey, &views[i]);
        valence_vote(task, spans, &views[i], traits, content_heads, votes, &progress);
    }
    fit_table(task, spans, votes, view_count, model, &progress);
}

Passage *link_model_sample(Task *task, const Counts *counts)
{
    return passage_sample(task, counts, TRAINING_SENTENCES);
}

LinkModel *link_model_train_on(Task *task, const Counts *counts, const Classes *classes,
                               const Passage *sample, const Buffer *token_classes,
                               bool content_heads)
{
    if (!task_ok(task))
        return NULL;
    g_autoptr(LinkModel) model = link_model_new();
    uint32_t common_words[MAX_TAG_WORDS];
    tag_set_choose(task, counts, classes, &model->tags, common_words);
    model->table = g_malloc0(link_model_table_bytes(model));
    model->device_table = buffer_from(task, model->table, link_model_table_bytes(model));
    g_autoptr(Spans) spans = spans_new(task, sample);
    if (!spans)
        return NULL;
    if (spans->word_count == 0) /* an empty table links each word to the next */
        return g_steal_pointer(&model);

    describe_spans(task, &model->tags, counts, classes, sample, token_classes, spans);
    g_autoptr(Survey) survey =
        survey_take(task, spans, tag_set_size(&model->tags), counts->vocabulary->word_count);
    if (!survey)
        return NULL;
    View views[MAX_VIEWS];
    uint32_t view_count = choose_views(&model->tags, classes, common_words, views);
    /* The tokens count content words, which only the survey can name. */
    assign_roles(survey, &views[0], &model->tags);
    describe_spans(task, &model->tags, counts, classes, sample, token_classes, spans);

    learn_table(task, spans, survey, views, view_count, content_heads, model);
    buffer_read(task, model->device_table, 0, link_model_table_bytes(model), model->table);
    return task_ok(task) ? g_steal_pointer(&model) : NULL;
}

LinkModel *link_model_train(Task *task, const Counts *counts, const Classes *classes,
                            bool content_heads)
{
    g_autoptr(Passage) sample = link_model_sample(task, counts);
    g_autoptr(Buffer) token_classes = sample ? classes_tag(task, counts, classes, sample) : NULL;
    return link_model_train_on(task, counts, classes, sample, token_classes, content_heads);
}
