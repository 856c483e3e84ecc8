/* A class file replaces all the classes. One that lists few words is more likely meant as a
 * correction, so the user hears first what would go. Nothing is asked, since a script may have a
 * terminal too, and `--undo` goes back. */
#include "client/commands/substitute.h"

#include <inttypes.h>

#include "client/commands/class_file.h"
#include "client/commands/learning.h"
#include "client/output/terminal.h"
#include "proto/wire/counted.h"

enum { NAMES_SHOWN = 5, LARGEST_PAGE = 100000 };

/* The classes that the model has now. */
typedef struct {
    uint64_t classes, words;
    GString *names; /* of the first few */
} Standing;

static void add_page(Standing *standing, const Value *classes)
{
    for (size_t i = 0; i < value_length(classes); i++, standing->classes++) {
        const Value *class = value_item(classes, i);
        standing->words += field_uint(class, "size");
        if (standing->classes <= NAMES_SHOWN)
            g_string_append_printf(standing->names, "%s%s", standing->classes ? ", " : "",
                                   standing->classes < NAMES_SHOWN ? field_string(class, "class")
                                                                   : "...");
    }
}

static bool find_standing(Invocation *invocation, Standing *standing)
{
    for (bool has_more = true; has_more;) {
        g_autoptr(Packer) params = packer_new();
        pack_uint(params, "words", 0);
        pack_uint(params, "offset", standing->classes);
        pack_uint(params, "limit", LARGEST_PAGE);
        g_autoptr(Message) page = invocation_call(invocation, "classes", params);
        if (!page && invocation->error.code == ERROR_NOT_READY) {
            invocation->error = (Error){0}; /* there are none to lose */
            return true;
        }
        if (!page)
            return false;
        add_page(standing, value_field(message_root(page), "classes"));
        has_more = value_field(message_root(page), "next") != NULL;
    }
    return true;
}

static bool announce_replacement(Invocation *invocation, size_t listed)
{
    g_autoptr(GString) names = g_string_new(NULL);
    Standing standing = {.names = names};
    if (!find_standing(invocation, &standing))
        return false;
    if (2 * listed >= standing.words)
        return true;
    terminal_warn("about to replace all the model's classes, and drop any edits: %s of %s (%s), "
                  "where the file lists only %s. `lgctl move --file FILE` corrects some words and "
                  "keeps the rest",
                  counted(standing.classes, "class"), counted(standing.words, "word"), names->str,
                  counted(listed, "word"));
    return true;
}

static void print_substituted(const Value *result)
{
    terminal_print("Applied %s; %s changed class.\n",
                   counted(field_uint(result, "classes"), "class"),
                   counted(field_uint(result, "words_changed"), "word"));
    terminal_print("pairs     %" PRIu64 " -> %" PRIu64 " (%" PRIu64 " merged), total %" PRIu64 "\n",
                   field_uint(result, "pairs_before"), field_uint(result, "pairs_after"),
                   field_uint(result, "pairs_merged"), field_uint(result, "pair_total"));
    terminal_print("sections  %" PRIu64 " -> %" PRIu64 " (%" PRIu64 " merged), total %" PRIu64 "\n",
                   field_uint(result, "sections_before"), field_uint(result, "sections_after"),
                   field_uint(result, "sections_merged"), field_uint(result, "section_total"));
}

bool run_substitute(Invocation *invocation)
{
    const char *path = invocation->arguments[0];

    if (field_bool(invocation->options, "undo"))
        return run_undo(invocation);
    g_autoptr(Packer) params = invocation_params(invocation, "substitute");
    if (path) {
        size_t listed = class_file_pack(path, field_string(invocation->options, "encoding"), params,
                                        &invocation->error);
        if (listed == 0 || !announce_replacement(invocation, listed))
            return false;
    }
    g_autoptr(Message) result = invocation_call(invocation, "substitute", params);
    return conclude_job(invocation, result, print_substituted);
}
