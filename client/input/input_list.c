/* Walks directories, and checks that every file can be read. */
#include "client/input/input_list.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/output/terminal.h"

/* Paths left out for one reason, to be reported in one line. */
typedef struct {
    char *first;
    unsigned count;
} LeftOut;

typedef struct {
    GArray *inputs;
    GHashTable *seen; /* device and inode numbers */
    bool keep_repeats;
    LeftOut hidden, repeated, special;
    Error *error;
} Walk;

static bool add_path(Walk *walk, const char *path, bool in_directory);

static bool leave_out(LeftOut *left_out, const char *path)
{
    if (left_out->count++ == 0)
        left_out->first = g_strdup(path);
    return true;
}

static void report(LeftOut *left_out, const char *reason)
{
    if (left_out->count == 1)
        terminal_warn("left out %s: %s", left_out->first, reason);
    else if (left_out->count > 1)
        terminal_warn("left out %s and %u more: %s", left_out->first, left_out->count - 1, reason);
    g_free(left_out->first);
}

static bool refuse_path(const Walk *walk, const char *path)
{
    return error_set(walk->error, ERROR_BAD_INPUT, "%s: %s", path, g_strerror(errno));
}

static int by_bytes(const struct dirent **one, const struct dirent **other)
{
    return strcmp((*one)->d_name, (*other)->d_name);
}

static bool add_directory(Walk *walk, const char *directory)
{
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, NULL, by_bytes);
    bool fine = count >= 0 || refuse_path(walk, directory);
    for (int index = 0; index < count; index++) {
        const char *name = entries[index]->d_name;
        g_autofree char *path = g_build_filename(directory, name, NULL);
        if (*name != '.')
            fine = fine && add_path(walk, path, true);
        else if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            leave_out(&walk->hidden, path);
        free(entries[index]);
    }
    free(entries);
    return fine;
}

static char *identity_of(const struct stat *status)
{
    return g_strdup_printf("%ju %ju", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino);
}

static bool add_path(Walk *walk, const char *path, bool in_directory)
{
    struct stat status = {0};
    if (strcmp(path, "-") != 0 && (stat(path, &status) != 0 || access(path, R_OK) != 0))
        return refuse_path(walk, path);
    bool is_directory = S_ISDIR(status.st_mode);
    g_autofree char *real = is_directory || S_ISREG(status.st_mode) ? realpath(path, NULL) : NULL;
    if (!real && in_directory)
        return leave_out(&walk->special, path);
    /* Links inside a directory may form a loop. */
    if (real && !g_hash_table_add(walk->seen, identity_of(&status)) &&
        (in_directory || !walk->keep_repeats))
        return leave_out(&walk->repeated, path);
    if (is_directory)
        return add_directory(walk, path);
    uint64_t size = real ? status.st_size : 0;
    Input input = {g_strdup(path), g_steal_pointer(&real), size, in_directory};
    g_array_append_val(walk->inputs, input);
    return true;
}

static void clear_input(gpointer input)
{
    g_free(((Input *)input)->path);
    g_free(((Input *)input)->real_path);
}

GArray *input_list(char **paths, bool keep_repeats, Error *error)
{
    g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(Input));
    g_array_set_clear_func(inputs, clear_input);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Walk walk = {.inputs = inputs, .seen = seen, .keep_repeats = keep_repeats, .error = error};
    bool fine = *paths || error_set(error, ERROR_USAGE, "name a file, or - for standard input");
    for (char **path = paths; fine && *path; path++) {
        if (keep_repeats)
            g_hash_table_remove_all(seen);
        fine = add_path(&walk, *path, false);
    }
    report(&walk.hidden, "hidden");
    report(&walk.repeated, "listed already, by this name or another");
    report(&walk.special, "not a regular file");
    if (fine && inputs->len == 0)
        fine = error_set(error, ERROR_BAD_INPUT, "%s holds no files", *paths);
    return fine ? g_steal_pointer(&inputs) : NULL;
}

const char *input_name(const Input *input)
{
    return strcmp(input->path, "-") == 0 ? "standard input" : input->path;
}

bool input_open(const Input *input, Cutter *cutter, const Value *options, bool prompt, Error *error)
{
    if (cutter_open(cutter, input->path, options, prompt, error))
        return true;
    if (input->in_directory && cutter->text.file && text_file_is_binary(cutter->text.file)) {
        terminal_warn("left out %s: a binary file, or UTF-16 that needs --encoding", input->path);
        *error = (Error){0};
    }
    return false;
}
