/* A pool of threads decodes a few entries ahead of the one that is being applied. */
#include "daemon/engine/replay.h"

#include <inttypes.h>

#include "daemon/engine/entries.h"

/* It bounds the memory that decoded entries take. */
enum { READ_AHEAD = 16 };

typedef struct {
    EntryEdit stored; /* its data is NULL if it is to be read */
    bool is_ready;
    const EntryType *type;
    void *decoded;
    Error error;
} Entry;

struct Replay {
    Store *store;
    const Forgetting *forgetting;
    GArray *entries; /* as Entry.stored */
    Error error;
    GThreadPool *pool;
    GMutex lock; /* over each is_ready */
    GCond ready;
    Entry ring[READ_AHEAD];
};

static void decode(void *item, void *context)
{
    Entry *entry = item;
    Replay *replay = context;
    uint64_t number = entry->stored.number;
    uint32_t kind = entry->stored.kind;
    g_autoptr(GBytes) data = entry->stored.data
                                 ? g_bytes_ref(entry->stored.data)
                                 : store_read_entry(replay->store, number, &kind, &entry->error);
    entry->type = data ? entry_type(kind) : NULL;
    if (entry->type)
        entry->decoded = entry->type->decode
                             ? entry->type->decode(replay->store, number, data, &entry->error)
                             : g_bytes_ref(data);
    else
        error_set(&entry->error, ERROR_VERSION,
                  "entry %" PRIu64 " is of kind %u, from a later release: upgrade lgd", number,
                  kind);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&replay->lock);
    entry->is_ready = true;
    g_cond_signal(&replay->ready);
}

static void entry_clear(Entry *entry)
{
    if (entry->decoded && entry->type->decode)
        entry->type->destroy(entry->decoded);
    else
        g_bytes_unref(entry->decoded);
    *entry = (Entry){0};
}

static void read_ahead(Replay *replay, guint index)
{
    Entry *entry = &replay->ring[index % READ_AHEAD];
    entry_clear(entry);
    if (index >= replay->entries->len)
        return;
    entry->stored = g_array_index(replay->entries, EntryEdit, index);
    g_thread_pool_push(replay->pool, entry, NULL);
}

/* Merges two lists that are sorted by number. */
static GArray *entries_after(const GArray *heads, const GArray *edits)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(EntryEdit));
    guint head_count = heads ? heads->len : 0, edit_count = heads && edits ? edits->len : 0;
    for (guint head = 0, edit = 0; head < head_count || edit < edit_count;) {
        uint64_t number =
            head < head_count ? g_array_index(heads, EntryHead, head).number : UINT64_MAX;
        const EntryEdit *next = edit < edit_count ? &g_array_index(edits, EntryEdit, edit) : NULL;
        if (!next || number < next->number) {
            g_array_append_vals(entries, &(EntryEdit){.number = number}, 1);
            head++;
            continue;
        }
        if (next->data)
            g_array_append_vals(entries, next, 1);
        head += number == next->number;
        edit++;
    }
    return entries;
}

Replay *replay_start_after(Store *store, const Commit *commit)
{
    Replay *replay = g_new0(Replay, 1);
    g_mutex_init(&replay->lock);
    g_cond_init(&replay->ready);
    replay->store = store;
    replay->forgetting = commit->forgetting;
    g_autoptr(GArray) heads = store_list_entries(store, &replay->error);
    replay->entries = entries_after(heads, commit->edits);
    replay->pool = g_thread_pool_new(decode, replay, (int)g_get_num_processors(), FALSE, NULL);
    for (guint index = 0; index < READ_AHEAD; index++)
        read_ahead(replay, index);
    return replay;
}

Replay *replay_start(Store *store)
{
    return replay_start_after(store, &(Commit){0});
}

static void replay_free(Replay *replay)
{
    g_thread_pool_free(replay->pool, TRUE, TRUE);
    for (size_t i = 0; i < READ_AHEAD; i++)
        entry_clear(&replay->ring[i]);
    g_array_unref(replay->entries);
    g_mutex_clear(&replay->lock);
    g_cond_clear(&replay->ready);
    g_free(replay);
}

static const Entry *await_entry(Replay *replay, guint index)
{
    const Entry *entry = &replay->ring[index % READ_AHEAD];
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&replay->lock);
    while (!entry->is_ready)
        g_cond_wait(&replay->ready, &replay->lock);
    return entry;
}

Grammar *replay_grammar(Task *task, const Model *model, const char *id, GBytes *stored)
{
    Grammar *grammar =
        g_bytes_get_size(stored) ? grammar_decode(task, model->counts, stored) : grammar_new();
    if (grammar)
        g_strlcpy(grammar->id, id, sizeof grammar->id);
    return grammar;
}

/* NULL for nothing learned. */
static GBytes *read_grammar(const Replay *replay, const char *id, Error *error)
{
    const Forgetting *forgetting = replay->forgetting;
    g_autoptr(GBytes) stored = id && *id ? store_read_grammar(replay->store, id, error) : NULL;
    return stored && forgetting ? forgetting->revise_grammar(stored, forgetting->context)
                                : g_steal_pointer(&stored);
}

/* A store without rules was made by release 1.0.0. */
static void load_rules(Task *task, const Replay *replay, Model *model)
{
    g_autoptr(GBytes) stored = store_read_setting(replay->store, TEXT_RULES_SETTING, &task->error);
    g_autoptr(HeldTextRules) rules = stored ? text_rules_unpack(stored, &task->error) : NULL;
    if (task_ok(task))
        model_set_rules(model, rules ? rules : text_rules_plain(FIRST_RULES));
}

Model *replay_finish(Task *task, Replay *replay)
{
    if (task_ok(task))
        task->error = replay->error;
    g_autoptr(Model) model = model_new(task, store_window(replay->store));
    load_rules(task, replay, model);
    guint count = replay->entries->len;
    for (guint done = 0; done < count && task_step(task, "load", done, count); done++) {
        const Entry *entry = await_entry(replay, done);
        if (entry->decoded)
            entry->type->apply(task, model, entry->decoded);
        else
            task->error = entry->error;
        read_ahead(replay, done + READ_AHEAD);
    }

    g_autofree char *current = store_current_grammar(replay->store, &task->error);
    g_autoptr(GBytes) stored = read_grammar(replay, current, &task->error);
    replay_free(replay);
    Grammar *grammar = stored ? replay_grammar(task, model, current, stored) : NULL;
    if (grammar)
        model_publish(model, grammar);
    return task_finish(task) ? g_steal_pointer(&model) : NULL;
}
