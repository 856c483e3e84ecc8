/* The table of settings. It drives parsing, reloading and the table in config/README.md. */
#include <stddef.h>

#include "daemon/settings/config.h"
#include "kernels/base/abi.h"

#define SETTING(key, kind) .name = #key, .type = SETTING_##kind, .offset = offsetof(Config, key)
#define ADDRESSES                                        \
    .pattern = "ipc://.+|(tls\\+)?tcp[46]?://.*:[0-9]+", \
    .expected = "ipc://PATH, tcp://HOST:PORT or tls+tcp://HOST:PORT"
#define PATH .pattern = ".+", .expected = "a path"

const Setting config_settings[] = {
    {SETTING(listen, STRINGS), ADDRESSES,
     .summary = "Addresses to serve: `ipc://PATH`, `tcp://HOST:PORT` or `tls+tcp://HOST:PORT`. "
                "By default `$LGD_URL`, else a socket in `$XDG_RUNTIME_DIR/lgd` or `/tmp/lgd-UID`"},
    {SETTING(listen_read_only, STRINGS), ADDRESSES, .fallback = "[]",
     .summary = "Further addresses, whose clients can neither change a model nor cancel a job"},
    {SETTING(socket_mode, STRING), .fallback = "\"0660\"", .pattern = "0?[0-7]{3}",
     .expected = "an octal mode such as \"0660\"", .summary = "The permissions of `ipc` sockets"},
    {SETTING(socket_group, STRING), .pattern = ".+", .expected = "a group's name",
     .summary = "The group of `ipc` sockets; by default the daemon's"},
    {SETTING(allow_plain_tcp, BOOL), .fallback = "false",
     .summary = "Allows `tcp` beyond loopback, where anyone who reaches the port is let in"},
    {SETTING(tls_certificate, STRING), PATH, .reloads = true,
     .summary = "The daemon's certificate chain for `tls+tcp`, a PEM file"},
    {SETTING(tls_key, STRING), PATH, .reloads = true,
     .summary = "That certificate's private key, a PEM file"},
    {SETTING(tls_client_ca, STRING), PATH, .reloads = true,
     .summary = "The authorities that sign clients' certificates, a PEM file. No other client is "
                "let in"},
    {SETTING(state, STRING), PATH,
     .summary = "Where models are kept. By default `$STATE_DIRECTORY`, else `~/.local/state/lgd`"},
    {SETTING(device, STRING), .fallback = "\"auto\"", .pattern = "auto|gpu|cpu|[0-9]{1,6}",
     .expected = "auto, gpu, cpu or a device's index",
     .summary = "`auto`, `gpu`, `cpu`, or an index from `lgctl devices`"},
    {SETTING(memory_budget, SIZE), .fallback = "0", .maximum = 1ULL << 52, .reloads = true,
     .summary = "Device memory for all models together; 0 is nine tenths of the device's"},
    {SETTING(prune, BOOL), .fallback = "false", .reloads = true,
     .summary = "When new text does not fit the budget, drop rare pairs instead of refusing it"},
    {SETTING(window, INTEGER), .fallback = "6", .minimum = 1, .maximum = MAX_WINDOW,
     .reloads = true, .summary = "How far apart a pair's words may stand, in new models"},
    {SETTING(grammars_kept, INTEGER), .fallback = "16", .minimum = 1, .maximum = 1000,
     .reloads = true,
     .summary = "How many grammars each model keeps, for `rollback` and `--grammar`"},
    {SETTING(background_learning, BOOL), .fallback = "false", .reloads = true,
     .summary = "Runs `learn` by itself, with each model's last settings, when new text has come. "
                "`lgctl background` switches one model"},
    {SETTING(background_tokens, INTEGER), .fallback = "100000", .minimum = 1, .maximum = 1ULL << 52,
     .reloads = true, .summary = "How many new tokens start background learning"},
    {SETTING(background_delay_seconds, INTEGER), .fallback = "10", .maximum = 86400,
     .reloads = true,
     .summary = "How long a model must have been left unchanged before that. Under steady changes "
                "it starts after 12 times as long"},
    {SETTING(max_queue, INTEGER), .fallback = "256", .minimum = 1, .maximum = 65536,
     .reloads = true,
     .summary =
         "How many queries, changes and jobs may each be waiting for one model, and how many "
         "`wait`s and `watch`es in all, before the reply is `busy`"},
    {SETTING(max_queue_bytes, SIZE), .fallback = "\"512MiB\"", .minimum = 1, .maximum = 1ULL << 52,
     .reloads = true,
     .summary = "The same limit on the waiting requests' total size. One model gets at most half"},
    {SETTING(send_timeout_seconds, INTEGER), .fallback = "60", .minimum = 1, .maximum = 86400,
     .reloads = true, .summary = "How long a client may leave its replies unread"},
    {SETTING(log_level, STRING), .fallback = "\"info\"", .pattern = "error|warning|info|debug",
     .expected = "error, warning, info or debug", .reloads = true,
     .summary = "`error`, `warning`, `info`, or `debug`, which logs every request"},
    {0},
};
