#include "daemon/learn/derived.h"

/* Room for the published grammar, a draft or a pinned one, and their linkers' classes. */
enum { MOST_OF_A_KIND = 4 };

struct Shelf {
    unsigned references;
};

typedef struct {
    const DerivedKind *kind;
    void *data;
    Shelf *shelf; /* NULL once it is off the shelf, and lives only for its holders */

    uint64_t lineage;
    Grammar *grammar;
    GPtrArray *section_shards;
    uint32_t origin;    /* the corpus's sentences when it was begun */
    uint32_t sentences; /* those that it covers */

    GSList *holders; /* Model */
    bool is_spoilt;  /* following failed half way, or was refused */
} Item;

/* The items of all shelves, the last used first, since all models share the device's memory. */
static GQueue shelved = G_QUEUE_INIT;

static uint32_t sentences_of(const Model *model)
{
    return model->counts->corpus->sentence_count;
}

static void free_if_unused(Item *item)
{
    if (item->shelf || item->holders)
        return;
    item->kind->free(item->data);
    grammar_unref(item->grammar);
    g_clear_pointer(&item->section_shards, g_ptr_array_unref);
    g_free(item);
}

static void unshelve(Item *item)
{
    g_queue_remove(&shelved, item);
    item->shelf = NULL;
    free_if_unused(item);
}

static void release(Model *model, Item *item)
{
    g_ptr_array_remove_fast(model->held, item);
    item->holders = g_slist_remove(item->holders, model);
    free_if_unused(item);
}

static void hold(Model *model, Item *item)
{
    item->holders = g_slist_prepend(item->holders, model);
    g_ptr_array_add(model->held, item);
    if (g_queue_remove(&shelved, item))
        g_queue_push_head(&shelved, item);
}

static bool is_of_grammar(const Item *item, const Model *model)
{
    return !item->kind->is_alike || item->kind->is_alike(item->grammar, model->grammar);
}

/* Whether the item is of the model's text, or can stand for it or be brought up to it. */
static bool is_of_text(const Item *item, const Model *model)
{
    const DerivedKind *kind = item->kind;
    if (item->is_spoilt || item->lineage != model->counts->lineage ||
        item->section_shards != model->section_shards ||
        MAX(item->origin, item->sentences) > sentences_of(model))
        return false;
    if (item->origin == sentences_of(model))
        return true;
    return kind->is_current ? kind->is_current(model, item->origin) : kind->follow != NULL;
}

static Item *find_held(const Model *model, const DerivedKind *kind)
{
    for (guint i = 0; i < model->held->len; i++)
        if (((Item *)model->held->pdata[i])->kind == kind)
            return model->held->pdata[i];
    return NULL;
}

static Item *find_shelved(const Model *model, const DerivedKind *kind)
{
    for (const GList *link = shelved.head; link; link = link->next) {
        Item *item = link->data;
        if (item->shelf == model->shelf && item->kind == kind && is_of_grammar(item, model) &&
            is_of_text(item, model))
            return item;
    }
    return NULL;
}

/* Makes room for a new item of the model's, by dropping those that it outdates and the stalest. */
static void clear_place(const Model *model, const DerivedKind *kind)
{
    unsigned kept = 0;
    for (const GList *link = shelved.head, *next = NULL; link; link = next) {
        Item *item = link->data;
        next = link->next;
        if (item->shelf != model->shelf || item->kind != kind)
            continue;
        bool is_outdated = is_of_grammar(item, model) && item->sentences <= sentences_of(model);
        if (is_outdated || ++kept >= MOST_OF_A_KIND)
            unshelve(item);
    }
}

static Item *shelve(Model *model, const DerivedKind *kind, void *data, uint32_t origin,
                    uint32_t sentences)
{
    if (!data)
        return NULL;
    clear_place(model, kind);
    Item *item = g_new(Item, 1);
    *item = (Item){.kind = kind,
                   .data = data,
                   .shelf = model->shelf,
                   .lineage = model->counts->lineage,
                   .grammar = kind->is_alike ? grammar_ref(model->grammar) : NULL,
                   .origin = origin,
                   .sentences = sentences};
    if (model->section_shards)
        item->section_shards = g_ptr_array_ref(model->section_shards);
    g_queue_push_head(&shelved, item);
    hold(model, item);
    return item;
}

