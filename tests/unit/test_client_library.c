/* The client library, against a stand-in that replies with each request as its result. */
#include <criterion/criterion.h>
#include <glib/gstdio.h>
#include <math.h>
#include <nng/nng.h>
#include <nng/protocol/reqrep0/rep.h>
#include <string.h>

#include "client/lib/lgd.h"
#include "proto/wire/pack.h"

enum { MOST_HELD = 8 };

static struct {
    char *directory;
    nng_socket socket;
    GThread *thread;
    int held; /* it gathers this many requests, and answers the last first */
} echo;
static lgd_client *client;

static void send_echo(nng_msg *message)
{
    g_autoptr(GBytes) request = g_bytes_new(nng_msg_body(message), nng_msg_len(message));
    g_autoptr(Packer) packer = packer_new();
    pack_bool(packer, "ok", true);
    pack_encoded(packer, "result", request);
    g_autoptr(GBytes) reply = packer_finish(packer);

    nng_msg_clear(message);
    nng_msg_append(message, g_bytes_get_data(reply, NULL), g_bytes_get_size(reply));
    if (nng_sendmsg(echo.socket, message, 0) != 0)
        nng_msg_free(message);
}

static void *serve(void *unused)
{
    nng_msg *messages[MOST_HELD];
    for (int count = 0; nng_recvmsg(echo.socket, &messages[count], 0) == 0;)
        if (++count == echo.held)
            while (count > 0)
                send_echo(messages[--count]);
    return unused;
}

static void start_echo(int held)
{
    echo.held = held;
    echo.directory = g_dir_make_tmp("lgd-echo-XXXXXX", NULL);
    g_autofree char *url = g_strconcat("ipc://", echo.directory, "/socket", NULL);
    cr_assert_eq(nng_rep0_open_raw(&echo.socket), 0);
    cr_assert_eq(nng_listen(echo.socket, url, NULL, 0), 0);
    echo.thread = g_thread_new("echo", serve, NULL);
    client = lgd_client_new(url);
}

static void stop_echo(void)
{
    lgd_client_free(client);
    nng_close(echo.socket);
    g_thread_join(echo.thread);
    g_rmdir(echo.directory);
    g_free(echo.directory);
}

TestSuite(client_library, .fini = stop_echo, .timeout = 60);

Test(client_library, json_goes_in_and_comes_out)
{
    lgd_result *result = NULL;
    start_echo(1);
    lgd_set_model(client, "m");
    cr_assert_eq(lgd_call_json(client, "pair", "{\"a\": [1, -2.5, true, null, \"é\\n\"]}", &result),
                 LGD_OK);
    cr_expect_str_eq(lgd_result_json(result), "{\"v\":1,\"method\":\"pair\",\"model\":\"m\","
                                              "\"params\":{\"a\":[1,-2.5,true,null,\"é\\n\"]}}");
    cr_expect_eq(lgd_result_integer(result, "v"), 1);
    cr_expect(isnan(lgd_result_number(result, "method")));
    lgd_result_free(result);
}

Test(client_library, bad_json_is_refused_and_the_next_call_works)
{
    static const char *const bad[] = {"{", "[]", "{} x", "{\"a\":\"\\u0000\"}",
                                      "{\"a\":[[[[[[[[[[[[[[[[[[]]]]]]]]]]]]]]]]]]}"};
    start_echo(1);
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++) {
        cr_expect_eq(lgd_call_json(client, "pair", bad[i], NULL), LGD_ERROR_USAGE, "%s", bad[i]);
        cr_expect(strstr(lgd_error_message(client), "JSON"));
    }
    cr_expect_eq(lgd_call(client, "status", NULL, 0, NULL), LGD_OK);
}

Test(client_library, replies_find_their_calls_in_any_order)
{
    static const char *const ids[] = {"one", "two", "three"};
    lgd_pending *pending[G_N_ELEMENTS(ids)];

    start_echo(G_N_ELEMENTS(ids));
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++)
        cr_assert_eq(lgd_send(client, "submit", NULL, 0, ids[i], &pending[i]), LGD_OK);
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
        lgd_result *result = NULL;
        cr_assert_eq(lgd_receive(client, pending[i], &result), LGD_OK);
        cr_expect_str_eq(lgd_result_string(result, "id"), ids[i]);
        lgd_result_free(result);
    }
}

Test(client_library, submit_gets_an_id_and_refuses_too_much_text)
{
    enum { TOO_MUCH = 64 << 20 };
    g_autofree char *text = g_malloc0(TOO_MUCH);
    lgd_result *result = NULL;

    start_echo(1);
    cr_expect_eq(lgd_submit(client, text, TOO_MUCH, 0, NULL, NULL), LGD_ERROR_BAD_INPUT);
    cr_assert_eq(lgd_submit(client, "a b", 3, LGD_TOKENIZED, NULL, &result), LGD_OK);
    cr_expect_not_null(lgd_result_string(result, "id"));
    cr_expect(strstr(lgd_result_json(result), "{\"text\":\"YSBi\",\"tokenized\":true}"));
    lgd_result_free(result);
}
