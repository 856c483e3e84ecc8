/* Reads settings, by their table, from the defaults, a JSON file and the flags. */
#include "daemon/settings/config.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "daemon/base/log.h"
#include "daemon/settings/config_text.h"
#include "proto/wire/address.h"

enum { MAX_FILE_BYTES = 1 << 20 };

#define VALUE(type, config, setting) G_STRUCT_MEMBER(type, config, (setting)->offset)

static const Setting *setting_named(const char *name)
{
    for (const Setting *setting = config_settings; setting->name; setting++)
        if (strcmp(setting->name, name) == 0)
            return setting;
    return NULL;
}

/* "512MiB", "1.5 G" or "4096" in bytes; -1 for anything else. */
static double size_in_text(const char *text)
{
    static const char units[] = "KMGT";
    if (!g_regex_match_simple("^[0-9]+(\\.[0-9]+)? ?([KMGT](iB)?)?$", text, 0, 0))
        return -1;
    char *unit = NULL;
    double number = g_ascii_strtod(text, &unit);
    unit += *unit == ' ';
    const char *found = *unit ? strchr(units, *unit) : NULL;
    return floor(ldexp(number, found ? 10 * (int)(found - units + 1) : 0));
}

static bool read_number(const Setting *setting, const cJSON *json, uint64_t *value, Error *error)
{
    bool is_size = setting->type == SETTING_SIZE;
    double number = cJSON_IsNumber(json) ? json->valuedouble : -1;
    if (is_size && cJSON_IsString(json))
        number = size_in_text(json->valuestring);
    if (number >= (double)setting->minimum && number <= (double)setting->maximum &&
        number == floor(number)) {
        *value = (uint64_t)number;
        return true;
    }
    if (is_size)
        return error_set(error, ERROR_USAGE, "must be a number of bytes, or a size like \"8GiB\"");
    return error_set(error, ERROR_USAGE, "must be a whole number from %" PRIu64 " to %" PRIu64,
                     setting->minimum, setting->maximum);
}

static char *read_string(const Setting *setting, const cJSON *json, Error *error)
{
    g_autofree char *whole = g_strdup_printf("\\A(%s)\\z", setting->pattern);
    /* A device's index may stand without quotes. */
    bool is_index = cJSON_IsNumber(json) && setting->offset == offsetof(Config, device);
    g_autofree char *text =
        is_index ? g_strdup_printf("%g", json->valuedouble) : g_strdup(cJSON_GetStringValue(json));
    if (!text)
        error_set(error, ERROR_USAGE, "must be a string: %s", setting->expected);
    else if (!g_regex_match_simple(whole, text, G_REGEX_RAW, 0))
        error_set(error, ERROR_USAGE, "must be %s, not \"%s\"", setting->expected, text);
    else
        return g_steal_pointer(&text);
    return NULL;
}

/* One string counts as a list of one. */
static GStrv read_strings(const Setting *setting, const cJSON *json, Error *error)
{
    int count = cJSON_IsArray(json) ? cJSON_GetArraySize(json) : 1;
    GStrv strings = g_new0(char *, count + 1);
    const cJSON *item = cJSON_IsArray(json) ? json->child : json;
    for (int i = 0; i < count && error->code == ERROR_NONE; i++, item = item->next)
        strings[i] = read_string(setting, item, error);
    return strings;
}

static void clear_setting(Config *config, const Setting *setting)
{
    if (setting->type == SETTING_STRING)
        g_free(VALUE(char *, config, setting));
    else if (setting->type == SETTING_STRINGS)
        g_strfreev(VALUE(GStrv, config, setting));
}

static bool set(Config *config, const Setting *setting, const cJSON *json, Error *error)
{
    clear_setting(config, setting);
    if (setting->type == SETTING_STRING)
        VALUE(char *, config, setting) = read_string(setting, json, error);
    else if (setting->type == SETTING_STRINGS)
        VALUE(GStrv, config, setting) = read_strings(setting, json, error);
    else if (setting->type != SETTING_BOOL)
        read_number(setting, json, &VALUE(uint64_t, config, setting), error);
    else if (cJSON_IsBool(json))
        VALUE(bool, config, setting) = cJSON_IsTrue(json);
    else
        error_set(error, ERROR_USAGE, "must be true or false");
    return error->code == ERROR_NONE;
}

static Config *config_new(Error *error)
{
    Config *config = g_new0(Config, 1);
    for (const Setting *setting = config_settings; setting->name; setting++) {
        g_autoptr(cJSON) fallback = setting->fallback ? cJSON_Parse(setting->fallback) : NULL;
        if (fallback)
            set(config, setting, fallback, error);
    }
    config->listen = g_new0(char *, 2);
    config->listen[0] = address_default();
    const char *state = g_getenv("STATE_DIRECTORY");
    config->state = state && *state ? g_strndup(state, strcspn(state, ":"))
                                    : g_build_filename(g_get_user_state_dir(), "lgd", NULL);
    return config;
}