static Item *obtain(Task *task, Model *model, const DerivedKind *kind)
{
    Item *item = find_shelved(model, kind);
    if (item) {
        hold(model, item);
        return item;
    }
    clear_place(model, kind);
    uint32_t sentences = sentences_of(model);
    void *empty = kind->start ? kind->start(task, model) : NULL;
    if (empty || !task_ok(task))
        return shelve(model, kind, empty, sentences, 0);
    return shelve(model, kind, kind->make(task, model), sentences, sentences);
}

/* Another holder has less text, and keeps the item as it is. */
static Item *part_ways(Task *task, Model *model, Item *item)
{
    const DerivedKind *kind = item->kind;
    Item *copy = shelve(model, kind, kind->copy(task, item->data), item->origin, item->sentences);
    release(model, item);
    return copy;
}

/* The item is between two states meanwhile, so no other request may run. */
static void follow(Task *task, Model *model, Item *item)
{
    Task alone = {.device = task->device, .account = task->account};
    uint32_t count = item->kind->follow(&alone, model, item->data, item->sentences);
    task->error = alone.error;
    item->is_spoilt = count == 0 || !task_ok(task);
    item->sentences += item->is_spoilt ? 0 : count;
    if (item->is_spoilt)
        unshelve(item);
}

static bool is_behind(const Item *item, const Model *model)
{
    return item->kind->follow && item->sentences < sentences_of(model);
}

static Model *shortest_holder(const Item *item)
{
    Model *shortest = item->holders->data;
    for (const GSList *holder = item->holders; holder; holder = holder->next)
        if (sentences_of(holder->data) < sentences_of(shortest))
            shortest = holder->data;
    return shortest;
}

/* Takes the model's item one move toward its text. Returns the item that it then holds, or NULL. */
static Item *advance(Task *task, Model *model, Item *item)
{
    if (item->is_spoilt) {
        release(model, item);
        return NULL;
    }
    Model *shortest = shortest_holder(item);
    if (item->sentences == sentences_of(shortest))
        return part_ways(task, model, item);
    follow(task, shortest, item);
    if (is_behind(item, model))
        task_step(task, item->kind->stage, item->sentences, sentences_of(model));
    return item;
}

const void *model_derive(Task *task, Model *model, const DerivedKind *kind)
{
    Item *item = find_held(model, kind);
    while (task_ok(task) && (!item || is_behind(item, model)))
        item = item ? advance(task, model, item) : obtain(task, model, kind);
    return task_ok(task) && item ? item->data : NULL;
}

bool model_grew_little(const Model *model, uint32_t origin)
{
    enum { PARTS = 100 };
    const Corpus *corpus = model->counts->corpus;
    return (uint64_t)(corpus->token_count - corpus_starts(corpus)[origin]) * PARTS <
           corpus->token_count;
}

const void *model_peek(const Model *model, const DerivedKind *kind)
{
    const Item *item = find_shelved(model, kind);
    return item && item->sentences >= item->origin ? item->data : NULL;
}

void derived_open(Model *model, const Model *origin)
{
    model->shelf = origin ? origin->shelf : g_new0(Shelf, 1);
    model->shelf->references++;
    model->held = g_ptr_array_new();
}

void derived_release(Model *model)
{
    while (model->held->len > 0)
        release(model, model->held->pdata[0]);
}

/* Keeps the items of the model's shelf that pass the test; none for NULL. */
static void keep_only(Model *model, bool (*is_kept)(const Item *item, const Model *model))
{
    derived_release(model);
    for (const GList *link = shelved.head, *next = NULL; link; link = next) {
        Item *item = link->data;
        next = link->next;
        if (item->shelf == model->shelf && !(is_kept && is_kept(item, model)))
            unshelve(item);
    }
}

void derived_sweep(Model *model)
{
    keep_only(model, is_of_text);
}

void derived_sweep_grammars(Model *model)
{
    keep_only(model, is_of_grammar);
}

void derived_close(Model *model)
{
    derived_release(model);
    if (--model->shelf->references == 0) {
        keep_only(model, NULL);
        g_free(model->shelf);
    }
    g_ptr_array_unref(model->held);
}

bool derived_reclaim(void)
{
    for (const GList *link = shelved.tail; link; link = link->prev) {
        Item *item = link->data;
        if (!item->holders) {
            unshelve(item);
            return true;
        }
    }
    return false;
}
