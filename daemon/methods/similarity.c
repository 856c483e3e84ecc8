/* Handlers that compare words by their connector vectors. */
#include "daemon/learn/similar/word_index.h"
#include "daemon/methods/common.h"
#include "daemon/methods/cooccur.h"

enum { DEFAULT_TOP = 10, NEIGHBOURS_A_PAGE = 1000000 };

/* How many words occur at least min_count times: they lead the ranking. */
static uint32_t common_enough(const Call *call, const Ranking *ranking)
{
    const Vocabulary *vocabulary = call->model->counts->vocabulary;
    uint64_t least = field_uint(call->params, "min_count");
    uint32_t low = 0, high = ranking ? vocabulary->word_count : 0;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (vocabulary->words[ranking->words[middle]].count >= least)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void handle_similar(Call *call)
{
    const Value *params = call->params;
    uint32_t word = call_word(call, field_string(params, "word")), total = 0;
    SimilarQuery query = {field_uint(params, "min_count"), field_double(params, "threshold"),
                          field_uint(params, "offset"), field_uint(params, "limit")};
    g_autoptr(GArray) neighbours =
        model_similar_words(call->task, call->model, word, query, &total);
    if (!neighbours)
        return;

    const Word *words = call->model->counts->vocabulary->words;
    pack_string(call->result, "word", words[word].spelling);
    call_page(call, total);
    pack_array(call->result, "similar");
    for (guint i = 0; i < neighbours->len; i++) {
        Neighbour neighbour = g_array_index(neighbours, Neighbour, i);
        pack_map(call->result, NULL);
        pack_string(call->result, "word", words[neighbour.id].spelling);
        pack_double(call->result, "cosine", (double)neighbour.cosine / COSINE_ONE);
        pack_uint(call->result, "count", words[neighbour.id].count);
        pack_end(call->result);
    }
    pack_end(call->result);
}

static void pack_neighbour_lists(Call *call, const NeighbourLists *lists, const Ranking *ranking,
                                 uint32_t first)
{
    const Word *words = call->model->counts->vocabulary->words;
    const Neighbour *neighbours = (const Neighbour *)lists->neighbours->data;
    pack_array(call->result, "words");
    for (guint row = 0; row + 1 < lists->starts->len; row++) {
        const uint32_t *starts = &g_array_index(lists->starts, uint32_t, row);
        pack_map(call->result, NULL);
        pack_string(call->result, "word", words[ranking->words[first + row]].spelling);
        pack_array(call->result, "similar");
        for (uint32_t i = starts[0]; i < starts[1]; i++)
            pack_string(call->result, NULL, words[ranking->words[neighbours[i].id]].spelling);
        pack_end(call->result);
        pack_array(call->result, "cosines");
        for (uint32_t i = starts[0]; i < starts[1]; i++)
            pack_double(call->result, NULL, (double)neighbours[i].cosine / COSINE_ONE);
        pack_end(call->result);
        pack_end(call->result);
    }
    pack_end(call->result);
}

/* The index is built for each page: that costs little beside the page, and holds no memory. */
static void handle_neighbours(Call *call)
{
    const Value *params = call->params;
    const ConnectorVectors *vectors = model_word_vectors(call->task, call->model);
    const Ranking *ranking = counts_ranking(call->task, call->model->counts);
    if (!task_ok(call->task))
        return;
    uint32_t size = common_enough(call, ranking), top = field_uint(params, "top");
    if (value_field(params, "size"))
        size = MIN(size, field_uint(params, "size"));
    double threshold = field_double(params, "threshold");
    if (top == 0)
        top = threshold > 0 ? UINT32_MAX : DEFAULT_TOP;
    uint32_t first = MIN(field_uint(params, "offset"), size);

    g_autoptr(CosineIndex) index =
        cosine_index_new(call->task, vectors, ranking->words, size, cosine_dense_share(call->task));
    g_autoptr(NeighbourLists) lists = neighbours_of_places(
        call->task, index, first, MIN(field_uint(params, "limit"), size - first), top, threshold,
        NEIGHBOURS_A_PAGE);
    if (!lists)
        return;
    pack_short_page(call, size, first, lists->starts->len - 1);
    pack_neighbour_lists(call, lists, ranking, first);
}

static void pack_class_of(Call *call, const char *key, uint32_t word)
{
    const Classes *classes =
        call->model->grammar->classes ? model_classes(call->task, call->model) : NULL;
    uint32_t class_id = commonest_class(classes, word);
    pack_string(call->result, key, classes && class_id != NO_ID ? classes->names[class_id] : NULL);
}

static void pack_shared_features(Call *call, uint32_t word, uint32_t other)
{
    g_auto(GStrv) own = classes_spelling_features(call->model->counts, word);
    g_auto(GStrv) others = classes_spelling_features(call->model->counts, other);
    pack_array(call->result, "features");
    for (char **feature = own; *feature; feature++)
        if (g_strv_contains((const char *const *)others, *feature))
            pack_string(call->result, NULL, *feature);
    pack_end(call->result);
}

static void handle_why(Call *call)
{
    const Value *params = call->params;
    uint32_t word = call_word(call, field_string(params, "word"));
    uint32_t other = call_word(call, field_string(params, "other")), total = 0, cosine = 0;
    const ConnectorVectors *vectors = model_word_vectors(call->task, call->model);
    const Ranking *ranking = counts_ranking(call->task, call->model->counts);
    g_autoptr(GArray) connectors =
        shared_connectors(call->task, vectors, ranking, word, other, field_uint(params, "offset"),
                          field_uint(params, "limit"), &total, &cosine);
    if (!connectors)
        return;

    pack_string(call->result, "word", model_symbol_name(call->model, word));
    pack_string(call->result, "other", model_symbol_name(call->model, other));
    pack_double(call->result, "cosine", (double)cosine / COSINE_ONE);
    pack_class_of(call, "class", word);
    pack_class_of(call, "other_class", other);
    pack_shared_features(call, word, other);
    call_page(call, total);
    pack_array(call->result, "connectors");
    for (guint i = 0; i < connectors->len; i++) {
        SharedConnector shared = g_array_index(connectors, SharedConnector, i);
        g_autofree char *name =
            g_strconcat(model_symbol_name(call->model, CONNECTOR_SYMBOL(shared.connector)),
                        CONNECTOR_IS_RIGHT(shared.connector) ? "+" : "-", NULL);
        pack_map(call->result, NULL);
        pack_string(call->result, "connector", name);
        pack_double(call->result, "share", shared.share);
        pack_end(call->result);
    }
    pack_end(call->result);
}

const Handler similarity_handlers[] = {
    {"similar", handle_similar, LANE_QUERY, HANDLER_READS_SECTIONS | HANDLER_ON_SNAPSHOT},
    {"neighbours", handle_neighbours, LANE_HEAVY, HANDLER_READS_SECTIONS | HANDLER_ON_SNAPSHOT},
    {"why", handle_why, LANE_QUERY, HANDLER_READS_SECTIONS | HANDLER_ON_SNAPSHOT},
    {"cooccur", handle_cooccur, LANE_QUERY, HANDLER_READS_DOCUMENTS},
    {"cooccur_partners", handle_cooccur_partners, LANE_QUERY, HANDLER_READS_DOCUMENTS},
    {"cooccur_matrix", handle_cooccur_matrix, LANE_HEAVY,
     HANDLER_READS_DOCUMENTS | HANDLER_ON_SNAPSHOT},
    {0},
};
