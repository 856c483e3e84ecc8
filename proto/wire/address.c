/* The default socket's address. */
#include "proto/wire/address.h"

#include <errno.h>
#include <glib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char ipc_scheme[] = "ipc://";

static const char *nonempty_variable(const char *name)
{
    const char *value = g_getenv(name);
    return value && *value ? value : NULL;
}

static char *temporary_directory(void)
{
    return g_strdup_printf("/tmp/lgd-%lu", (unsigned long)geteuid());
}

char *address_default(void)
{
    const char *url = nonempty_variable("LGD_URL");
    const char *runtime = nonempty_variable("XDG_RUNTIME_DIR");

    if (url)
        return g_strdup(url);
    g_autofree char *directory =
        runtime ? g_build_filename(runtime, "lgd", NULL) : temporary_directory();
    return g_strconcat(ipc_scheme, directory, "/lgd.sock", NULL);
}

/* A socket behind a closed directory counts, so that the user hears "permission denied". */
static bool may_exist(const char *url)
{
    return access(address_path(url), F_OK) == 0 || errno == EACCES;
}

char *address_find(void)
{
    g_autofree char *url = address_default();
    if (!nonempty_variable("LGD_URL") && !may_exist(url) && may_exist(ADDRESS_SYSTEM))
        return g_strdup(ADDRESS_SYSTEM);
    return g_steal_pointer(&url);
}

const char *address_path(const char *url)
{
    return g_str_has_prefix(url, ipc_scheme) ? url + strlen(ipc_scheme) : NULL;
}

bool address_check_private(const char *url, Error *error)
{
    if (!address_path(url))
        return true;
    g_autofree char *directory = g_path_get_dirname(address_path(url));
    g_autofree char *temporary = temporary_directory();
    struct stat status;

    if (strcmp(directory, temporary) != 0 || lstat(directory, &status) != 0)
        return true;
    if (S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
        (status.st_mode & (S_IWGRP | S_IWOTH)) == 0)
        return true;
    return error_set(error, ERROR_DENIED,
                     "%s is not a directory of yours alone: remove it, or set LGD_URL", directory);
}
