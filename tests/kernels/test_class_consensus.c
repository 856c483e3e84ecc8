/* The consensus of several clusterings. */
#include "daemon/learn/classes/consensus.h"
#include "tests/support/class_fixture.h"

DEVICE_SUITE(class_consensus);

enum { VOTES = 5 };

/* The fixture's classes under other numbers each time, with one word in `stray_odds` misplaced. */
static uint32_t *noisy_votes(const ReferenceWords *words, uint32_t stray_odds)
{
    uint32_t *votes = g_new(uint32_t, (size_t)VOTES * words->word_count);
    for (uint32_t vote = 0; vote < VOTES; vote++)
        for (uint32_t word = 0; word < words->word_count; word++)
            votes[vote * words->word_count + word] =
                random_below(stray_odds) ? (words->classes[word] + vote) % words->class_count
                                         : random_below(words->class_count);
    return votes;
}

Test(class_consensus, each_word_joins_the_nearest_centre)
{
    g_auto(ClassFixture) fixture = class_fixture_new(test_size(40, 18), false);
    ReferenceWords *words = &fixture.words;
    g_autofree uint32_t *votes = noisy_votes(words, 3);
    memcpy(words->classes, votes, words->word_count * sizeof *votes);
    uint32_t moved = 0;
    for (uint32_t passes = 1; passes <= 2; passes++) {
        g_autofree uint32_t *found =
            consensus_find(test_task, fixture.facts, votes, VOTES, words->class_count, passes);
        assert_task_ok();
        for (uint32_t word = 0; word < words->word_count; word++) {
            double chosen = reference_vote_distance(words, votes, VOTES, word, found[word]);
            for (uint32_t other = 0; other < words->class_count; other++)
                cr_assert_leq(chosen,
                              reference_vote_distance(words, votes, VOTES, word, other) + 1e-3);
            moved += found[word] != words->classes[word];
        }
        memcpy(words->classes, found, words->word_count * sizeof *found);
    }
    cr_assert_gt(moved, 0);
}
