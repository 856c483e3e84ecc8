/* The tags that the link model reads (kernels/links/abi.h), and the tokens described by them. */
#pragma once

#include "daemon/learn/classes/classes.h"
#include "kernels/links/abi.h"

/* Tags below group_count are groups of classes; the common words' follow. */
typedef struct {
    uint32_t class_count, group_count, common_count;
    uint32_t *groups;                      /* a group for each class; owned */
    uint64_t common_hashes[MAX_TAG_WORDS]; /* Word.hash */
    uint8_t roles[MAX_TAGS];               /* ROLE_CONTENT or 0 */
} TagSet;

static inline uint32_t tag_set_size(const TagSet *tags)
{
    return tags->group_count + tags->common_count;
}

/* Chooses the tags for these classes, with no roles yet. `common_words` has room for
 * MAX_TAG_WORDS, and receives their ids. */
void tag_set_choose(Task *task, const Counts *counts, const Classes *classes, TagSet *tags,
                    uint32_t *common_words);

/* A LinkToken for each token of the passage; undefined in a sentence too long to parse. */
Buffer *tag_set_describe(Task *task, const TagSet *tags, const Counts *counts,
                         const Classes *classes, const Passage *passage,
                         const Buffer *token_classes);