void config_free(Config *config)
{
    for (const Setting *setting = config_settings; config && setting->name; setting++)
        clear_setting(config, setting);
    g_free(config);
}

static bool set_key(Config *config, const cJSON *root, const cJSON *item, Error *error)
{
    const Setting *setting = setting_named(item->string);
    if (!setting)
        return error_set(error, ERROR_USAGE, "unknown setting; `lgd --help` lists them");
    if (cJSON_GetObjectItemCaseSensitive(root, item->string) != item)
        return error_set(error, ERROR_USAGE, "it is set twice");
    return cJSON_IsNull(item) || set(config, setting, item, error);
}

Config *config_parse(GBytes *contents, const char *file_name, Error *error)
{
    g_autofree char *text = config_text_decode(contents, file_name, error);
    g_autoptr(cJSON) root = text ? config_text_parse(text, file_name, error) : NULL;
    if (!root)
        return NULL;
    g_autoptr(Config) config = config_new(error);
    unsigned index = 0;
    for (const cJSON *item = root->child; item; item = item->next, index++) {
        if (!set_key(config, root, item, error)) {
            error_prefix(error, "%s:%u: \"%.200s\"", file_name, config_text_key_line(text, index),
                         item->string);
            return NULL;
        }
    }
    return g_steal_pointer(&config);
}

static Config *read_file(const char *path, Error *error)
{
    g_autofree char *data = g_malloc(MAX_FILE_BYTES + 1);
    FILE *file = fopen(path, "re");
    size_t size = file ? fread(data, 1, MAX_FILE_BYTES + 1, file) : 0;
    if (!file || ferror(file))
        error_set(error, ERROR_USAGE, "cannot read %s: %s", path, g_strerror(errno));
    else if (size > MAX_FILE_BYTES)
        error_set(error, ERROR_USAGE, "%s is larger than 1 MiB", path);
    if (file)
        fclose(file);
    g_autoptr(GBytes) contents = g_bytes_new_static(data, size);
    return error->code == ERROR_NONE ? config_parse(contents, path, error) : NULL;
}

/* Takes `value` over. */
static bool set_flag(Config *config, const char *name, cJSON *value, Error *error)
{
    g_autoptr(cJSON) owned = value;
    g_autofree char *flag = g_strdelimit(g_strdup(name), "_", '-');
    return set(config, setting_named(name), value, error) || error_prefix(error, "--%s", flag);
}

static bool set_text_flag(Config *config, const char *name, const char *text, Error *error)
{
    return !text || set_flag(config, name, cJSON_CreateString(text), error);
}

Config *config_load(const Flags *flags, Error *error)
{
    g_autoptr(Config) config = flags->config ? read_file(flags->config, error) : config_new(error);
    if (!config || !set_text_flag(config, "state", flags->state, error) ||
        !set_text_flag(config, "device", flags->device, error) ||
        !set_text_flag(config, "memory_budget", flags->memory_budget, error))
        return NULL;
    if (flags->listen && !set_flag(config, "listen",
                                   cJSON_CreateStringArray((const char *const *)flags->listen,
                                                           (int)g_strv_length(flags->listen)),
                                   error))
        return NULL;
    config->prune |= flags->prune;
    if (g_strv_length(config->listen) + g_strv_length(config->listen_read_only) == 0) {
        error_set(error, ERROR_USAGE, "%s: \"listen\": there is no address", flags->config);
        return NULL;
    }
    return g_steal_pointer(&config);
}

static bool is_equal(const Setting *setting, Config *first, Config *second)
{
    if (setting->type == SETTING_BOOL)
        return VALUE(bool, first, setting) == VALUE(bool, second, setting);
    if (setting->type == SETTING_STRING)
        return g_strcmp0(VALUE(char *, first, setting), VALUE(char *, second, setting)) == 0;
    if (setting->type == SETTING_STRINGS)
        return g_strv_equal(VALUE(const char **, first, setting),
                            VALUE(const char **, second, setting));
    return VALUE(uint64_t, first, setting) == VALUE(uint64_t, second, setting);
}

void config_update(Config *config, Config *fresh)
{
    for (const Setting *setting = config_settings; setting->name; setting++) {
        if (is_equal(setting, config, fresh))
            continue;
        if (!setting->reloads) {
            log_line(LEVEL_WARNING, "the new \"%s\" needs a restart", setting->name);
        } else if (setting->type == SETTING_BOOL) {
            VALUE(bool, config, setting) = VALUE(bool, fresh, setting);
        } else if (setting->type == SETTING_INTEGER || setting->type == SETTING_SIZE) {
            VALUE(uint64_t, config, setting) = VALUE(uint64_t, fresh, setting);
        } else {
            clear_setting(config, setting);
            VALUE(void *, config, setting) = g_steal_pointer(&VALUE(void *, fresh, setting));
        }
    }
}
