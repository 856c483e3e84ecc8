#include "client/input/source_names.h"

#include <stdlib.h>
#include <string.h>

enum { NAMES_A_PAGE = 10000 };

char *source_name_of_path(const char *path)
{
    return g_utf8_validate(path, -1, NULL) ? g_strdup(path) : g_filename_to_uri(path, NULL, NULL);
}

static int compare_names(const void *first, const void *second, void *context G_GNUC_UNUSED)
{
    return strcmp(first, second);
}

GTree *source_names_held(Invocation *invocation)
{
    g_autoptr(GTree) names = g_tree_new_full(compare_names, NULL, g_free, NULL);
    for (uint64_t offset = 0;; offset += NAMES_A_PAGE) {
        g_autoptr(Packer) params = packer_new();
        pack_uint(params, "offset", offset);
        pack_uint(params, "limit", NAMES_A_PAGE);
        g_autoptr(Message) page = invocation_call(invocation, "sources", params);
        if (!page)
            return NULL;
        const Value *rows = value_field(message_root(page), "sources");
        for (size_t i = 0; i < value_length(rows); i++)
            if (field_string(value_item(rows, i), "source"))
                g_tree_insert(names, g_strdup(field_string(value_item(rows, i), "source")), NULL);
        if (!value_field(message_root(page), "next"))
            return g_steal_pointer(&names);
    }
}

/* The real path that a file has or had: it may be deleted, or lie in an archive. */
static char *real_path_of(const char *path)
{
    char *real = realpath(path, NULL);
    g_autofree char *folder = g_path_get_dirname(path), *file = g_path_get_basename(path);
    if (real || strcmp(folder, path) == 0)
        return real ? real : g_strdup(path);
    g_autofree char *real_folder = real_path_of(folder);
    return g_canonicalize_filename(file, real_folder[0] == '/' ? real_folder : NULL);
}

bool source_names_find(GTree *held, const char *argument, GPtrArray *found, Error *error)
{
    g_autofree char *path = *argument ? real_path_of(argument) : g_strdup("");
    g_autofree char *name = source_name_of_path(path), *folder = g_strconcat(name, "/", NULL);
    GTreeNode *node = g_tree_lookup_node(held, argument);
    if (node || (node = g_tree_lookup_node(held, name))) {
        g_ptr_array_add(found, g_tree_node_key(node));
        return true;
    }
    guint before = found->len;
    for (node = *path ? g_tree_lower_bound(held, folder) : NULL;
         node && g_str_has_prefix(g_tree_node_key(node), folder); node = g_tree_node_next(node))
        g_ptr_array_add(found, g_tree_node_key(node));
    return found->len > before ||
           error_set(error, ERROR_UNKNOWN_NAME,
                     "the model holds no source \"%s\"; `lgctl sources` lists those it has",
                     argument);
}
