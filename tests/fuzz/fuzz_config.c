/* The configuration's parser. A refusal names the file, and accepted numbers are in range. */
#include "daemon/settings/config.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GBytes) contents = g_bytes_new(data, size);
    Error error = {0};
    g_autoptr(Config) config = config_parse(contents, "lgd.json", &error);
    if (!config) {
        g_assert(error.code == ERROR_USAGE && g_str_has_prefix(error.message, "lgd.json:"));
        g_assert(g_utf8_validate(error.message, -1, NULL));
        return 0;
    }
    for (const Setting *setting = config_settings; setting->name; setting++) {
        if (setting->type != SETTING_INTEGER && setting->type != SETTING_SIZE)
            continue;
        uint64_t value = G_STRUCT_MEMBER(uint64_t, config, setting->offset);
        g_assert(value >= setting->minimum && value <= setting->maximum);
    }
    return 0;
}
