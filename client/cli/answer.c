/* A command's answer. With --json that is exactly one object, whatever goes wrong. */
#include "client/cli/connection.h"
#include "client/lib/json.h"
#include "client/output/terminal.h"

static bool json_begun;
static uint64_t rows_printed;

static void write_json(const GString *json)
{
    terminal_progress_end();
    fwrite(json->str, 1, json->len, stdout);
    json_begun = true;
}

void invocation_print(const Invocation *invocation, const Value *result,
                      void (*print)(const Value *result))
{
    if (!invocation->json) {
        (print ? print : terminal_fields)(result);
        return;
    }
    g_autoptr(GString) json = g_string_new(NULL);
    json_append(json, result);
    write_json(g_string_append_c(json, '\n'));
}

bool invocation_call_and_print(Invocation *invocation, const char *method,
                               void (*print)(const Value *result))
{
    g_autoptr(Packer) params = invocation_params(invocation, method);
    g_autoptr(Message) result = invocation_call(invocation, method, params);
    if (result)
        invocation_print(invocation, message_root(result), print);
    return result != NULL;
}

static void append_error(GString *json, const Error *error)
{
    g_string_append_printf(json,
                           "\"error\":{\"code\":\"%s\",\"message\":", error_code_name(error->code));
    json_append_string(json, error->message);
    g_string_append_c(json, '}');
}

void invocation_print_rows(const Invocation *invocation, const char *key, const Value *rows)
{
    g_autoptr(GString) json = g_string_new(NULL);

    g_assert(invocation->json);
    if (!json_begun)
        g_string_append_printf(json, "{\"%s\":[", key);
    for (size_t i = 0; i < value_length(rows); i++) {
        if (rows_printed++ > 0)
            g_string_append_c(json, ',');
        json_append(json, value_item(rows, i));
    }
    write_json(json);
}

void invocation_end_rows(const Invocation *invocation, const char *key, const Value *totals)
{
    bool failed = invocation->error.code != ERROR_NONE;
    if (failed && !json_begun)
        return;
    invocation_print_rows(invocation, key, NULL);

    g_autoptr(GString) json = g_string_new("]");
    for (uint32_t i = 0; totals && i < totals->via.map.size; i++) {
        json_append(g_string_append_c(json, ','), &totals->via.map.ptr[i].key);
        json_append(g_string_append_c(json, ':'), &totals->via.map.ptr[i].val);
    }
    if (failed)
        append_error(g_string_append_c(json, ','), &invocation->error);
    write_json(g_string_append(json, "}\n"));
}

void invocation_print_error(const Invocation *invocation)
{
    terminal_warn("%s", invocation->error.message);
    if (!invocation->json || json_begun)
        return;
    g_autoptr(GString) json = g_string_new("{");
    append_error(json, &invocation->error);
    write_json(g_string_append(json, "}\n"));
}
