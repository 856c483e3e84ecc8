/* Gathers annotated sentences into a lesson, and stores it. */
#include <stdlib.h>
#include <string.h>

#include "daemon/learn/teach/annotated.h"
#include "proto/wire/counted.h"

enum { STORED_FORMAT = 1 };

static void lesson_clear(void *data)
{
    Lesson *lesson = data;
    batch_free(lesson->batch);
    g_free(lesson->tags);
    g_free(lesson->heads);
    g_free(lesson->relations);
    g_strfreev(lesson->relation_names);
    g_ptr_array_unref(lesson->sentences);
}

Lesson *lesson_ref(Lesson *lesson)
{
    return lesson ? g_atomic_rc_box_acquire(lesson) : NULL;
}

void lesson_unref(Lesson *lesson)
{
    if (lesson)
        g_atomic_rc_box_release_full(lesson, lesson_clear);
}

static Lesson *lesson_new(void)
{
    Lesson *lesson = g_atomic_rc_box_new0(Lesson);
    lesson->sentences = g_ptr_array_new_with_free_func((GDestroyNotify)annotated_unref);
    return lesson;
}

static int by_hash(const void *first, const void *second)
{
    const Annotated *one = *(Annotated *const *)first, *other = *(Annotated *const *)second;
    return (one->hash > other->hash) - (one->hash < other->hash);
}

static int by_content(const void *first, const void *second)
{
    int order = by_hash(first, second);
    for (unsigned column = 0; order == 0 && column < COLUMN_COUNT; column++) {
        g_autofree char *one = annotated_column(*(Annotated *const *)first, column);
        g_autofree char *other = annotated_column(*(Annotated *const *)second, column);
        order = strcmp(one, other);
    }
    return order;
}

static int by_spelling(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

static bool is_among(const GPtrArray *sorted, guint count, uint64_t hash)
{
    const Annotated wanted = {.hash = hash}, *key = &wanted;
    return count > 0 && bsearch(&key, sorted->pdata, count, sizeof key, by_hash);
}

bool lesson_has_sentence(const Lesson *lesson, uint64_t hash)
{
    return is_among(lesson->sentences, lesson->sentences->len, hash);
}

static GStrv relation_names(const GPtrArray *sentences)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < sentences->len; i++)
        for (char **name = ((Annotated *)sentences->pdata[i])->relations; *name; name++)
            g_hash_table_add(seen, *name);
    g_hash_table_remove(seen, "_");
    if (g_hash_table_size(seen) == 0)
        g_hash_table_add(seen, (char *)"dep");
    guint count = 0;
    g_autofree void **names = g_hash_table_get_keys_as_array(seen, &count);
    qsort(names, count, sizeof *names, by_spelling);
    return g_strdupv((char **)names);
}

/* The batch borrows the sentence's strings, and has a form for each token. */
static void lay_out_sentence(Lesson *lesson, const Annotated *sentence)
{
    Batch *batch = lesson->batch;
    size_t name_count = g_strv_length(lesson->relation_names);
    for (uint32_t place = 0; place < sentence->length; place++) {
        uint32_t token = batch->token_count++;
        char **name = bsearch(&sentence->relations[place], lesson->relation_names, name_count,
                              sizeof *name, by_spelling);
        batch->forms[token] =
            (BatchForm){sentence->words[place], sentence->folded[place], 1, place == 0};
        batch->tokens[token] = token;
        lesson->tags[token] = sentence->tags[place];
        lesson->heads[token] = sentence->heads[place];
        lesson->relations[token] = name ? name - lesson->relation_names : NO_LABEL;
        lesson->tagged += sentence->tags[place] != NO_LABEL;
        lesson->attached += sentence->heads[place] != NO_HEAD;
        lesson->related += name != NULL;
    }
    batch->form_count = batch->token_count;
    batch->sentence_starts[++batch->sentence_count] = batch->token_count;
}

/* Fills in all that follows from the sentences. */
static bool lay_out(Lesson *lesson, Error *error)
{
    GPtrArray *sentences = lesson->sentences;
    uint64_t count = 0;
    for (guint i = 0; i < sentences->len; i++)
        count += ((Annotated *)sentences->pdata[i])->length;
    if (count == 0)
        return error_set(error, ERROR_BAD_INPUT, "no word has a UPOS or a HEAD to learn from");
    if (count > MOST_LESSON_WORDS)
        return error_set(error, ERROR_BAD_INPUT, "a lesson can have %d words, and this has %lu",
                         MOST_LESSON_WORDS, count);
    lesson->relation_names = relation_names(sentences);
    if (g_strv_length(lesson->relation_names) > MOST_RELATIONS)
        return error_set(error, ERROR_BAD_INPUT, "a lesson can have %d relations, and this has %u",
                         MOST_RELATIONS, g_strv_length(lesson->relation_names));

    g_ptr_array_sort(sentences, by_content);
    lesson->sentence_count = sentences->len;
    lesson->token_count = count;
    lesson->tags = g_new(uint8_t, count);
    lesson->heads = g_new(uint16_t, count);
    lesson->relations = g_new(uint8_t, count);
    lesson->batch = g_new(Batch, 1);
    *lesson->batch = (Batch){.forms = g_new(BatchForm, count),
                             .tokens = g_new(uint32_t, count),
                             .sentence_starts = g_new0(uint32_t, sentences->len + 1)};
    for (guint i = 0; i < sentences->len; i++)
        lay_out_sentence(lesson, sentences->pdata[i]);
    return true;
}

