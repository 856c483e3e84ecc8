/* Links are undirected, and those to punctuation are left out. Sums run over the whole treebank,
 * so a sentence that was not parsed costs all its links. client/README.md defines each score. */
#include "client/commands/scores.h"

#include <math.h>
#include <string.h>

/* One of the three scores of UD's shared tasks, over the words that have the gold label. */
typedef struct {
    uint64_t total, right;
    bool is_predicted;
} Accuracy;

struct Scores {
    uint64_t sentences, tokens, unparsed, crossing;
    uint64_t gold_links, found_links, adjacent_links;
    uint64_t tagged_tokens;
    Accuracy upos, uas, las;
    GHashTable *classes; /* a class -> its tally of tags */
    GHashTable *tags;    /* a tally: a name -> a count */
};

static bool is_given(const char *label)
{
    return strcmp(label, TREEBANK_BLANK) != 0;
}

static GHashTable *tally_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void tally_add(GHashTable *tally, const char *name)
{
    uint64_t *count = g_hash_table_lookup(tally, name);
    if (!count)
        g_hash_table_insert(tally, g_strdup(name), count = g_new0(uint64_t, 1));
    ++*count;
}

Scores *scores_new(void)
{
    Scores *scores = g_new0(Scores, 1);
    scores->classes =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    scores->tags = tally_new();
    return scores;
}

void scores_free(Scores *scores)
{
    g_hash_table_unref(scores->classes);
    g_hash_table_unref(scores->tags);
    g_free(scores);
}

/* Without a tag, as in ULL, the spelling tells. */
static bool is_punctuation(const TreebankSentence *gold, uint32_t place)
{
    if (place < gold->labels->len && is_given(treebank_labels(gold, place)->tag))
        return g_ascii_strcasecmp(treebank_labels(gold, place)->tag, "PUNCT") == 0;
    for (const char *at = gold->words->pdata[place]; *at; at = g_utf8_next_char(at))
        if (!g_unichar_ispunct(g_utf8_get_char(at)))
            return false;
    return true;
}

static bool has_link(const GArray *links, guint count, TreebankLink wanted)
{
    for (guint i = 0; i < count; i++) {
        TreebankLink link = g_array_index(links, TreebankLink, i);
        if (link.left == wanted.left && link.right == wanted.right)
            return true;
    }
    return false;
}

static bool has_crossing(const GArray *links)
{
    for (guint i = 0; i < links->len; i++)
        for (guint j = 0; j < links->len; j++) {
            TreebankLink a = g_array_index(links, TreebankLink, i);
            TreebankLink b = g_array_index(links, TreebankLink, j);
            if (a.left < b.left && b.left < a.right && a.right < b.right)
                return true;
        }
    return false;
}

static void add_links(Scores *scores, const TreebankSentence *gold, const GArray *links)
{
    for (guint i = 0; i < gold->links->len; i++) {
        TreebankLink link = g_array_index(gold->links, TreebankLink, i);
        if (is_punctuation(gold, link.left) || is_punctuation(gold, link.right) ||
            has_link(gold->links, i, link))
            continue;
        uint32_t next_word = link.left + 1;
        while (is_punctuation(gold, next_word))
            next_word++;
        scores->gold_links++;
        scores->found_links += has_link(links, links->len, link);
        scores->adjacent_links += next_word == link.right;
    }
    scores->crossing += has_crossing(links);
    scores->unparsed += links->len == 0 && gold->words->len > 1;
}

static void add_class(Scores *scores, const char *name, const char *tag)
{
    GHashTable *tally = g_hash_table_lookup(scores->classes, name);
    if (!tally)
        g_hash_table_insert(scores->classes, g_strdup(name), tally = tally_new());
    tally_add(tally, tag);
    tally_add(scores->tags, tag);
    scores->tagged_tokens++;
}

static void accuracy_add(Accuracy *accuracy, bool has_gold, bool is_predicted, bool is_right)
{
    accuracy->total += has_gold;
    accuracy->right += has_gold && is_right;
    accuracy->is_predicted |= is_predicted;
}

/* A subtype, after the colon, does not count. */
static bool is_same_relation(const char *one, const char *other)
{
    size_t length = strcspn(one, ":");
    return strcspn(other, ":") == length && g_ascii_strncasecmp(one, other, length) == 0;
}

