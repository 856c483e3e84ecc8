/* Several output files that are committed together. */
#include "client/output/export/destination.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct Destination {
    char *path;
    char *staging; /* a new directory's name until it is committed; else NULL */
    const char *const *names;
    GPtrArray *files, *paths;
};

static bool fail(const char *path, Error *error)
{
    return error_set(error, ERROR_STORE, "cannot write %s: %s", path, g_strerror(errno));
}

static bool prepare_directory(Destination *destination, Error *error)
{
    char *path = destination->path;
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/'; length--)
        path[length - 1] = '\0';
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    struct stat status;
    if (lstat(path, &status) == 0)
        return error_set(error, ERROR_USAGE, "this format is a directory, and %s is not one", path);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *staging = g_build_filename(parent, ".lgctl-XXXXXX", NULL);
    if (!g_mkdtemp_full(staging, 0777))
        return fail(path, error);
    destination->staging = g_steal_pointer(&staging);
    return true;
}

Destination *destination_open(const char *path, bool is_directory, const char *const *names,
                              Error *error)
{
    g_autoptr(Destination) destination = g_new(Destination, 1);
    *destination =
        (Destination){.path = g_strdup(path),
                      .names = names,
                      .files = g_ptr_array_new_with_free_func((GDestroyNotify)output_file_free),
                      .paths = g_ptr_array_new_with_free_func(g_free)};
    if (is_directory && !prepare_directory(destination, error))
        return NULL;
    for (const char *const *name = names; *name; name++) {
        char *final =
            is_directory ? g_build_filename(path, *name, NULL) : g_strconcat(path, *name, NULL);
        g_ptr_array_add(destination->paths, final);
        g_autofree char *staged =
            destination->staging ? g_build_filename(destination->staging, *name, NULL) : NULL;
        OutputFile *file = output_file_open(staged ? staged : final, error);
        if (!file)
            return NULL;
        g_ptr_array_add(destination->files, file);
    }
    return g_steal_pointer(&destination);
}

void destination_free(Destination *destination)
{
    g_ptr_array_unref(destination->files);
    if (destination->staging) {
        for (const char *const *name = destination->names; *name; name++) {
            g_autofree char *staged = g_build_filename(destination->staging, *name, NULL);
            unlink(staged);
        }
        rmdir(destination->staging);
    }
    g_ptr_array_unref(destination->paths);
    g_free(destination->staging);
    g_free(destination->path);
    g_free(destination);
}

FILE *destination_stream(const Destination *destination, size_t index)
{
    return output_file_stream(destination->files->pdata[index]);
}

const GPtrArray *destination_paths(const Destination *destination)
{
    return destination->paths;
}

/* Finds a full disk while the old files are still in place. Pipes cannot be synced. */
static bool sync_stream(FILE *stream, const char *path, Error *error)
{
    if (fflush(stream) != 0 || (fsync(fileno(stream)) != 0 && errno != EINVAL && errno != EROFS))
        return fail(path, error);
    if (ferror(stream))
        return error_set(error, ERROR_STORE, "cannot write %s: a write failed; is the disk full?",
                         path);
    return true;
}

bool destination_commit(Destination *destination, Error *error)
{
    for (guint i = 0; i < destination->files->len; i++)
        if (!sync_stream(destination_stream(destination, i), destination->paths->pdata[i], error))
            return false;
    for (guint i = destination->files->len; i-- > 0;)
        if (!output_file_commit(destination->files->pdata[i], error))
            return false;
    if (destination->staging && rename(destination->staging, destination->path) != 0)
        return fail(destination->path, error);
    g_clear_pointer(&destination->staging, g_free);
    return true;
}
