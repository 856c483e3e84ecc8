#include "tests/reference/link_table.h"

#include <math.h>

#include "kernels/base/abi.h"

bool reference_is_word(const TaggedSentence *sentence, int token)
{
    return !(sentence->marks[token] & MARK_PUNCTUATION);
}

int reference_words_within(const TaggedSentence *sentence, int from, int to)
{
    int count = 0;
    for (int token = from; token < to; token++)
        count += reference_is_word(sentence, token);
    return count;
}

int reference_breaks_within(const TaggedSentence *sentence, int from, int to)
{
    int count = 0;
    for (int token = from; token < to; token++)
        count += reference_is_word(sentence, token) &&
                 reference_neighbour(sentence, token, 1) == sentence->edge;
    return count;
}

static int content_within(const TaggedSentence *sentence, int from, int to)
{
    int count = 0;
    for (int token = from; token < to; token++)
        count += reference_is_word(sentence, token) && sentence->is_content[sentence->tags[token]];
    return count;
}

int reference_neighbour(const TaggedSentence *sentence, int token, int step)
{
    int next = token + step;
    if (next < 0 || next == sentence->length || sentence->marks[next] & MARK_BREAK)
        return sentence->edge;
    return reference_is_word(sentence, next) ? (int)sentence->tags[next]
                                             : reference_neighbour(sentence, next, step);
}

int reference_mark_head(const TaggedSentence *sentence, int token)
{
    if (reference_words_within(sentence, token, sentence->length) == 0)
        return token - 1;
    for (int earlier = token; earlier >= 0; earlier--) {
        if (reference_is_word(sentence, earlier))
            return token - 1;
        if (sentence->marks[earlier] & MARK_OPENING)
            break;
    }
    return token + 1;
}

static int bucket_of_count(int count)
{
    static const int buckets[] = {0, 1, 2, 3, 4, 4, 4};
    return count < 7 ? buckets[count] : 5;
}

static int bucket_of_distance(int distance)
{
    static const int buckets[] = {0, 0, 1, 2, 3, 4, 4, 5, 5, 5, 5, 6, 6, 6, 6, 6, 6};
    return distance < 17 ? buckets[distance] : 7;
}

static int entry(const TaggedSentence *sentence, int plane, int row, int column)
{
    int side = sentence->edge + 1 > 8 ? sentence->edge + 1 : 8;
    return plane * side * side + row * side + column;
}

static int root_entries(const TaggedSentence *sentence, int word, int *entries)
{
    int tag = (int)sentence->tags[word], phrase = reference_breaks_within(sentence, 0, word);
    entries[0] = entry(sentence, 63 + (phrase < 2 ? phrase : 2), tag,
                       bucket_of_count(content_within(sentence, 0, word)));
    entries[1] = entry(sentence, 66, tag,
                       bucket_of_count(content_within(sentence, word + 1, sentence->length)));
    entries[2] = entry(sentence, 67, tag, reference_neighbour(sentence, word, -1));
    entries[3] = entry(sentence, 68, tag, reference_neighbour(sentence, word, 1));
    return 4;
}

int reference_entries(const TaggedSentence *sentence, int left, int right, int *entries)
{
    if (left == right)
        return root_entries(sentence, left, entries);
    int first = (int)sentence->tags[left], second = (int)sentence->tags[right];
    int distance = reference_words_within(sentence, left, right);
    int breaks = (int)fmin(reference_breaks_within(sentence, left, right), 2);
    int between = bucket_of_count(content_within(sentence, left + 1, right));
    int reach = distance == 1 ? 0 : 1 + between;

    entries[0] = entry(sentence, bucket_of_distance(distance), first, second);
    entries[1] = entry(sentence, 8 + 6 * breaks + between, first, second);
    entries[2] = entry(sentence, 26 + reach, first, reference_neighbour(sentence, left, -1));
    entries[3] = entry(sentence, 33 + reach, first, reference_neighbour(sentence, left, 1));
    entries[4] = entry(sentence, 40 + reach, second, reference_neighbour(sentence, right, -1));
    entries[5] = entry(sentence, 47 + reach, second, reference_neighbour(sentence, right, 1));
    entries[6] = entry(sentence, 54 + breaks, first, reach);
    entries[7] = entry(sentence, 57 + breaks, second, reach);
    entries[8] = entry(sentence, 60 + breaks, bucket_of_distance(distance), between);
    return 9;
}

double reference_odds(const TaggedSentence *sentence, int left, int right, const int16_t *table)
{
    int entries[REFERENCE_FEATURES], count = reference_entries(sentence, left, right, entries);
    double odds = left == right ? -3 : -1.5 * log2(reference_words_within(sentence, left, right));
    for (int i = 0; i < count; i++)
        odds += table[entries[i]] / 1024.0;
    return odds;
}