static void add_labels(Scores *scores, const TreebankLabels *gold, const TreebankLabels *predicted)
{
    bool has_head = gold->head != TREEBANK_NO_HEAD, is_attached = gold->head == predicted->head;
    add_class(scores, predicted->class_name, gold->tag);
    accuracy_add(&scores->upos, is_given(gold->tag), is_given(predicted->tag),
                 g_ascii_strcasecmp(gold->tag, predicted->tag) == 0);
    accuracy_add(&scores->uas, has_head, predicted->head != TREEBANK_NO_HEAD, is_attached);
    accuracy_add(&scores->las, has_head && is_given(gold->relation), is_given(predicted->relation),
                 is_attached && is_same_relation(gold->relation, predicted->relation));
}

void scores_add(Scores *scores, const TreebankSentence *gold, const TreebankSentence *predicted)
{
    scores->sentences++;
    scores->tokens += gold->words->len;
    add_links(scores, gold, predicted->links);
    for (guint place = 0; place < MIN(gold->labels->len, predicted->labels->len); place++)
        add_labels(scores, treebank_labels(gold, place), treebank_labels(predicted, place));
}

typedef struct {
    double total, largest, entropy;
} Summary;

static double entropy_term(double count, double tokens)
{
    return -count / tokens * log(count / tokens);
}

static Summary summarise(GHashTable *tally, double tokens)
{
    Summary summary = {0};
    GHashTableIter entries;
    void *value = NULL;

    g_hash_table_iter_init(&entries, tally);
    while (g_hash_table_iter_next(&entries, NULL, &value)) {
        double count = (double)*(uint64_t *)value;
        summary.total += count;
        summary.largest = MAX(summary.largest, count);
        summary.entropy += entropy_term(count, tokens);
    }
    return summary;
}

/* To one decimal, rounded as printing rounds. */
static void pack_percentage(Packer *packer, const char *key, double part, double whole)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(text, sizeof text, "%.1f", 100 * part / whole);
    pack_double(packer, key, g_ascii_strtod(text, NULL));
}

static void pack_class_scores(const Scores *scores, Packer *packer)
{
    double tokens = (double)scores->tagged_tokens, right = 0, joint = 0;
    double apart = summarise(scores->tags, tokens).entropy;
    GHashTableIter entries;
    void *tally = NULL;

    g_hash_table_iter_init(&entries, scores->classes);
    while (g_hash_table_iter_next(&entries, NULL, &tally)) {
        Summary class = summarise(tally, tokens);
        right += class.largest;
        joint += class.entropy;
        apart += entropy_term(class.total, tokens);
    }
    pack_uint(packer, "classes", g_hash_table_size(scores->classes));
    pack_percentage(packer, "many_to_one", right, tokens);
    pack_percentage(packer, "v_measure", apart > 0 ? 2 * MAX(apart - joint, 0) : 1,
                    apart > 0 ? apart : 1);
}

static void pack_accuracy(Packer *packer, const char *key, Accuracy accuracy)
{
    if (accuracy.total > 0 && accuracy.is_predicted)
        pack_percentage(packer, key, (double)accuracy.right, (double)accuracy.total);
}

static bool has_labels(GHashTable *table)
{
    return g_hash_table_size(table) > (guint)g_hash_table_contains(table, TREEBANK_BLANK);
}

void scores_pack(const Scores *scores, Packer *packer)
{
    double gold_links = (double)scores->gold_links;

    pack_uint(packer, "sentences", scores->sentences);
    pack_uint(packer, "tokens", scores->tokens);
    pack_uint(packer, "unparsed", scores->unparsed);
    if (scores->gold_links > 0) {
        pack_uint(packer, "gold_links", scores->gold_links);
        pack_percentage(packer, "links", (double)scores->found_links, gold_links);
        pack_percentage(packer, "adjacent", (double)scores->adjacent_links, gold_links);
        pack_percentage(packer, "crossing", (double)scores->crossing, (double)scores->sentences);
    }
    if (has_labels(scores->classes) && has_labels(scores->tags))
        pack_class_scores(scores, packer);
    pack_accuracy(packer, "upos", scores->upos);
    pack_accuracy(packer, "uas", scores->uas);
    pack_accuracy(packer, "las", scores->las);
}
