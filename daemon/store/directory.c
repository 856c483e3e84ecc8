/* The layout of the state directory. */
#include "daemon/store/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/base/lock_file.h"
#include "daemon/store/internal.h"

static const char model_suffix[] = ".sqlite";

struct Directory {
    char *models, *scratch, *job_limit;
    int lock;
};

static bool make_folder(const char *path, Error *error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return true;
    if (g_mkdir_with_parents(path, 0700) != 0)
        return file_fail("create", path, error);
    return file_sync_directory(path, error);
}

static void empty_folder(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name = NULL; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        unlink(file);
    }
}

/* A kill may have left one, with text that was never acknowledged. */
static void remove_drafts(const Directory *directory)
{
    g_autofree char *suffix = g_strconcat(model_suffix, DRAFT_SUFFIX, NULL);
    g_autoptr(GDir) folder = g_dir_open(directory->models, 0, NULL);
    for (const char *file = NULL; folder && (file = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(directory->models, file, NULL);
        if (g_str_has_suffix(file, suffix))
            unlink(path);
    }
}

Directory *directory_open(const char *path, Error *error)
{
    g_autofree char *root = g_canonicalize_filename(path, NULL);
    g_autofree char *lock = g_build_filename(root, "lock", NULL);
    g_autofree char *what = g_strconcat("the state directory ", root, NULL);
    Directory *directory = g_new0(Directory, 1);
    directory->models = g_build_filename(root, "models", NULL);
    directory->scratch = g_build_filename(root, "lgd-scratch", NULL);
    directory->job_limit = g_build_filename(root, "job-limit", NULL);
    directory->lock = make_folder(root, error) ? lock_file_take(lock, what, error) : -1;
    if (directory->lock < 0 || !make_folder(directory->models, error) ||
        !make_folder(directory->scratch, error)) {
        directory_close(directory);
        return NULL;
    }
    empty_folder(directory->scratch);
    remove_drafts(directory);
    return directory;
}

void directory_close(Directory *directory)
{
    if (!directory)
        return;
    if (directory->lock >= 0)
        close(directory->lock);
    g_free(directory->models);
    g_free(directory->scratch);
    g_free(directory->job_limit);
    g_free(directory);
}

GPtrArray *directory_models(const Directory *directory, Error *error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GDir) folder = g_dir_open(directory->models, 0, &failure);
    if (!folder) {
        error_set(error, ERROR_STORE, "%s", failure->message);
        return NULL;
    }
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    for (const char *file = NULL; (file = g_dir_read_name(folder));) {
        if (!g_str_has_suffix(file, model_suffix))
            continue;
        g_autofree char *name = g_strndup(file, strlen(file) - strlen(model_suffix));
        Error ignored = {0};
        if (frame_check_name(name, "a name", &ignored))
            g_ptr_array_add(names, g_steal_pointer(&name));
    }
    return names;
}

char *directory_model_path(const Directory *directory, const char *model)
{
    return g_strconcat(directory->models, "/", model, model_suffix, NULL);
}

char *directory_scratch_path(const Directory *directory, const char *prefix, const char *name)
{
    return g_strconcat(directory->scratch, "/", prefix, "+", name, NULL);
}

uint64_t directory_job_limit(const Directory *directory)
{
    if (access(directory->job_limit, F_OK) != 0)
        return 1;
    g_autofree char *text = NULL;
    guint64 limit = 0;
    if (g_file_get_contents(directory->job_limit, &text, NULL, NULL) &&
        g_ascii_string_to_unsigned(g_strchomp(text), 10, 1, 1ULL << 52, &limit, NULL))
        return limit;
    /* The counter is damaged. The clock's milliseconds are past any number that it reached. */
    return g_get_real_time() / 1000;
}

bool directory_set_job_limit(const Directory *directory, uint64_t limit, Error *error)
{
    g_autofree char *text = g_strdup_printf("%" PRIu64 "\n", limit);
    g_autoptr(GError) failure = NULL;
    return g_file_set_contents_full(directory->job_limit, text, -1,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0600, &failure) ||
           error_set(error, ERROR_STORE, "%s", failure->message);
}
