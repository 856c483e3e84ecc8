#include "client/output/rule_text.h"

#include <inttypes.h>
#include <string.h>

enum { LONGEST_NAME = 32 }; /* of a source, in characters */

const char *rule_heading(const Value *rule)
{
    const char *kind = field_string(rule, "kind");
    bool is_left = g_strcmp0(field_string(rule, "side"), "left") == 0;
    if (g_strcmp0(kind, "takes") == 0)
        return is_left ? "takes on its left" : "takes on its right";
    if (g_strcmp0(kind, "attaches") == 0)
        return is_left ? "attaches left to" : "attaches right to";
    return g_strcmp0(kind, "root") == 0 ? "is the root" : "has the frame";
}

char *rule_object(const Value *rule)
{
    const char *other = field_string(rule, "other"), *relation = field_string(rule, "relation");
    if (!value_field(rule, "side"))
        return g_strdup(value_field(rule, "frame") ? field_string(rule, "frame") : "");
    return g_strconcat(other ? other : "?", relation ? " as " : NULL, relation, NULL);
}

/* The length of the folders that every source which is a path starts with. */
static size_t shared_folders(const Value *rows)
{
    const char *first = NULL;
    size_t length = 0;
    for (size_t i = 0; i < value_length(rows); i++) {
        const char *source = field_string(value_item(rows, i), "source");
        if (!source || *source != '/')
            continue;
        if (!first) {
            first = source;
            length = strlen(source);
        }
        while (first[length - 1] != '/' || strncmp(first, source, length) != 0)
            length--;
    }
    return length;
}

GStrv origins_in_short(const Value *rows)
{
    size_t shared = shared_folders(rows);
    GStrv origins = g_new0(char *, value_length(rows) + 1);
    for (size_t i = 0; i < value_length(rows); i++) {
        const char *source = field_string(value_item(rows, i), "source");
        const char *name = !source ? "-" : *source == '/' ? source + shared : source;
        uint64_t line = field_uint(value_item(rows, i), "line");
        glong over = g_utf8_strlen(name, -1) - LONGEST_NAME;
        GString *origin = g_string_new(over > 0 ? "…" : NULL);
        g_string_append(origin, over > 0 ? g_utf8_offset_to_pointer(name, over + 1) : name);
        if (line > 0)
            g_string_append_printf(origin, ":%" PRIu64, line);
        origins[i] = g_string_free(origin, FALSE);
    }
    return origins;
}
