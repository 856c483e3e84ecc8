/* The handlers that read the corpus's trees: `rules` and `sketch`. */
#include "daemon/learn/explore/rules.h"

#include <string.h>

#include "daemon/learn/counts/origins.h"
#include "daemon/learn/edits/class_names.h"
#include "daemon/learn/explore/sketch.h"
#include "daemon/methods/common.h"
#include "daemon/text/text.h"

enum {
    TOP_OF_ALL = 3, /* rules of each kind, when all classes are listed */
    TOP_OF_ONE = 8,
    CLASS_WORDS = 8,
    GLOSS_WORDS = 3,   /* that stand for the class at a link's other end */
    EXAMPLE_MARGIN = 3 /* words on each side of the linked ones */
};

typedef struct {
    uint32_t id;
    const Rule *rules; /* its FACT_TOKEN, and then the others */
    uint32_t rule_count;
    const char *words[CLASS_WORDS + 1]; /* the commonest; NULL ends them */
} ClassRules;

typedef struct {
    Call *call;
    const Buffer *token_classes, *trees;
    ClassRules *classes; /* by id */
} RuleBook;

static uint32_t parsed_tokens(const ClassRules *class)
{
    return class->rules ? class->rules->count : 0;
}

static ClassRules *sort_into_classes(Call *call, const GArray *rules)
{
    const Classes *classes = model_classes(call->task, call->model);
    const Ranking *ranking = model_recent_ranking(call->task, call->model);
    if (!task_ok(call->task))
        return NULL;
    ClassRules *sorted = g_new0(ClassRules, classes->class_count);
    for (uint32_t id = 0; id < classes->class_count; id++)
        sorted[id].id = id;
    for (guint i = 0; i < rules->len; i++) {
        const Rule *rule = &g_array_index(rules, Rule, i);
        if (sorted[FACT_CLASS(rule->fact)].rule_count++ == 0)
            sorted[FACT_CLASS(rule->fact)].rules = rule;
    }
    g_autofree uint8_t *shown = g_new0(uint8_t, classes->class_count);
    for (uint32_t rank = 0; rank < ranking->word_count; rank++) {
        uint32_t word = ranking->words[rank], id = commonest_class(classes, word);
        if (id != NO_ID && shown[id] < CLASS_WORDS)
            sorted[id].words[shown[id]++] =
                vocabulary_usual_spelling(call->model->counts->vocabulary, word);
    }
    return sorted;
}

/* These two take NO_ID and UNCLASSED. */
static const char *class_name(const Call *call, uint32_t id)
{
    const Classes *classes = call->model->grammar->classes;
    return classes && id < classes->class_count ? classes->names[id] : NULL;
}

static void append_gloss(GString *gloss, const RuleBook *book, uint32_t id, uint32_t most_words)
{
    const char *const *words = class_name(book->call, id) ? book->classes[id].words : NULL;
    if (!words || !words[0])
        g_string_append_c(gloss, '?');
    for (uint32_t i = 0; words && words[i] && i < most_words; i++)
        g_string_append(i > 0 ? g_string_append_c(gloss, ' ') : gloss, words[i]);
}

static const char *relation_name(const Call *call, uint32_t relation)
{
    const char *const *names = model_relation_names(call->model);
    return names && relation != NO_RELATION ? names[relation] : NULL;
}

/* The sentence that shows a rule. */
typedef struct {
    TokenPlace at;
    uint32_t classes[MAX_PARSE_WORDS];
    bool is_linked[MAX_PARSE_WORDS]; /* the words that the rule speaks of */
} Example;

static Example read_example(const RuleBook *book, const Rule *rule)
{
    Task *task = book->call->task;
    const Counts *counts = book->call->model->counts;
    Example example = {.at = corpus_locate(counts->corpus, rule->example)};
    uint32_t own = example.at.place, length = example.at.length;
    size_t offset = (rule->example - own) * sizeof(uint32_t);
    Attachment tree[MAX_PARSE_WORDS];
    buffer_read(task, book->trees, offset, length * sizeof *tree, tree);
    example.is_linked[own] = true;
    if (FACT_KIND(rule->fact) != FACT_FRAME) {
        example.is_linked[own + tree[own].reach] = true;
        return example;
    }
    buffer_read(task, book->token_classes, offset, length * sizeof(uint32_t), example.classes);
    for (uint32_t place = 0; place < length; place++)
        if (place + tree[place].reach == own &&
            !(spelling_marks(counts->vocabulary->forms[example.at.forms[place]].spelling) &
              MARK_PUNCTUATION))
            example.is_linked[place] = true;
    return example;
}

