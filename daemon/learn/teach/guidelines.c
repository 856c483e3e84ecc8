#include "daemon/learn/teach/guidelines.h"

#include <string.h>

typedef struct {
    const char *name;
    /* The fit of each tag as its head, in the order of this table, and last of being the root.
     * Function words and punctuation head nothing. */
    const char *fits;
    const char *under_nominal, *under_predicate; /* its usual relation to each kind of head */
} Guideline;

static const Guideline GUIDELINES[UPOS_COUNT] = {
    {"ADJ", "201000031012001211", "amod", "xcomp"},
    {"ADP", "101000032023001111", "case", "mark"},
    {"ADV", "302000021011001310", "advmod", "advmod"},
    {"AUX", "301000020011000311", "cop", "aux"},
    {"CCONJ", "201000021012001210", "cc", "cc"},
    {"DET", "100000031012001010", "det", "det"},
    {"INTJ", "101000110011000312", "discourse", "discourse"},
    {"NOUN", "201000031012001312", "nmod", "obl"},
    {"NUM", "101000032012002211", "nummod", "obl"},
    {"PART", "201000021011000310", "case", "advmod"},
    {"PRON", "201000020011000311", "nmod", "nsubj"},
    {"PROPN", "101000031013001311", "nmod", "nsubj"},
    {"PUNCT", "201000121012001310", "punct", "punct"},
    {"SCONJ", "201000011011000310", "mark", "mark"},
    {"SYM", "101000022012001211", "nmod", "obl"},
    {"VERB", "201000020011000313", "acl", "advcl"},
    {"X", "101000021012001221", "flat", "obj"},
};

static const char RELATIONS[] =
    " acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse"
    " dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis"
    " punct reparandum root vocative xcomp ";

const char *upos_name(uint8_t tag)
{
    return GUIDELINES[tag].name;
}

uint8_t upos_named(const char *name)
{
    for (unsigned tag = 0; tag < UPOS_COUNT; tag++)
        if (g_ascii_strcasecmp(name, GUIDELINES[tag].name) == 0)
            return tag;
    if (g_ascii_strcasecmp(name, "CONJ") == 0) /* UD's first version */
        return UPOS_CCONJ;
    return g_ascii_strcasecmp(name, "SPACE") == 0 ? UPOS_X : NO_LABEL; /* spaCy */
}

bool relation_is_universal(const char *name)
{
    g_autofree char *spaced = g_strdup_printf(" %.*s ", (int)strcspn(name, ":"), name);
    return strstr(RELATIONS, spaced) != NULL;
}

void guideline_fits(uint8_t *fits)
{
    for (unsigned tag = 0; tag < UPOS_COUNT; tag++)
        for (unsigned head = 0; head <= UPOS_NONE; head++)
            fits[TAG_PAIR(tag, head)] = GUIDELINES[tag].fits[head] - '0';
}

static const char *usual_relation(unsigned tag, unsigned head)
{
    if (tag == UPOS_PROPN && head == UPOS_PROPN)
        return "flat";
    if (tag == UPOS_AUX && head == UPOS_ADJ)
        return "cop";
    bool is_predicate = head == UPOS_VERB || head == UPOS_AUX || head == UPOS_ADJ;
    return is_predicate ? GUIDELINES[tag].under_predicate : GUIDELINES[tag].under_nominal;
}

void guideline_relations(const char *const *names, uint8_t *relations)
{
    memset(relations, NO_LABEL, TAG_PAIRS);
    for (unsigned tag = 0; tag < UPOS_COUNT; tag++)
        for (unsigned head = 0; head < UPOS_COUNT; head++)
            for (unsigned label = 0; names[label]; label++)
                if (strcmp(names[label], usual_relation(tag, head)) == 0)
                    relations[TAG_PAIR(tag, head)] = label;
}
