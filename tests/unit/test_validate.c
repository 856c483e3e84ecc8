/* Parameters against a field list, and the tables' own soundness. */
#include <criterion/criterion.h>
#include <string.h>

#include "client/cli/catalogue.h"
#include "client/lib/json.h"
#include "proto/methods/validate.h"

static const Field fields[] = {
    {.name = "word", .type = FIELD_STRING, .required = true, .minimum = 1, .maximum = 4},
    {.name = "size", .type = FIELD_INTEGER, .fallback = "50", .minimum = 2, .maximum = 100},
    {.name = "weight", .type = FIELD_NUMBER},
    {.name = "side", .type = FIELD_STRING, .fallback = "left", .choices = "left|right"},
    {.name = "list", .type = FIELD_STRINGS},
    {.name = "flag", .type = FIELD_BOOL},
    {0},
};

/* The parameters after validation, as JSON, or else the error's message. */
static void expect_outcome(const char *given, const char *expected)
{
    Error error = {0};
    g_autoptr(GBytes) bytes = json_to_msgpack(given, &error);
    g_autoptr(Message) message = message_decode(bytes, SIZE_MAX, &error);
    g_autoptr(Message) checked = params_validate(fields, message_root(message), &error);
    g_autoptr(GString) outcome = g_string_new(error.message);

    if (checked)
        json_append(outcome, message_root(checked));
    cr_expect_eq(error.code, checked ? ERROR_NONE : ERROR_USAGE);
    cr_expect(strstr(outcome->str, expected), "%s gave %s", given, outcome->str);
}

Test(validate, fills_in_defaults_for_missing_and_nil)
{
    expect_outcome("{\"word\":\"a\",\"size\":null,\"weight\":2}",
                   "{\"word\":\"a\",\"size\":50,\"weight\":2,\"side\":\"left\"}");
}

Test(validate, names_the_field_at_fault)
{
    expect_outcome("{}", "\"word\" is required");
    expect_outcome("{\"word\":\"\"}", "\"word\" must be from 1 to 4 bytes long");
    expect_outcome("{\"word\":\"a\",\"size\":\"3\"}", "\"size\" must be a whole number");
    expect_outcome("{\"word\":\"a\",\"size\":2.5}", "\"size\" must be a whole number");
    expect_outcome("{\"word\":\"a\",\"size\":-3}", "\"size\" must be from 2 to 100, not -3");
    expect_outcome("{\"word\":\"a\",\"side\":\"lef\"}", "\"side\" must be one of left, right");
    expect_outcome("{\"word\":\"a\",\"list\":[\"a\",1]}", "\"list\" must be an array of strings");
    expect_outcome("{\"word\":\"a\",\"flag\":1}", "\"flag\" must be true or false");
    expect_outcome("{\"word\":\"a\",\"other\":1}", "unknown field \"other\"");
}

static void expect_sound(const char *owner, const Field *list)
{
    for (const Field *field = list; field && field->name; field++) {
        g_autoptr(Packer) packer = packer_new();
        Error error = {0};
        cr_expect(field->summary, "%s: %s has no summary", owner, field->name);
        if (!field->fallback)
            continue;
        cr_assert(field_pack_text(field, field->fallback, packer), "%s: %s", owner, field->name);
        g_autoptr(Message) message = message_from_packer(packer);
        cr_expect(field_check(field, value_field(message_root(message), field->name), field->name,
                              &error),
                  "%s: the default of %s", owner, error.message);
    }
}

Test(validate, every_table_entry_is_sound)
{
    for (size_t i = 0; method_at(i); i++)
        expect_sound(method_at(i)->name, method_at(i)->fields);
    for (size_t i = 0; command_at(i, NULL); i++) {
        const Command *command = command_at(i, NULL);
        g_autofree Field *own = command_fields(command);
        expect_sound(command->name, command->flags);
        cr_expect_eq(command_named(command->name, &(Error){0}), command);
        cr_expect(command->method ? method_named(command->method) != NULL : command->run != NULL,
                  "%s has nothing to run", command->name);
        for (const Field *global = global_flags; global->name; global++)
            cr_expect_null(field_named(own, global->name), "%s hides --%s", command->name,
                           global->name);
    }
}
