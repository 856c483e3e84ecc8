/* A word's profile: what a sample of the raw text says of it, as PROFILE_LENGTH numbers.
 *
 * It holds the classes that stand beside the word, how common it is and how often capitalised.
 * Once a tagger has been over the sample, it also holds the tags that stand beside it, and the tags
 * of the other words that end or begin as it does. It never holds the word's own tags: those of the
 * lesson's words are known too well, and the tagger would learn to trust them. */
#pragma once

#include "daemon/learn/teach/reading.h"

typedef struct {
    const Reading *sample; /* borrowed, and looked up in the dictionary whose entries these are */
    uint32_t *counts;      /* of each of the sample's words */
    int8_t *values;        /* a profile for each entry */
    uint32_t *survey;      /* a row for each of the sample's words; NULL before any tagging */
    Buffer *device_values;
} Profiles;

/* Also tells the dictionary which words are common. */
Profiles profiles_new(Task *task, const Reading *sample, Dictionary *dictionary);
void profiles_clear(Profiles *profiles);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Profiles, profiles_clear)

/* Takes in a tagging of the sample, UPOS_COUNT shares a token. Also gives the dictionary each
 * word's usual tag. */
void profiles_add_tags(Task *task, Profiles *profiles, const Buffer *shares,
                       Dictionary *dictionary);

/* The part of the word's tokens that had the tag, from 0 to 1. */
static inline float profiles_tag_share(const Profiles *profiles, uint32_t word, unsigned tag)
{
    return (float)profiles->survey[(size_t)word * SURVEY_WIDTH + SURVEY_OWN + tag] / WHOLE_SHARE /
           (float)profiles->counts[word];
}
