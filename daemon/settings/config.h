/* The daemon's settings: defaults, then the JSON file, then the flags. Only the loop's thread
 * touches a server's configuration; requests take along copies of what they need. */
#pragma once

#include <glib.h>
#include <stdint.h>

#include "proto/wire/error.h"

typedef enum {
    SETTING_BOOL,    /* bool */
    SETTING_INTEGER, /* uint64_t */
    SETTING_SIZE,    /* uint64_t, given as bytes or as "8GiB" */
    SETTING_STRING,  /* char *, or NULL */
    SETTING_STRINGS, /* GStrv */
} SettingType;

typedef struct {
    const char *name; /* NULL ends the table */
    SettingType type;
    size_t offset;        /* in Config */
    const char *fallback; /* JSON; NULL where the summary tells the default */
    uint64_t minimum, maximum;
    const char *pattern, *expected; /* a regular expression for strings, and it in words */
    bool reloads;                   /* on SIGHUP; the others need a restart */
    const char *summary;
} Setting;

extern const Setting config_settings[];

typedef struct {
    GStrv listen, listen_read_only;
    char *socket_mode, *socket_group;
    bool allow_plain_tcp;
    char *tls_certificate, *tls_key, *tls_client_ca;
    char *state, *device, *log_level;
    uint64_t memory_budget, window, grammars_kept;
    bool prune;
    uint64_t max_queue, max_queue_bytes, send_timeout_seconds;
    bool background_learning;
    uint64_t background_tokens, background_delay_seconds;
} Config;

/* The command line. Any may be NULL. */
typedef struct {
    char *config, *state, *device, *memory_budget;
    GStrv listen;
    gboolean prune;
} Flags;

/* These fail with an ERROR_USAGE that names the file, line and key, or the flag. */
Config *config_load(const Flags *flags, Error *error);
Config *config_parse(GBytes *contents, const char *file_name, Error *error);

void config_free(Config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, config_free)

/* Takes over the settings that reload, and logs each other one that differs. */
void config_update(Config *config, Config *fresh);
