/* A model's text by its sources: listing them, reading it back, and forgetting it. */
#include "daemon/store/sources.h"

#include <string.h>

#include "daemon/engine/forgetting.h"
#include "daemon/methods/common.h"

enum { TEXT_PAGE_BYTES = 1 << 20 };

typedef struct {
    uint64_t sentences, tokens, bytes;
} Size;

static void add_segment(Size *size, const Corpus *corpus, const Segment *segment)
{
    size->sentences += segment->sentence_count;
    size->tokens += segment_tokens(corpus, segment);
    size->bytes += segment->bytes;
}

/* Maps each source's name to its Size, and "" to that of the text without one. */
static GHashTable *sizes_by_name(const Corpus *corpus, uint64_t *own_tokens)
{
    GHashTable *sizes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < corpus->segments->len; i++) {
        const Segment *segment = &g_array_index(corpus->segments, Segment, i);
        if (segment->origin == TEXT_SAMPLE)
            continue;
        const char *name = segment->source ? segment->source->name : "";
        Size *size = g_hash_table_lookup(sizes, name);
        if (!size)
            g_hash_table_insert(sizes, (char *)name, size = g_new0(Size, 1));
        add_segment(size, corpus, segment);
        *own_tokens += segment->origin == TEXT_COUNTED ? segment_tokens(corpus, segment) : 0;
    }
    return sizes;
}

static void pack_time(Packer *result, const char *key, int64_t seconds)
{
    g_autoptr(GDateTime) time = seconds ? g_date_time_new_from_unix_utc(seconds) : NULL;
    g_autofree char *text = time ? g_date_time_format_iso8601(time) : NULL;
    pack_string(result, key, text);
}

static void pack_count(Packer *result, const char *key, uint64_t count, bool is_known)
{
    if (is_known)
        pack_uint(result, key, count);
    else
        pack_nil(result, key);
}

typedef struct {
    Call *call;
    GHashTable *sizes;
    uint64_t seen;
} Listing;

static void list_source(const SourceRecord *source, void *context)
{
    Listing *listing = context;
    const Value *params = listing->call->params;
    uint64_t row = listing->seen++, first = field_uint(params, "offset");
    if (row < first || row - first >= field_uint(params, "limit"))
        return;
    const Size *known = g_hash_table_lookup(listing->sizes, source->name);
    Size size = known ? *known : (Size){0};
    Packer *result = listing->call->result;
    pack_map(result, NULL);
    pack_string(result, "source", source->name);
    pack_count(result, "sentences", size.sentences, source->untraced_pieces == 0);
    pack_count(result, "tokens", size.tokens, source->untraced_pieces == 0);
    pack_uint(result, "bytes", size.bytes + source->untraced_bytes);
    pack_time(result, "first_added", source->first_added);
    pack_time(result, "last_added", source->last_added);
    pack_end(result);
}

static void handle_sources(Call *call)
{
    const Counts *counts = call->model->counts;
    uint64_t own_tokens = 0;
    g_autoptr(GHashTable) sizes = sizes_by_name(counts->corpus, &own_tokens);
    Listing listing = {.call = call, .sizes = sizes};
    pack_array(call->result, "sources");
    if (call->named->store)
        store_visit_sources(call->named->store, list_source, &listing, &call->task->error);
    pack_end(call->result);
    const Size *unnamed = g_hash_table_lookup(sizes, "");
    pack_uint(call->result, "unnamed_tokens", unnamed ? unnamed->tokens : 0);
    pack_uint(call->result, "merged_tokens", counts->token_count - own_tokens);
    call_page(call, listing.seen);
}

static void append_sentence(GString *text, const Counts *counts, uint32_t sentence)
{
    uint32_t length = 0;
    const uint32_t *forms = corpus_sentence_forms(counts->corpus, sentence, &length);
    for (uint32_t i = 0; i < length; i++) {
        g_string_append(text, counts->vocabulary->forms[forms[i]].spelling);
        g_string_append_c(text, i + 1 < length ? ' ' : '\n');
    }
}

static bool is_wanted(const Segment *segment, const char *name)
{
    return segment->origin != TEXT_SAMPLE &&
           (!name || (segment->source && strcmp(segment->source->name, name) == 0));
}

/* Packs the text from that sentence on, and returns where it has stopped. */
static uint32_t pack_text(Call *call, uint32_t sentence, const char *name)
{
    const Counts *counts = call->model->counts;
    g_autoptr(GString) text = g_string_new(NULL);
    uint32_t count = 0;
    while (sentence < counts->corpus->sentence_count && text->len < TEXT_PAGE_BYTES) {
        const Segment *segment = corpus_segment(counts->corpus, sentence);
        if (is_wanted(segment, name)) {
            append_sentence(text, counts, sentence++);
            count++;
        } else {
            sentence = segment->first_sentence + segment->sentence_count;
        }
    }
    pack_binary(call->result, "text", text->str, text->len);
    pack_uint(call->result, "sentences", count);
    return sentence;
}

static void handle_text(Call *call)
{
    Store *store = call->named->store;
    Error *error = &call->task->error;
    const char *given = field_string(call->params, "epoch");
    if ((given && !store_check_epoch(store, given, NULL, error)) || !call_needs_text(call))
        return;
    const Counts *counts = call->model->counts;
    uint32_t next =
        pack_text(call, field_uint(call->params, "offset"), field_string(call->params, "source"));
    g_autofree char *epoch = store_epoch(store, error);
    pack_string(call->result, "epoch", epoch);
    pack_count(call->result, "next", next, next < counts->corpus->sentence_count);
    if (counts->merged_parts->len > 0)
        call_note(call, "the text behind merged shards is not in the model, and is left out");
}

static const char **source_names(const Call *call)
{
    const Value *sources = value_field(call->params, "sources");
    const char **names = g_new0(const char *, value_length(sources) + 1);
    for (size_t i = 0; i < value_length(sources); i++)
        names[i] = value_string(value_item(sources, i));
    return names;
}

static void handle_forget(Call *call)
{
    g_autofree const char **names = source_names(call);
    call_forget(call, names, field_string(call->params, "stage"),
                field_uint(call->params, "pieces"));
}

const Handler sources_handlers[] = {
    {"sources", handle_sources, LANE_QUERY, 0},
    {"text", handle_text, LANE_QUERY, 0},
    {"forget", handle_forget, LANE_JOB, 0},
    {"replace", handle_forget, LANE_JOB, 0},
    {0},
};