static void pack_example(Call *call, const Example *example)
{
    const Form *forms = call->model->counts->vocabulary->forms;
    uint32_t first = 0, end = example->at.length;
    while (!example->is_linked[first])
        first++;
    while (!example->is_linked[end - 1])
        end--;
    first -= MIN(first, EXAMPLE_MARGIN);
    end = MIN(end + EXAMPLE_MARGIN, example->at.length);

    g_autoptr(GString) text = g_string_new(NULL);
    pack_array(call->result, "words");
    for (uint32_t place = first; place < end; place++) {
        const char *spelling = forms[example->at.forms[place]].spelling;
        pack_string(call->result, NULL, spelling);
        g_string_append_printf(text, example->is_linked[place] ? " [%s]" : " %s", spelling);
    }
    pack_end(call->result);
    pack_array(call->result, "matches");
    for (uint32_t place = first; place < end; place++)
        if (example->is_linked[place])
            pack_uint(call->result, NULL, place - first + 1);
    pack_end(call->result);
    pack_string(call->result, "example", text->str + 1);
    call_pack_origin(call, example->at.sentence);
}

/* The dependents' classes in order, with _ for the word itself. */
static void pack_frame(const RuleBook *book, const Example *example)
{
    g_autoptr(GString) frame = g_string_new(NULL), gloss = g_string_new(NULL);
    for (uint32_t place = 0; place < example->at.length; place++) {
        if (!example->is_linked[place])
            continue;
        const char *name = class_name(book->call, example->classes[place]);
        bool is_own = place == example->at.place;
        g_string_append_printf(frame, " %s", is_own ? "_" : name ? name : "?");
        append_gloss(g_string_append_c(gloss, ' '), book, example->classes[place], 1);
    }
    pack_string(book->call->result, "frame", frame->str + 1);
    pack_string(book->call->result, "gloss",
                strcmp(frame->str, " _") == 0 ? "(takes nothing)" : gloss->str + 1);
}

static void pack_link(const RuleBook *book, uint64_t fact)
{
    Call *call = book->call;
    g_autoptr(GString) gloss = g_string_new(NULL);
    append_gloss(gloss, book, DETAIL_CLASS(fact), GLOSS_WORDS);
    pack_string(call->result, "other", class_name(call, DETAIL_CLASS(fact)));
    pack_string(call->result, "relation", relation_name(call, DETAIL_RELATION(fact)));
    pack_string(call->result, "gloss", gloss->str);
}

static void pack_rule(const RuleBook *book, const ClassRules *class, const Rule *rule)
{
    static const struct {
        const char *name, *side;
    } kinds[FACT_KINDS] = {
        [FACT_TAKES_LEFT] = {"takes", "left"},
        [FACT_TAKES_RIGHT] = {"takes", "right"},
        [FACT_HEAD_LEFT] = {"attaches", "left"},
        [FACT_HEAD_RIGHT] = {"attaches", "right"},
        [FACT_ROOT] = {"root", NULL},
        [FACT_FRAME] = {"frame", NULL},
    };
    Packer *result = book->call->result;
    uint32_t kind = FACT_KIND(rule->fact);
    Example example = read_example(book, rule);
    pack_map(result, NULL);
    pack_string(result, "class", class_name(book->call, class->id));
    pack_string(result, "kind", kinds[kind].name);
    pack_string(result, "side", kinds[kind].side);
    if (kind == FACT_FRAME)
        pack_frame(book, &example);
    else if (kind != FACT_ROOT)
        pack_link(book, rule->fact);
    pack_uint(result, "count", rule->count);
    pack_double(result, "share", (double)rule->count / parsed_tokens(class));
    pack_example(book->call, &example);
    pack_end(result);
}

static void pack_rules(const RuleBook *book, const ClassRules *class)
{
    const Value *params = book->call->params;
    uint64_t top = value_field(params, "top")     ? field_uint(params, "top")
                   : value_field(params, "class") ? TOP_OF_ONE
                                                  : TOP_OF_ALL;
    uint32_t shown[FACT_KINDS] = {0};
    for (uint32_t i = 1; i < class->rule_count; i++) {
        const Rule *rule = &class->rules[i];
        if ((double)rule->count / parsed_tokens(class) >= field_double(params, "min_share") &&
            shown[FACT_KIND(rule->fact)]++ < top)
            pack_rule(book, class, rule);
    }
}

static void pack_class(Call *call, const ClassRules *class)
{
    pack_map(call->result, NULL);
    pack_string(call->result, "class", class_name(call, class->id));
    pack_uint(call->result, "count", parsed_tokens(class));
    pack_array(call->result, "words");
    for (const char *const *word = class->words; *word; word++)
        pack_string(call->result, NULL, *word);
    pack_end(call->result);
    pack_end(call->result);
}

