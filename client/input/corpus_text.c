/* Chooses a corpus file's reader, runs it, and tells the user what was guessed or left out. */
#include "client/input/corpus_text.h"

#include <inttypes.h>
#include <string.h>

#include "client/input/formats/doubts.h"
#include "client/input/formats/tags.h"
#include "client/output/terminal.h"

static void take_shape(CorpusText *text, Shape shape)
{
    const InputFormat *format = shape.format;
    const char *document = field_string(text->options, "document");
    if (!document && field_bool(text->options, "keep_lines"))
        document = "line";
    text->shape = shape;
    text->tokenized = format->is_tokenized || field_bool(text->options, "tokenized");
    text->document = document                                  ? document
                     : text->tokenized && !format->has_records ? "line"
                                                               : "paragraph";
    g_clear_pointer(&text->places, g_array_unref);
    if (format != &text_format)
        text->places = g_array_new(FALSE, FALSE, sizeof(RecordPlace));
    text->reading =
        (Reading){.file = text->file,
                  .field = field_string(text->options, "text_field"),
                  .tokenized = text->tokenized,
                  .lines_are_sentences = text->tokenized || strcmp(text->document, "line") == 0,
                  .record_is_document = !document,
                  .wants_links = text->has_links,
                  .strips_tags = format == &tags_format || field_bool(text->options, "strip_tags"),
                  .skips_bad_records = field_bool(text->options, "skip_bad_records"),
                  .replaces_nuls = field_bool(text->options, "replace_bad_bytes"),
                  .places = text->places};
    text->watches_markup = !shape.is_literal && !format->is_tokenized;
}

static const char *read_sample(TextFile *file, bool prompt, Error *error)
{
    const char *sample = text_file_start(file, prompt ? 1 : SAMPLE_BYTES, error);
    for (size_t size = 0; sample && size < strlen(sample) && text_file_has_more(file);) {
        size = strlen(sample);
        sample = text_file_start(file, MIN(size + 1, SAMPLE_BYTES), error);
    }
    return sample;
}

bool corpus_text_open(CorpusText *text, TextFile *file, const Value *options, bool prompt,
                      Error *error)
{
    *text =
        (CorpusText){.file = file, .options = options, .has_links = field_bool(options, "parses")};
    text_file_offer_repair(file, field_bool(options, "replace_bad_bytes"));
    if (field_bool(options, "keep_lines"))
        text_file_keep_lines(file);
    const char *sample = read_sample(file, prompt, error);
    if (!sample)
        return false;
    take_shape(text, shape_of(text_file_name(file), sample, options));
    return !text->has_links || text->shape.format->has_links ||
           error_set(error, ERROR_USAGE, "--parses needs CoNLL-U or ULL, not %s",
                     text->shape.format->title);
}

void corpus_text_read_as_it_stands(CorpusText *text)
{
    take_shape(text, (Shape){.format = &text_format, .is_literal = true});
}

void corpus_text_close(CorpusText *text)
{
    if (text->reader)
        text->shape.format->close(text->reader);
    text_file_close(text->file);
    if (text->places)
        g_array_unref(text->places);
    *text = (CorpusText){0};
}

static bool start(CorpusText *text, Error *error)
{
    const InputFormat *format = text->shape.format;
    text->started = true;
    if (text->shape.is_guess)
        reading_notice(&text->reading,
                       "reading it as %s; --input-format text reads it as it stands",
                       format->title);
    if (text->shape.doubt)
        reading_notice(&text->reading, "%s", text->shape.doubt);
    if (format->open)
        text->reader = format->open(&text->reading, error);
    return error->code == ERROR_NONE;
}

static void report_repairs(const CorpusText *text)
{
    const char *name = text_file_name(text->file);
    const Reading *reading = &text->reading;
    uint64_t bytes = text_file_replaced_bytes(text->file) + reading->replaced_nuls;
    if (bytes > 0)
        terminal_warn("%s: replaced %" PRIu64 " bad %s", name, bytes,
                      bytes == 1 ? "byte" : "bytes");
    if (reading->half_characters > 0)
        terminal_warn("%s: halves of characters (lone surrogates), read as U+FFFD: %" PRIu64, name,
                      reading->half_characters);
    if (reading->skipped_records > 0)
        terminal_warn("%s: skipped %" PRIu64 " %s line %" PRIu64, name, reading->skipped_records,
                      reading->skipped_records == 1 ? "record, at" : "records, the first at",
                      reading->first_skipped_line);
    if (reading->empty_records > 0)
        terminal_warn("%s: the text is null or empty in %" PRIu64 " %s line %" PRIu64, name,
                      reading->empty_records,
                      reading->empty_records == 1 ? "record, at" : "records, the first at",
                      reading->first_empty_line);
}

/* Returns the first entity that --strip-tags would decode, and warns once of the others. */
static const char *find_entity(CorpusText *text, const char *added, size_t size, bool is_stripped,
                               size_t *length)
{
    bool is_known = false;
    const char *end = added + size;
    for (const char *at = added; (at = tags_find_entity(at, end - at, length, &is_known)); at++) {
        if (is_known && !is_stripped)
            return at;
        if (!text->has_odd_entities)
            reading_notice(
                &text->reading,
                "entities that HTML 4 lacks, or that are escaped twice, such as %.*s, are "
                "counted as they stand",
                (int)*length, at);
        text->has_odd_entities = true;
    }
    return NULL;
}

/* Tags are cheap to look for, so all the text is searched for them; other markup only at first. */
static void watch_markup(CorpusText *text, const char *added, size_t size)
{
    const char *doubt = text->size < SAMPLE_BYTES ? doubt_about_markup(added) : NULL;
    if (!doubt && text->size == 0 && text->shape.format == &text_format && !text->shape.doubt &&
        !text->reading.lines_are_sentences)
        doubt = doubt_about_lines(added);
    if (doubt && doubt != text->shape.doubt)
        reading_notice(&text->reading, "%s", text->shape.doubt = doubt);

    size_t length = 0;
    /* What is left after a page's own tags have gone is the page's text. */
    bool is_stripped = text->reading.strips_tags || text->shape.format == &html_format;
    const char *markup = is_stripped ? NULL : tags_find(added, size, &length);
    if (!markup)
        markup = find_entity(text, added, size, is_stripped, &length);
    if (markup)
        reading_notice(&text->reading,
                       "markup such as %.*s is counted as text; --strip-tags takes it out",
                       (int)length, markup);
    text->watches_markup = !markup;
    text->size += size;
}

bool corpus_text_read(CorpusText *text, GString *buffer, Error *error)
{
    if (!text->started && !start(text, error))
        return false;
    size_t before = buffer->len;
    text->reading.text = buffer;
    while (buffer->len == before && !text->ended && error->code == ERROR_NONE) {
        text->ended = !text->shape.format->read(&text->reading, text->reader, error);
        if (text->ended && error->code == ERROR_NONE)
            report_repairs(text);
    }
    if (buffer->len > before && text->watches_markup)
        watch_markup(text, buffer->str + before, buffer->len - before);
    return buffer->len > before && error->code == ERROR_NONE;
}
