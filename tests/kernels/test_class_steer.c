/* Steering classes toward a target: what it may rename, what it must, and what stays pinned. */
#include "daemon/learn/classes/steer.h"
#include "tests/support/device_fixture.h"

DEVICE_SUITE(class_steer);

enum { WORDS = 200, CLASSES = 12, CASES = 200 };

typedef struct {
    uint32_t standing[WORDS], target[WORDS];
    uint64_t weights[WORDS];
    bool is_pinned[WORDS];
} Case;

/* The target joins some standing classes and splits others, and a few words stray or are new. */
static Steering random_steering(Case *maps, uint32_t target_count, uint64_t allowance)
{
    uint32_t halves[CLASSES][2];
    for (uint32_t i = 0; i < 2 * CLASSES; i++)
        halves[i / 2][i % 2] = random_below(target_count);
    for (uint32_t word = 0; word < WORDS; word++) {
        uint32_t home = random_below(CLASSES);
        maps->standing[word] = random_below(20) ? home : NO_ID;
        maps->target[word] =
            random_below(10) ? halves[home][random_below(4) == 0] : random_below(target_count);
        maps->weights[word] = 1 + WORDS / (word + 1);
        maps->is_pinned[word] = false;
    }
    return (Steering){
        .maps = {WORDS, CLASSES, target_count, maps->standing, maps->target, maps->weights},
        .is_pinned = maps->is_pinned,
        .most_classes = target_count,
        .allowance = allowance};
}

static uint32_t labels_in_use(const uint32_t *labels)
{
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    for (uint32_t word = 0; word < WORDS; word++)
        if (labels[word] != NO_ID)
            g_hash_table_add(used, GUINT_TO_POINTER(labels[word] + 1));
    return g_hash_table_size(used);
}

Test(class_steer, no_more_is_renamed_than_is_allowed)
{
    uint64_t all_renamed = 0;
    for (uint32_t allowance = 0; allowance < CASES; allowance++) {
        Case maps;
        Steering steering = random_steering(&maps, CLASSES, allowance);
        g_autofree uint32_t *labels = steer(&steering);
        uint64_t renamed = 0;
        for (uint32_t word = 0; word < WORDS; word++)
            if (maps.standing[word] != NO_ID && labels[word] != maps.standing[word])
                renamed += maps.weights[word];
        cr_assert_leq(renamed, allowance);
        cr_assert_leq(labels_in_use(labels), CLASSES);
        all_renamed += renamed;
    }
    cr_assert_gt(all_renamed, CASES * CASES / 3, "most of the allowances are used");
}

Test(class_steer, with_allowance_enough_the_target_is_reached)
{
    for (uint32_t i = 0; i < CASES; i++) {
        Case maps;
        Steering steering = random_steering(&maps, 2 + i % (2 * CLASSES), UINT32_MAX);
        g_autofree uint32_t *labels = steer(&steering);
        for (uint32_t word = 1; word < WORDS; word++)
            for (uint32_t other = 0; other < word; other++)
                if ((labels[word] == labels[other]) != (maps.target[word] == maps.target[other]))
                    cr_assert_fail("case %u: words %u and %u", i, word, other);
    }
}

Test(class_steer, pinned_words_stay_while_others_make_room)
{
    for (uint32_t i = 0; i < CASES; i++) {
        Case maps;
        Steering steering = random_steering(&maps, 3 + i % CLASSES, i % 2 ? UINT32_MAX : 0);
        const uint32_t pinned[] = {random_below(WORDS), random_below(WORDS), random_below(WORDS)};
        for (size_t pin = 0; pin < G_N_ELEMENTS(pinned); pin++)
            maps.is_pinned[pinned[pin]] = maps.standing[pinned[pin]] != NO_ID;
        g_autofree uint32_t *labels = steer(&steering);
        cr_assert_leq(labels_in_use(labels), steering.most_classes);
        for (size_t pin = 0; pin < G_N_ELEMENTS(pinned); pin++)
            cr_assert(!maps.is_pinned[pinned[pin]] ||
                      labels[pinned[pin]] == maps.standing[pinned[pin]]);
    }
}
