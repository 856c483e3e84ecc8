#include "daemon/learn/edits/class_names.h"

#include <string.h>

#include "daemon/learn/grammar.h"

bool is_class_name(const char *name)
{
    for (const char *at = name; *at; at = g_utf8_next_char(at))
        if (g_unichar_isspace(g_utf8_get_char(at)) || g_unichar_iscntrl(g_utf8_get_char(at)))
            return false;
    return *name != '\0';
}

const char *class_name_drawback(const char *name)
{
    if (g_str_equal(name, "_"))
        return "that means no class in CoNLL-U and tagged text, and the word itself in `rules`";
    if (strchr(name, '/'))
        return "the word/class of `tag` then cannot be split at its last slash; --json, --csv and "
               "CoNLL-U keep the two apart";
    if (strpbrk(name, "|[]\\"))
        return "`search` then needs a backslash before each | [ ] and \\ of it, as in [A\\|B]";
    return NULL;
}

uint32_t classes_find_typed(const Classes *classes, const char *name)
{
    uint32_t id = classes_find(classes, name);
    g_autofree char *composed = id == NO_ID ? g_utf8_normalize(name, -1, G_NORMALIZE_NFC) : NULL;
    return composed ? classes_find(classes, composed) : id;
}