/* The class of that name, or else that of the word. */
static uint32_t class_asked_for(Call *call, const char *name)
{
    const Classes *classes = model_classes(call->task, call->model);
    g_autofree char *folded = text_fold(call->model->rules, name);
    uint32_t id = classes_find_typed(classes, name);
    if (id == NO_ID)
        id = commonest_class(classes, vocabulary_find(call->model->counts->vocabulary, folded));
    if (id == NO_ID)
        task_fail(call->task, ERROR_UNKNOWN_NAME,
                  "\"%s\" is neither a class nor a word that has one: `classes` lists them", name);
    return id;
}

static int commoner_first(const void *a, const void *b)
{
    uint32_t one = parsed_tokens(*(ClassRules *const *)a);
    uint32_t other = parsed_tokens(*(ClassRules *const *)b);
    return (one < other) - (one > other);
}

static void note_long_sentences(Call *call)
{
    uint32_t count = call->model->counts->corpus->long_sentence_count;
    g_autofree char *note = g_strdup_printf(
        "sentences of over %u words have no parse, and are left out: %u", MAX_PARSE_WORDS, count);
    call_note(call, count > 0 ? note : NULL);
}

static void handle_rules(Call *call)
{
    Task *task = call->task;
    const char *name = field_string(call->params, "class");
    uint32_t only = name ? class_asked_for(call, name) : NO_ID;
    const GArray *rules = model_rules(task, call->model);
    g_autofree ClassRules *classes = rules ? sort_into_classes(call, rules) : NULL;
    RuleBook book = {call, model_corpus_classes(task, call->model),
                     model_corpus_trees(task, call->model), classes};
    if (!classes || !task_ok(task))
        return;
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    for (uint32_t id = 0; id < call->model->grammar->classes->class_count; id++)
        if (!name || id == only)
            g_ptr_array_add(listed, &classes[id]);
    g_ptr_array_sort(listed, commoner_first);

    note_long_sentences(call);
    Page page = call_page(call, listed->len);
    pack_array(call->result, "classes");
    for (uint32_t i = 0; i < page.count; i++)
        pack_class(call, listed->pdata[page.first + i]);
    pack_end(call->result);
    pack_array(call->result, "rules");
    for (uint32_t i = 0; i < page.count && task_step(task, "examples", i, page.count); i++)
        pack_rules(&book, listed->pdata[page.first + i]);
    pack_end(call->result);
}

static void pack_collocate(Call *call, uint32_t group_number, const Collocate *row)
{
    Packer *result = call->result;
    uint32_t label = GROUP_LABEL(row->group);
    bool is_taught = model_relation_names(call->model) != NULL;
    pack_map(result, NULL);
    pack_uint(result, "group", group_number);
    pack_string(result, "role", GROUP_IS_HEAD(row->group) ? "head" : "dependent");
    pack_string(result, "side", GROUP_IS_RIGHT(row->group) ? "right" : "left");
    pack_string(result, "class", is_taught ? NULL : class_name(call, label));
    pack_string(result, "relation", relation_name(call, MIN(label, NO_RELATION)));
    pack_uint(result, "group_count", row->group_count);
    pack_string(result, "word",
                vocabulary_usual_spelling(call->model->counts->vocabulary, row->word));
    pack_uint(result, "count", row->count);
    pack_double(result, "logdice", row->log_dice);
    pack_end(result);
}

static void handle_sketch(Call *call)
{
    const Value *params = call->params;
    uint32_t word = call_word(call, field_string(params, "word"));
    if (word == NO_ID)
        return;
    g_autoptr(GArray) collocates = sketch_word(call->task, call->model, word,
                                               strcmp(field_string(params, "sort"), "count") == 0);
    const Vocabulary *vocabulary = call->model->counts->vocabulary;
    pack_string(call->result, "word", vocabulary_usual_spelling(vocabulary, word));
    pack_uint(call->result, "count", vocabulary->words[word].count);
    note_long_sentences(call);

    uint64_t skipped = field_uint(params, "offset"), last = skipped + field_uint(params, "limit");
    uint64_t least = field_uint(params, "min_count"), top = field_uint(params, "top");
    uint32_t groups = 0, shown = 0;
    const Collocate *previous = NULL;
    pack_array(call->result, "collocates");
    for (guint i = 0; i < collocates->len; i++) {
        const Collocate *row = &g_array_index(collocates, Collocate, i);
        if (row->count < least)
            continue;
        if (!previous || previous->group != row->group) {
            groups++;
            shown = 0;
        }
        previous = row;
        if (groups > skipped && groups <= last && shown++ < top)
            pack_collocate(call, groups, row);
    }
    pack_end(call->result);
    call_page(call, groups);
}

enum { READS_TREES = HANDLER_READS_TEXT | HANDLER_ON_SNAPSHOT | HANDLER_READS_PAIRS };

const Handler rules_handlers[] = {
    {"rules", handle_rules, LANE_HEAVY, READS_TREES},
    {"sketch", handle_sketch, LANE_HEAVY, READS_TREES},
    {0},
};