static bool add_sentence(Lesson *lesson, const char *const *columns, LessonNotes *notes,
                         Error *error)
{
    g_autoptr(Annotated) sentence = annotated_read(columns, notes, error);
    if (!sentence)
        return false;
    if (annotated_is_bare(sentence))
        notes->bare++;
    else
        g_ptr_array_add(lesson->sentences, annotated_ref(sentence));
    return true;
}

static char *joined_words(const Batch *batch, uint32_t sentence, bool folded)
{
    GString *text = g_string_new(NULL);
    for (uint32_t i = batch->sentence_starts[sentence]; i < batch->sentence_starts[sentence + 1];
         i++) {
        const BatchForm *form = &batch->forms[batch->tokens[i]];
        g_string_append(text, text->len > 0 ? " " : "");
        g_string_append(text, folded ? form->folded : form->spelling);
    }
    return g_string_free(text, FALSE);
}

static void read_sentence(Task *task, Lesson *lesson, const Batch *batch, const Value *labels,
                          uint32_t number, LessonNotes *notes)
{
    g_autofree char *words = joined_words(batch, number, false);
    g_autofree char *folded = joined_words(batch, number, true);
    const char *columns[COLUMN_COUNT] = {words, folded};
    for (unsigned column = COLUMN_UPOS; column < COLUMN_COUNT; column++)
        columns[column] =
            value_string(value_item(value_field(labels, COLUMN_KEYS[column]), number));
    if (add_sentence(lesson, columns, notes, &task->error))
        return;
    const char *place = value_string(value_item(value_field(labels, "places"), number));
    g_autofree char *numbered = g_strdup_printf("sentence %u", number + 1);
    error_prefix(&task->error, "%s", place ? place : numbered);
}

static void keep_earlier(Lesson *lesson, const Lesson *earlier, LessonNotes *notes)
{
    guint new_count = lesson->sentences->len;
    g_ptr_array_sort(lesson->sentences, by_hash);
    for (guint i = 0; i < earlier->sentences->len; i++) {
        Annotated *sentence = earlier->sentences->pdata[i];
        if (is_among(lesson->sentences, new_count, sentence->hash))
            notes->replaced++;
        else
            g_ptr_array_add(lesson->sentences, annotated_ref(sentence));
    }
}

Lesson *lesson_read(Task *task, const Lesson *earlier, const Batch *batch, const Value *labels,
                    LessonNotes *notes)
{
    for (unsigned column = COLUMN_UPOS; column < COLUMN_COUNT; column++) {
        const Value *strings = value_field(labels, COLUMN_KEYS[column]);
        if (strings && value_length(strings) != batch->sentence_count)
            task_fail(task, ERROR_USAGE, "the text has %s, but `%s` has %zu",
                      counted(batch->sentence_count, "sentence"), COLUMN_KEYS[column],
                      value_length(strings));
    }
    g_autoptr(Lesson) lesson = lesson_new();
    for (uint32_t i = 0; i < batch->sentence_count && task_ok(task); i++)
        read_sentence(task, lesson, batch, labels, i, notes);
    if (earlier && lesson->sentences->len > 0)
        keep_earlier(lesson, earlier, notes);
    return task_ok(task) && lay_out(lesson, &task->error) ? g_steal_pointer(&lesson) : NULL;
}

void lesson_pack(const Lesson *lesson, Packer *packer)
{
    pack_uint(packer, "format", STORED_FORMAT);
    for (unsigned column = 0; column < COLUMN_COUNT; column++) {
        pack_array(packer, COLUMN_KEYS[column]);
        for (guint i = 0; i < lesson->sentences->len; i++) {
            g_autofree char *values = annotated_column(lesson->sentences->pdata[i], column);
            pack_string(packer, NULL, values);
        }
        pack_end(packer);
    }
}

Lesson *lesson_unpack(Task *task, const Value *map)
{
    if (field_uint(map, "format") > STORED_FORMAT)
        task_fail(task, ERROR_VERSION, "the lesson has format %lu; this release reads up to %d",
                  field_uint(map, "format"), STORED_FORMAT);
    if (!task_ok(task))
        return NULL;
    g_autoptr(Lesson) lesson = lesson_new();
    LessonNotes notes = {0};
    Error error = {0};
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < value_length(value_field(map, "words")); i++) {
        const char *columns[COLUMN_COUNT];
        for (unsigned column = 0; column < COLUMN_COUNT; column++) {
            columns[column] = value_string(value_item(value_field(map, COLUMN_KEYS[column]), i));
            is_sound &= columns[column] != NULL;
        }
        is_sound = is_sound && add_sentence(lesson, columns, &notes, &error);
    }
    if (is_sound && lay_out(lesson, &error))
        return g_steal_pointer(&lesson);
    task_fail(task, ERROR_STORE, "the stored lesson is damaged");
    return NULL;
}
