/* Reads and checks the labels of one sentence. */
#include "daemon/learn/teach/annotated.h"

#include <string.h>
#include <xxhash.h>

#include "daemon/learn/teach/guidelines.h"
#include "proto/wire/counted.h"

#define BLANK "_"

const char *const COLUMN_KEYS[COLUMN_COUNT] = {"words", "folded", "upos", "heads", "relations"};

static void annotated_clear(void *data)
{
    Annotated *sentence = data;
    g_strfreev(sentence->words);
    g_strfreev(sentence->folded);
    g_free(sentence->tags);
    g_free(sentence->heads);
    g_strfreev(sentence->relations);
}

Annotated *annotated_ref(Annotated *sentence)
{
    return g_atomic_rc_box_acquire(sentence);
}

void annotated_unref(Annotated *sentence)
{
    g_atomic_rc_box_release_full(sentence, annotated_clear);
}

uint64_t lesson_sentence_hash(const char *const *folded, uint32_t length)
{
    uint64_t hash = 0;
    for (uint32_t place = 0; place < length; place++)
        hash = XXH3_64bits_withSeed(folded[place], strlen(folded[place]), hash);
    return hash;
}

bool relation_name_is_sound(const char *name)
{
    for (const char *at = name; *at; at = g_utf8_next_char(at))
        if (g_unichar_isspace(g_utf8_get_char(at)) || g_unichar_iscntrl(g_utf8_get_char(at)))
            return false;
    return *name && strlen(name) <= MOST_RELATION_BYTES;
}

static GStrv split_column(const char *const *columns, unsigned column, uint32_t length,
                          Error *error)
{
    if (!columns[column]) {
        GStrv blanks = g_new0(char *, length + 1);
        for (uint32_t place = 0; place < length; place++)
            blanks[place] = g_strdup(BLANK);
        return blanks;
    }
    g_auto(GStrv) values = g_strsplit(columns[column], " ", -1);
    if (length > 0 && g_strv_length(values) == length &&
        !g_strv_contains((const char *const *)values, ""))
        return g_steal_pointer(&values);
    error_set(error, ERROR_BAD_INPUT, "it has %s, but `%s` is not as many values",
              counted(length, "word"), COLUMN_KEYS[column]);
    return NULL;
}

static bool refuse_label(const Annotated *sentence, uint32_t place, const char *label,
                         const char *reason, Error *error)
{
    return error_set(error, ERROR_BAD_INPUT, "word %u (`%s`) has `%s`, %s", place + 1,
                     sentence->words[place], label, reason);
}

static bool read_tags(Annotated *sentence, char **values, Error *error)
{
    for (uint32_t place = 0; place < sentence->length; place++) {
        sentence->tags[place] = upos_named(values[place]);
        if (sentence->tags[place] == NO_LABEL && strcmp(values[place], BLANK) != 0)
            return refuse_label(sentence, place, values[place],
                                "which is none of UD's 17 tags, such as NOUN. Other tags belong "
                                "in XPOS; UPOS may be `_`",
                                error);
    }
    return true;
}

/* Annotation tools start every word off as a root, so several roots say nothing. */
static void drop_rival_roots(Annotated *sentence, LessonNotes *notes)
{
    uint32_t roots = 0;
    for (uint32_t place = 0; place < sentence->length; place++)
        roots += sentence->heads[place] == 0;
    notes->many_roots += roots > 1;
    for (uint32_t place = 0; roots > 1 && place < sentence->length; place++)
        if (sentence->heads[place] == 0)
            sentence->heads[place] = NO_HEAD;
}

static bool heads_itself(const Annotated *sentence, uint32_t place)
{
    uint32_t head = sentence->heads[place];
    for (uint32_t step = 0; step < sentence->length && head != 0 && head != NO_HEAD; step++) {
        if (head == place + 1)
            return true;
        head = sentence->heads[head - 1];
    }
    return false;
}

