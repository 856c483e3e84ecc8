/* HTML and XML, through libxml2's push parsers, which build no tree.
 *
 * Nothing outside the file is ever opened: there is no handler that would load a DTD or an external
 * entity. An entity is one of HTML's, or one that the file declares as a short plain string, so
 * none can multiply. */
#include <libxml/HTMLparser.h>
#include <libxml/SAX2.h>
#include <libxml/entities.h>
#include <libxml/parser.h>
#include <string.h>

#include "client/input/formats/elements.h"
#include "client/input/formats/shape.h"
#include "client/input/formats/tags.h"

enum { LONGEST_ENTITY = 256, LONGEST_TAG_MIB = 64, LONGEST_NAME = 16 };
#define XML_ADVICE "--input-format html reads markup that is not well formed"

typedef struct {
    Elements elements;
    xmlParserCtxt *parser;
    GString *input; /* read, but not yet fed */
    bool is_fed, has_own_root;
    GHashTable *entities; /* name -> text */
    xmlEntity entity;     /* the last one looked up */
    Error error;
} Markup;

static void stop(Markup *markup, const char *cause, const char *advice)
{
    if (markup->error.code == ERROR_NONE)
        text_file_refuse(markup->elements.reading->file, xmlSAX2GetLineNumber(markup->parser),
                         &markup->error, "%s%s%s", cause, *advice ? "; " : "", advice);
}

static void on_open(void *context, const xmlChar *name, const xmlChar **attributes)
{
    (void)attributes;
    Markup *markup = context;
    /* A dump of a wiki has its articles in <text>, among much else. */
    if (!markup->elements.field && xmlStrEqual(name, BAD_CAST "mediawiki"))
        markup->elements.field = "text";
    if (!elements_open(&markup->elements, (const char *)name)) {
        g_autofree char *cause = g_strdup_printf(
            "elements are nested more than %d deep, which is the limit", DEEPEST_ELEMENT);
        stop(markup, cause, "");
    }
}

static void on_close(void *context, const xmlChar *name)
{
    (void)name;
    elements_close(&((Markup *)context)->elements);
}

static void on_open_xml(void *context, const xmlChar *name, const xmlChar *prefix,
                        const xmlChar *uri, int namespace_count, const xmlChar **namespaces,
                        int attribute_count, int defaulted_count, const xmlChar **attributes)
{
    (void)prefix, (void)uri, (void)namespace_count, (void)namespaces;
    (void)attribute_count, (void)defaulted_count;
    on_open(context, name, attributes);
}

static void on_close_xml(void *context, const xmlChar *name, const xmlChar *prefix,
                         const xmlChar *uri)
{
    (void)prefix, (void)uri;
    on_close(context, name);
}

static void on_text(void *context, const xmlChar *text, int size)
{
    Markup *markup = context;
    /* &#xD800; and its like come out as bytes that are no UTF-8. */
    g_autofree char *valid = g_utf8_make_valid((const char *)text, size);
    /* A numbered entity comes by itself. */
    gunichar character = size == 2 ? tags_character(g_utf8_get_char(valid)) : 0;
    if (character && *g_utf8_next_char(valid) == '\0') {
        g_free(valid);
        valid = g_ucs4_to_utf8(&character, 1, NULL, NULL, NULL);
    }
    elements_add_text(&markup->elements, valid, strlen(valid),
                      xmlSAX2GetLineNumber(markup->parser));
}

static void on_entity_declared(void *context, const xmlChar *name, int type,
                               const xmlChar *public_id, const xmlChar *system_id, xmlChar *text)
{
    (void)public_id, (void)system_id;
    if (type == XML_INTERNAL_GENERAL_ENTITY && text && xmlStrlen(text) <= LONGEST_ENTITY &&
        !strpbrk((char *)text, "<&"))
        g_hash_table_insert(((Markup *)context)->entities, g_strdup((const char *)name),
                            g_strdup((char *)text));
}

/* The parser takes a predefined entity's text as it is. */
static xmlEntity *find_entity(void *context, const xmlChar *name)
{
    Markup *markup = context;
    const htmlEntityDesc *known = htmlEntityLookup(name);
    if (known && !g_hash_table_contains(markup->entities, name))
        g_hash_table_insert(markup->entities, g_strdup(known->name),
                            g_ucs4_to_utf8(&known->value, 1, NULL, NULL, NULL));
    xmlChar *text = g_hash_table_lookup(markup->entities, name);
    markup->entity = (xmlEntity){.type = XML_ENTITY_DECL,
                                 .name = name,
                                 .etype = XML_INTERNAL_PREDEFINED_ENTITY,
                                 .orig = text,
                                 .content = text,
                                 .length = xmlStrlen(text)};
    return text ? &markup->entity : NULL;
}

/* With a DTD that was not loaded, an unknown entity is no fatal error, but would lose text. */
static void on_xml_error(void *context, const xmlError *error)
{
    g_autofree char *cause = g_strdup_printf("bad XML: %s", error->message ? error->message : "");
    if (error->level == XML_ERR_FATAL || error->code == XML_WAR_UNDECLARED_ENTITY ||
        error->code == XML_ERR_NO_MEMORY)
        stop(context, g_strdelimit(g_strchomp(cause), "\n", ' '), XML_ADVICE);
}

