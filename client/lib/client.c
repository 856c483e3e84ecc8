/* A client's life, settings and errors. */
#include "client/lib/internal.h"
#include "proto/wire/address.h"

enum { DEFAULT_RETRY_MS = 60000 };

#define SAME_NUMBER(name) ((int)LGD_##name == (int)(name))
_Static_assert(SAME_NUMBER(ERROR_USAGE) && SAME_NUMBER(ERROR_UNREACHABLE) &&
                   SAME_NUMBER(ERROR_CONFLICT) && SAME_NUMBER(ERROR_INTERNAL),
               "lgd_status and ErrorCode must agree, and lgd_status may never be renumbered");

const char *lgd_version(void)
{
    return LGD_VERSION;
}

const char *lgd_status_name(lgd_status status)
{
    if (status == LGD_OK)
        return "ok";
    return error_code_name(MIN((unsigned)status, ERROR_INTERNAL));
}

lgd_client *lgd_client_new(const char *url)
{
    lgd_client *client = g_new0(lgd_client, 1);
    client->url = url ? g_strdup(url) : address_find();
    client->retry_ms = DEFAULT_RETRY_MS;
    return client;
}

void lgd_client_free(lgd_client *client)
{
    if (!client)
        return;
    g_clear_pointer(&client->channel, channel_close);
    g_queue_clear_full(&client->pending, (GDestroyNotify)pending_free);
    lgd_set_tls(client, NULL, NULL, NULL, NULL);
    g_free(client->url);
    g_free(client->model);
    g_free(client);
}

const char *lgd_url(const lgd_client *client)
{
    return client->url;
}

const char *lgd_error_message(const lgd_client *client)
{
    return client->error.message;
}

static void replace(char **setting, const char *value)
{
    g_free(*setting);
    *setting = g_strdup(value);
}

void lgd_set_model(lgd_client *client, const char *model)
{
    replace(&client->model, model);
}

void lgd_set_tls(lgd_client *client, const char *ca_file, const char *certificate_file,
                 const char *key_file, const char *server_name)
{
    replace(&client->tls.ca_file, ca_file);
    replace(&client->tls.certificate_file, certificate_file);
    replace(&client->tls.key_file, key_file);
    replace(&client->tls.server_name, server_name);
}

void lgd_set_retry(lgd_client *client, uint32_t milliseconds)
{
    client->retry_ms = milliseconds;
}

void lgd_set_notice(lgd_client *client, lgd_notice_function notice, void *context)
{
    client->notice = notice;
    client->notice_context = context;
}

void lgd_expect_daemon(lgd_client *client)
{
    client->expects_daemon = true;
}

void lgd_set_timeout(lgd_client *client, uint32_t milliseconds)
{
    client->timeout_ms = milliseconds;
}

void client_begin(lgd_client *client)
{
    client->error.code = ERROR_NONE;
    client->error.message[0] = '\0';
}

lgd_status client_finish(lgd_client *client, lgd_result *result, lgd_result **destination)
{
    if (destination)
        *destination = result;
    else
        lgd_result_free(result);
    return (lgd_status)client->error.code;
}

void client_adopt_error(lgd_client *client, const Value *error)
{
    const char *code = field_string(error, "code"), *message = field_string(error, "message");
    error_set(&client->error, error_code_named(code ? code : ""), "%s",
              message ? message : "the daemon's reply holds neither a result nor an error");
}