static bool read_heads(Annotated *sentence, char **values, LessonNotes *notes, Error *error)
{
    bool is_too_long = sentence->length > MAX_PARSE_WORDS, has_any = false;
    for (uint32_t place = 0; place < sentence->length; place++) {
        guint64 head = NO_HEAD;
        bool is_given = strcmp(values[place], BLANK) != 0;
        if (is_given &&
            !g_ascii_string_to_unsigned(values[place], 10, 0, sentence->length, &head, NULL))
            return refuse_label(sentence, place, values[place],
                                "which is not 0 or the number of one of its words", error);
        sentence->heads[place] = is_too_long ? NO_HEAD : head;
        has_any |= is_given;
    }
    notes->too_long += is_too_long && has_any;
    drop_rival_roots(sentence, notes);
    for (uint32_t place = 0; place < sentence->length; place++)
        if (heads_itself(sentence, place))
            return refuse_label(sentence, place, values[place],
                                "a head that leads back to the word: they must form a tree", error);
    return true;
}

static bool settle_relations(Annotated *sentence, Error *error)
{
    for (uint32_t place = 0; place < sentence->length; place++) {
        g_autofree char *given = sentence->relations[place];
        bool has_arc = sentence->heads[place] != 0 && sentence->heads[place] != NO_HEAD;
        bool counts = has_arc && g_ascii_strcasecmp(given, "root") != 0;
        sentence->relations[place] = g_ascii_strdown(counts ? given : BLANK, -1);
        if (!relation_name_is_sound(given))
            return refuse_label(sentence, place, given,
                                "which is too long for a relation, or has control codes", error);
    }
    return true;
}

Annotated *annotated_read(const char *const *columns, LessonNotes *notes, Error *error)
{
    g_autoptr(Annotated) sentence = g_atomic_rc_box_new0(Annotated);
    uint32_t length = 1;
    for (const char *at = columns[COLUMN_WORDS]; *at; at++)
        length += *at == ' ';
    sentence->length = length;
    sentence->words = split_column(columns, COLUMN_WORDS, length, error);
    sentence->folded = split_column(columns, COLUMN_FOLDED, length, error);
    g_auto(GStrv) tags = split_column(columns, COLUMN_UPOS, length, error);
    g_auto(GStrv) heads = split_column(columns, COLUMN_HEADS, length, error);
    sentence->relations = split_column(columns, COLUMN_RELATIONS, length, error);
    if (!sentence->words || !sentence->folded || !tags || !heads || !sentence->relations)
        return NULL;
    sentence->hash = lesson_sentence_hash((const char *const *)sentence->folded, length);
    sentence->tags = g_new(uint8_t, length);
    sentence->heads = g_new0(uint16_t, length);
    return read_tags(sentence, tags, error) && read_heads(sentence, heads, notes, error) &&
                   settle_relations(sentence, error)
               ? g_steal_pointer(&sentence)
               : NULL;
}

bool annotated_is_bare(const Annotated *sentence)
{
    for (uint32_t place = 0; place < sentence->length; place++)
        if (sentence->tags[place] != NO_LABEL || sentence->heads[place] != NO_HEAD)
            return false;
    return true;
}

char *annotated_column(const Annotated *sentence, unsigned column)
{
    if (column == COLUMN_WORDS || column == COLUMN_FOLDED)
        return g_strjoinv(" ", column == COLUMN_WORDS ? sentence->words : sentence->folded);
    if (column == COLUMN_RELATIONS)
        return g_strjoinv(" ", sentence->relations);
    GString *text = g_string_new(NULL);
    for (uint32_t place = 0; place < sentence->length; place++) {
        g_string_append(text, place > 0 ? " " : "");
        if (column == COLUMN_UPOS && sentence->tags[place] != NO_LABEL)
            g_string_append(text, upos_name(sentence->tags[place]));
        else if (column == COLUMN_HEADS && sentence->heads[place] != NO_HEAD)
            g_string_append_printf(text, "%u", sentence->heads[place]);
        else
            g_string_append(text, BLANK);
    }
    return g_string_free(text, FALSE);
}
