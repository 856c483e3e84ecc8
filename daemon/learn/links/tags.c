/* Chooses the link model's tags, and describes tokens by them. The table grows with the square of
 * the tags, so many classes are cut to fewer groups. The commonest words are set apart, since those
 * of one class, such as "of" and "with", link differently. */
#include "daemon/learn/links/tags.h"

#include "daemon/learn/counts/punctuation.h"

void tag_set_choose(Task *task, const Counts *counts, const Classes *classes, TagSet *tags,
                    uint32_t *common_words)
{
    *tags = (TagSet){.class_count = classes->class_count,
                     .group_count = MIN(classes->class_count, MAX_TAG_GROUPS),
                     .groups = g_new0(uint32_t, classes->class_count)};
    const Ranking *ranking = counts_ranking(task, counts);
    if (!task_ok(task))
        return;
    classes_coarsen(classes, tags->group_count, tags->groups);

    const Vocabulary *vocabulary = counts->vocabulary;
    for (uint32_t rank = 0; rank < vocabulary->word_count; rank++) {
        const Word *word = &vocabulary->words[ranking->words[rank]];
        if (tags->common_count == MAX_TAG_WORDS)
            break;
        if (punctuation_marks(word->spelling))
            continue;
        common_words[tags->common_count] = ranking->words[rank];
        tags->common_hashes[tags->common_count++] = word->hash;
    }
}

Buffer *tag_set_describe(Task *task, const TagSet *tags, const Counts *counts,
                         const Classes *classes, const Passage *passage,
                         const Buffer *token_classes)
{
    uint32_t count = passage->token_count;
    g_autoptr(Buffer) groups =
        buffer_from(task, tags->groups, tags->class_count * sizeof *tags->groups);
    g_autoptr(Buffer) hashes = buffer_from(task, tags->common_hashes, sizeof tags->common_hashes);
    g_autoptr(Buffer) roles = buffer_from(task, tags->roles, sizeof tags->roles);
    g_autoptr(Buffer) token_tags = buffer_new(task, count);
    g_autoptr(Buffer) tokens = buffer_new(task, count * sizeof(LinkToken));

    launch(task, "links/tokens.tag", count, passage->words, token_classes, count,
           counts->word_hashes, passage->known_words, classes->device_word_classes,
           classes->word_count, groups, tags->group_count, hashes, tags->common_count, token_tags);
    launch(task, "links/tokens.describe", passage->sentence_count, passage->starts,
           passage->sentence_count, passage->marks, token_tags, roles, tag_set_size(tags), tokens);
    return task_ok(task) ? g_steal_pointer(&tokens) : NULL;
}
