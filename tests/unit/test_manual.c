/* The READMEs' tables of methods and settings are what the code's tables say. With
 * LGD_WRITE_MANUAL set, as `make manual` does, these tests rewrite them. */
#include <criterion/criterion.h>
#include <string.h>

#include "daemon/settings/config.h"
#include "proto/methods/validate.h"

static void check_section(const char *path, const char *wanted)
{
    g_autofree char *text = NULL;
    cr_assert(g_file_get_contents(path, &text, NULL, NULL), "run this in the repository's root");
    const char *opening = strstr(text, "<!-- `make manual` writes");
    const char *end = strstr(text, "<!-- End of what `make manual` writes");
    cr_assert(opening && end, "%s has lost its markers", path);

    g_autofree char *before = g_strndup(text, opening - text + strcspn(opening, "\n") + 1);
    g_autofree char *current = g_strconcat(before, wanted, "\n", end, NULL);
    if (g_getenv("LGD_WRITE_MANUAL"))
        cr_assert(g_file_set_contents(path, current, -1, NULL));
    else
        cr_assert(strcmp(text, current) == 0, "%s is out of date: run `make manual`", path);
}

static void write_sentence(GString *text, const char *words)
{
    g_string_append_printf(text, "%c%s", g_ascii_toupper(words[0]), words + 1);
}

static void write_values(GString *text, const Field *field)
{
    const char *unit = field->type == FIELD_STRINGS                                ? " items"
                       : field->type == FIELD_STRING || field->type == FIELD_BYTES ? " bytes"
                                                                                   : "";
    g_string_append(text, field_type_name(field->type));
    if (field->choices) {
        g_auto(GStrv) choices = g_strsplit(field->choices, "|", -1);
        g_autofree char *listed = g_strjoinv("`, `", choices);
        g_string_append_printf(text, ": `%s`", listed);
    } else if (field->maximum > field->minimum) {
        g_string_append_printf(text, ", %.16g to %.16g%s", field->minimum, field->maximum, unit);
    } else if (field->minimum != 0) {
        g_string_append_printf(text, ", at least %.16g%s", field->minimum, unit);
    }
}

static void write_field(GString *text, const Field *field)
{
    g_string_append_printf(text, "| `%s` | ", field->name);
    write_values(text, field);
    const char *fallback = field->fallback             ? field->fallback
                           : field->type == FIELD_BOOL ? "false"
                                                       : NULL;
    if (fallback && !field->required)
        g_string_append_printf(text, " | `%s` | ", fallback);
    else
        g_string_append(text, field->required ? " | required | " : " | | ");
    g_autoptr(GString) summary = g_string_new(field->summary);
    g_string_replace(summary, "|", "\\|", 0);
    write_sentence(text, summary->str);
    g_string_append(text, " |\n");
}

Test(manual, lists_every_method)
{
    static const char *const kinds[] = {"instant", "query", "change", "job"};
    g_autoptr(GString) text = g_string_new(NULL);
    const Method *method = NULL;
    for (size_t i = 0; (method = method_at(i)); i++) {
        cr_assert(method->summary && method->returns, "%s is not described", method->name);
        cr_assert(method_named(method->name) == method, "%s is there twice", method->name);
        g_string_append_printf(text, "\n### `%s` (%s)\n\n", method->name, kinds[method->kind]);
        write_sentence(text, method->summary);
        g_string_append(text, ".\n\n");
        if (method->fields) {
            g_string_append(text, "| Parameter | Type | Default | |\n|---|---|---|---|\n");
            for (const Field *field = method->fields; field->name; field++)
                write_field(text, field);
            g_string_append_c(text, '\n');
        }
        g_string_append_printf(text, "Returns %s.\n", method->returns);
    }
    check_section("proto/README.md", text->str);
}

Test(manual, lists_every_setting)
{
    g_autoptr(GString) text = g_string_new("\n| Key | Default | Reloads | |\n|---|---|---|---|\n");
    for (const Setting *setting = config_settings; setting->name; setting++) {
        g_autofree char *fallback =
            setting->fallback ? g_strdup_printf("`%s` ", setting->fallback) : g_strdup("");
        g_string_append_printf(text, "| `%s` | %s| %s| %s |\n", setting->name, fallback,
                               setting->reloads ? "yes " : "", setting->summary);
    }
    check_section("config/README.md", text->str);
}
