/* A pool of threads decodes a few entries ahead of the one that is being applied. */
#include "daemon/engine/replay.h"

#include <inttypes.h>

#include "daemon/engine/entries.h"

/* It bounds the memory that decoded entries take. */
enum { READ_AHEAD = 16 };

typedef struct {
    uint64_t number;
    bool is_ready;
    const EntryType *type;
    void *decoded;
    Error error;
} Entry;

struct Replay {
    Store *store;
    uint64_t entry_count;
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
    uint32_t kind = 0;
    g_autoptr(GBytes) data = store_read_entry(replay->store, entry->number, &kind, &entry->error);
    entry->type = data ? entry_type(kind) : NULL;
    if (entry->type)
        entry->decoded =
            entry->type->decode ? entry->type->decode(data, &entry->error) : g_bytes_ref(data);
    else
        error_set(&entry->error, ERROR_VERSION,
                  "entry %" PRIu64 " is of kind %u, from a later release: upgrade lgd",
                  entry->number, kind);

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

static void read_ahead(Replay *replay, uint64_t number)
{
    Entry *entry = &replay->ring[number % READ_AHEAD];
    entry_clear(entry);
    entry->number = number;
    if (number <= replay->entry_count)
        g_thread_pool_push(replay->pool, entry, NULL);
}

Replay *replay_start(Store *store)
{
    Replay *replay = g_new0(Replay, 1);
    g_mutex_init(&replay->lock);
    g_cond_init(&replay->ready);
    replay->store = store;
    replay->entry_count = store_entry_count(store, &replay->error);
    replay->pool = g_thread_pool_new(decode, replay, (int)g_get_num_processors(), FALSE, NULL);
    for (uint64_t number = 1; number <= READ_AHEAD; number++)
        read_ahead(replay, number);
    return replay;
}

static void replay_free(Replay *replay)
{
    g_thread_pool_free(replay->pool, TRUE, TRUE);
    for (size_t i = 0; i < READ_AHEAD; i++)
        entry_clear(&replay->ring[i]);
    g_mutex_clear(&replay->lock);
    g_cond_clear(&replay->ready);
    g_free(replay);
}

static const Entry *await_entry(Replay *replay, uint64_t number)
{
    const Entry *entry = &replay->ring[number % READ_AHEAD];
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

Model *replay_finish(Task *task, Replay *replay)
{
    if (task_ok(task))
        task->error = replay->error;
    g_autoptr(Model) model = model_new(task, store_window(replay->store));
    for (uint64_t done = 0;
         done < replay->entry_count && task_step(task, "load", done, replay->entry_count); done++) {
        const Entry *entry = await_entry(replay, done + 1);
        if (entry->decoded)
            entry->type->apply(task, model, entry->decoded);
        else
            task->error = entry->error;
        read_ahead(replay, done + 1 + READ_AHEAD);
    }

    g_autofree char *current = store_current_grammar(replay->store, &task->error);
    g_autoptr(GBytes) stored =
        current && *current ? store_read_grammar(replay->store, current, &task->error) : NULL;
    replay_free(replay);
    Grammar *grammar = stored ? replay_grammar(task, model, current, stored) : NULL;
    if (grammar)
        model_publish(model, grammar);
    return task_finish(task) ? g_steal_pointer(&model) : NULL;
}