static Markup *new_markup(Reading *reading, bool is_html)
{
    Markup *markup = g_new(Markup, 1);
    *markup = (Markup){.input = g_string_new(NULL),
                       .entities = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    elements_init(&markup->elements, reading, is_html);
    return markup;
}

static void *open_html(Reading *reading, Error *error)
{
    (void)error;
    Markup *markup = new_markup(reading, true);
    xmlSAXHandler handler = {.startElement = on_open,
                             .endElement = on_close,
                             .characters = on_text,
                             .ignorableWhitespace = on_text};
    markup->parser =
        htmlCreatePushParserCtxt(&handler, markup, NULL, 0, NULL, XML_CHAR_ENCODING_UTF8);
    if (!markup->parser)
        g_error("out of memory");
    htmlCtxtUseOptions(markup->parser, HTML_PARSE_NONET | HTML_PARSE_IGNORE_ENC |
                                           HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING);
    /* Markup that is no page must not end with its first element. */
    g_string_append(markup->input, "<html><body>");
    return markup;
}

static void *open_xml(Reading *reading, Error *error)
{
    Markup *markup = new_markup(reading, false);
    xmlSAXHandler handler = {.initialized = XML_SAX2_MAGIC,
                             .startElementNs = on_open_xml,
                             .endElementNs = on_close_xml,
                             .characters = on_text,
                             .ignorableWhitespace = on_text,
                             .entityDecl = on_entity_declared,
                             .getEntity = find_entity,
                             .serror = (xmlStructuredErrorFunc)on_xml_error};
    markup->parser = xmlCreatePushParserCtxt(&handler, markup, NULL, 0, NULL);
    if (!markup->parser)
        g_error("out of memory");
    xmlCtxtUseOptions(markup->parser, XML_PARSE_NONET | XML_PARSE_IGNORE_ENC);
    /* Corpora often are a row of elements with none around them. */
    const char *sample = text_file_start(reading->file, 1, error);
    markup->has_own_root =
        sample && !pattern_matches("<(\\?xml|!DOCTYPE)\\s", sample, strnlen(sample, SAMPLE_BYTES));
    if (markup->has_own_root)
        g_string_append(markup->input, "<file>");
    return markup;
}

static void close_markup(void *reader)
{
    Markup *markup = reader;
    /* The parser keeps the declared entities in a document of its own. */
    xmlFreeDoc(markup->parser->myDoc);
    xmlFreeParserCtxt(markup->parser);
    elements_clear(&markup->elements);
    g_string_free(markup->input, TRUE);
    g_hash_table_unref(markup->entities);
    g_free(markup);
}

/* The parser would drop all that follows a page's end, such as the next page, and would take Word's
 * <![if ...]> for text. They become an unknown end tag and an instruction, which it passes over. */
static void disarm_tags(char *text, size_t size)
{
    for (char *at = text; (at = memchr(at, '<', text + size - at)); at++) {
        if (g_ascii_strncasecmp(at, "</html", 6) == 0 ||
            g_ascii_strncasecmp(at, "</body", 6) == 0) {
            at[2] = 'x';
        } else if (strncmp(at, "<![if", 5) == 0 || strncmp(at, "<![endif", 8) == 0) {
            at[1] = '?';
            at[2] = 'x';
        }
    }
}

/* The HTML parser misses a script's end if that is split between two calls. */
static size_t feedable_size(const GString *input)
{
    size_t tail = MIN(input->len, LONGEST_NAME);
    const char *last_tag = memrchr(input->str + input->len - tail, '<', tail);
    return last_tag && !strchr(last_tag, '>') ? (size_t)(last_tag - input->str) : input->len;
}

static void feed(Markup *markup, bool is_last)
{
    GString *input = markup->input;
    if (!markup->is_fed && !markup->elements.is_html)
        g_string_erase(input, 0, (gssize)strspn(input->str, " \t\n"));
    if (is_last && markup->has_own_root)
        g_string_append(input, "</file>");
    size_t size = is_last ? input->len : feedable_size(input);
    if (markup->elements.is_html)
        disarm_tags(input->str, size);
    (markup->elements.is_html ? htmlParseChunk : xmlParseChunk)(markup->parser, input->str,
                                                                (int)size, is_last);
    g_string_erase(input, 0, (gssize)size);
    markup->is_fed = true;
    const xmlParserInput *held = markup->parser->input;
    if (!is_last && markup->parser->instate == XML_PARSER_EOF)
        stop(markup, "the markup cannot be read past this line", "");
    else if (held && held->end - held->cur > (ptrdiff_t)LONGEST_TAG_MIB << 20)
        stop(markup,
             "a tag, a comment or the text between two tags is longer than 64 MiB, "
             "which is the limit",
             "");
}

static bool read_markup(Reading *reading, void *reader, Error *error)
{
    Markup *markup = reader;
    bool has_more = text_file_read(reading->file, markup->input, error);
    if (error->code == ERROR_NONE)
        feed(markup, !has_more);
    if (markup->error.code != ERROR_NONE)
        return error_set(error, markup->error.code, "%s", markup->error.message);
    if (has_more)
        return true;
    elements_finish(&markup->elements);
    if (reading->field && !markup->elements.has_field)
        error_set(error, ERROR_BAD_INPUT, "%s: it has no element <%s>, which --text-field names",
                  text_file_name(reading->file), reading->field);
    return false;
}

const InputFormat html_format = {"html",
                                 "HTML",
                                 "html htm xhtml sgml sgm",
                                 .open = open_html,
                                 .read = read_markup,
                                 .close = close_markup};
const InputFormat xml_format = {
    "xml", "XML", "xml tei", .open = open_xml, .read = read_markup, .close = close_markup};
