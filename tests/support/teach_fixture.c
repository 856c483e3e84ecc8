#include "tests/support/teach_fixture.h"

#include "daemon/learn/teach/guidelines.h"

static TeachWord random_word(uint32_t number)
{
    TeachWord word = {.hash = mix64(number + 1),
                      .entry = number + 1 < TEXT_WORDS ? number : NO_ID,
                      .shape = random_below(4),
                      .length = random_below(9),
                      .usual_tag = random_below(UPOS_NONE + 1),
                      .is_common = number % 2};
    for (unsigned i = 0; i < AFFIX_LENGTHS; i++) {
        word.prefixes[i] = random_below(9);
        word.suffixes[i] = random_below(3);
    }
    return word;
}

static void add_sentence(TaggedText *text, uint32_t sentence, uint32_t length)
{
    for (uint32_t place = 0; place < length; place++, text->count++) {
        text->tokens[text->count] =
            (TeachToken){.word = random_below(TEXT_WORDS),
                         .sentence = sentence,
                         .class_id = random_below(4),
                         .groups = {random_below(9), random_below(5), random_below(3)},
                         .marks = (place == 0 ? MARK_FIRST : 0) | random_below(32) * 2};
        text->tags[text->count] = (Guess){random_below(UPOS_COUNT), random_below(UPOS_COUNT)};
        uint32_t head = random_below(MIN(length, 4) + 1) * MAX(length / 4, 1);
        text->heads[text->count] = head == place + 1 || random_below(6) == 0 ? NO_HEAD : head;
    }
    text->starts[sentence + 1] = text->count;
}

TaggedText *tagged_text_new(void)
{
    const uint32_t lengths[TEXT_SENTENCES] = {5, 1, test_size(45, 6), 2};
    TaggedText *text = g_new0(TaggedText, 1);
    for (uint32_t word = 0; word < TEXT_WORDS; word++)
        text->words[word] = random_word(word);
    for (uint32_t sentence = 0; sentence < TEXT_SENTENCES; sentence++)
        add_sentence(text, sentence, lengths[sentence]);
    guideline_fits(text->fits);
    text->device_starts = buffer_from(test_task, text->starts, sizeof text->starts);
    text->device_tokens = buffer_from(test_task, text->tokens, sizeof text->tokens);
    text->device_words = buffer_from(test_task, text->words, sizeof text->words);
    text->device_tags = buffer_from(test_task, text->tags, sizeof text->tags);
    text->device_heads = buffer_from(test_task, text->heads, sizeof text->heads);
    text->device_fits = buffer_from(test_task, text->fits, sizeof text->fits);
    return text;
}

void tagged_text_free(TaggedText *text)
{
    buffer_free(text->device_starts);
    buffer_free(text->device_tokens);
    buffer_free(text->device_words);
    buffer_free(text->device_tags);
    buffer_free(text->device_heads);
    buffer_free(text->device_fits);
    g_free(text);
}

ReferenceSentence tagged_text_sentence(const TaggedText *text, uint32_t sentence)
{
    uint32_t start = text->starts[sentence];
    return (ReferenceSentence){(int)(text->starts[sentence + 1] - start), text->tokens + start,
                               text->words, text->tags + start, text->fits};
}

int16_t *random_shorts(size_t count, int least, int most)
{
    int16_t *values = g_new(int16_t, count);
    for (size_t i = 0; i < count; i++)
        values[i] = least + (int)random_below(most - least + 1);
    return values;
}

int32_t *learner_gradients(const Learner *learner, size_t count)
{
    int32_t *gradients = buffer_download(test_task, learner->gradients, count * sizeof(int32_t));
    uint32_t listed = buffer_uint(test_task, learner->touched, 0);
    g_autofree uint32_t *places =
        buffer_download(test_task, learner->touched, (listed + 1) * sizeof(uint32_t));
    assert_task_ok();
    uint32_t faults = 0;
    for (uint32_t i = 1; i <= listed; i++)
        faults += !(gradients[places[i]]-- & 1);
    for (size_t place = 0; place < count; place++) {
        faults += gradients[place] & 1;
        gradients[place] /= 2;
    }
    cr_assert_eq(faults, 0, "the list does not hold each touched weight once");
    return gradients;
}
