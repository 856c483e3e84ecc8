/* lgd's command line. */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "daemon/base/log.h"
#include "daemon/server/net/endpoint.h"
#include "daemon/server/server.h"

static gboolean shows_version, only_checks;

static char *describe_settings(void)
{
    GString *text = g_string_new("Settings, as keys of the JSON file:\n");
    for (const Setting *setting = config_settings; setting->name; setting++)
        g_string_append_printf(text, "  %-26s%s\n", setting->name,
                               setting->fallback ? setting->fallback : "");
    g_string_append(
        text,
        "\nSIGHUP reloads the file and the certificates. SIGTERM stops the daemon cleanly.\n");
    return g_string_free(text, FALSE);
}

/* GLib would convert the help to the C locale's ASCII. */
static void print_as_is(const char *text)
{
    fputs(text, stdout);
}

static bool parse_flags(Flags *flags, int argc, char **argv, Error *error)
{
    const GOptionEntry entries[] = {
        {"config", 0, 0, G_OPTION_ARG_FILENAME, &flags->config, "Read settings from this JSON file",
         "FILE"},
        {"listen", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &flags->listen,
         "Serve on this ipc://, tcp:// or tls+tcp:// address; may be repeated", "URL"},
        {"state", 0, 0, G_OPTION_ARG_FILENAME, &flags->state, "Keep the models here", "DIR"},
        {"device", 0, 0, G_OPTION_ARG_FILENAME, &flags->device, "The OpenCL device to use",
         "auto|gpu|cpu|INDEX"},
        {"memory-budget", 0, 0, G_OPTION_ARG_FILENAME, &flags->memory_budget,
         "Use no more device memory than this, as in 8GiB", "SIZE"},
        {"prune", 0, 0, G_OPTION_ARG_NONE, &flags->prune,
         "Drop rare pairs when new text does not fit the budget", NULL},
        {"check", 0, 0, G_OPTION_ARG_NONE, &only_checks, "Check the configuration, and exit", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &shows_version, "Print the release, and exit", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autofree char *settings = describe_settings();
    g_autoptr(GError) failure = NULL;
    g_set_print_handler(print_as_is);
    g_option_context_set_summary(context, "Learns a language's grammar from raw text, on a GPU. "
                                          "lgctl talks to it.");
    g_option_context_set_description(context, settings);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, &failure))
        return error_set(error, ERROR_USAGE, "%s; see lgd --help", failure->message);
    return argc == 1 ||
           error_set(error, ERROR_USAGE, "unexpected argument \"%s\"; see lgd --help", argv[1]);
}

static void tune_process(void)
{
    /* Each batch needs buffers of megabytes, which are reused rather than mapped afresh. */
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
    /* Else each of the pool's many threads would keep such buffers of its own. */
    mallopt(M_ARENA_MAX, 4);
    /* Every client takes a descriptor, and every model four. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = MAX(files.rlim_cur, MIN(files.rlim_max, 65536));
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static int run(Flags *flags, int argc, char **argv)
{
    Error error = {0};
    bool is_parsed = parse_flags(flags, argc, argv, &error);
    if (is_parsed && shows_version) {
        printf("lgd %s\n", LGD_VERSION);
        return EXIT_SUCCESS;
    }
    g_autoptr(Config) config = is_parsed ? config_load(flags, &error) : NULL;
    if (!config || !endpoints_check(config, &error) ||
        (only_checks && !tls_check(config, &error))) {
        log_line(LEVEL_ERROR, "%s", error.message);
        return EXIT_USAGE;
    }
    tune_process();
    return only_checks ? EXIT_SUCCESS : server_run(flags, config);
}

int main(int argc, char **argv)
{
    Flags flags = {0};
    int status = run(&flags, argc, argv);
    g_free(flags.config);
    g_free(flags.state);
    g_free(flags.device);
    g_free(flags.memory_budget);
    g_strfreev(flags.listen);
    return status;
}
