/* A regular file is written under a temporary name and renamed. Anything else (a FIFO, a device,
 * /dev/stdout) cannot be replaced, and is written in place. */
#include "client/output/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/cli/signals.h"

enum { MAX_LINKS = 40, BUFFER_BYTES = 1 << 18 };

struct OutputFile {
    FILE *stream;
    char *name;      /* as the user gave it */
    char *target;    /* with symbolic links followed */
    char *temporary; /* NULL when written in place, and after the commit */
    char
        buffer[BUFFER_BYTES]; /* for the temporary file, since stdio would write a page at a time */
};

static bool fail(const OutputFile *file, Error *error)
{
    return error_set(error, ERROR_STORE, "cannot write %s: %s", file->name, g_strerror(errno));
}

static bool is_standard_output(const struct stat *status)
{
    struct stat output;
    return fstat(STDOUT_FILENO, &output) == 0 && output.st_dev == status->st_dev &&
           output.st_ino == status->st_ino;
}

/* Unlike realpath, this also follows a link to a file that is not there yet. */
static char *follow_links(const char *path)
{
    char *current = g_strdup(path);
    for (int links = 0; links < MAX_LINKS; links++) {
        g_autofree char *next = g_file_read_link(current, NULL);
        if (!next)
            break;
        g_autofree char *directory = g_path_get_dirname(current);
        g_free(current);
        current =
            g_path_is_absolute(next) ? g_strdup(next) : g_build_filename(directory, next, NULL);
    }
    return current;
}

static FILE *open_temporary(OutputFile *file, const struct stat *replaced)
{
    file->target = follow_links(file->name);
    g_autofree char *directory = g_path_get_dirname(file->target);
    g_autofree char *temporary = g_build_filename(directory, ".lgctl-XXXXXX", NULL);

    if (replaced && access(file->target, W_OK) != 0)
        return NULL;
    int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return NULL;
    file->temporary = g_steal_pointer(&temporary);
    signals_add_unfinished(file->temporary);
    if (replaced)
        (void)fchmod(descriptor, replaced->st_mode & 0777);
    FILE *stream = fdopen(descriptor, "w");
    if (stream)
        (void)setvbuf(stream, file->buffer, _IOFBF, sizeof file->buffer);
    return stream;
}

OutputFile *output_file_open(const char *path, Error *error)
{
    g_autoptr(OutputFile) file = g_new0(OutputFile, 1);
    bool is_dash = !path || strcmp(path, "-") == 0;
    struct stat status;
    bool exists = !is_dash && stat(path, &status) == 0;

    file->name = g_strdup(is_dash ? "standard output" : path);
    if (is_dash || (exists && is_standard_output(&status)))
        file->stream = stdout;
    else if (exists && !S_ISREG(status.st_mode))
        file->stream = fopen(path, "we");
    else
        file->stream = open_temporary(file, exists ? &status : NULL);
    if (file->stream)
        return g_steal_pointer(&file);
    fail(file, error);
    return NULL;
}

FILE *output_file_stream(const OutputFile *file)
{
    return file->stream;
}

static void forget_temporary(OutputFile *file)
{
    signals_forget_unfinished(file->temporary);
    g_clear_pointer(&file->temporary, g_free);
}

/* Not every file system can sync a directory, and the file is in place either way. */
static void sync_directory_of(const char *path)
{
    g_autofree char *directory = g_path_get_dirname(path);
    int descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor >= 0) {
        (void)fsync(descriptor);
        close(descriptor);
    }
}

bool output_file_commit(OutputFile *file, Error *error)
{
    if (fflush(file->stream) != 0)
        return fail(file, error);
    if (ferror(file->stream))
        return error_set(error, ERROR_STORE, "cannot write %s: a write failed; is the disk full?",
                         file->name);
    if (!file->temporary)
        return true;
    if (fsync(fileno(file->stream)) != 0 || rename(file->temporary, file->target) != 0)
        return fail(file, error);
    forget_temporary(file);
    sync_directory_of(file->target);
    return true;
}

void output_file_free(OutputFile *file)
{
    if (!file)
        return;
    if (file->stream && file->stream != stdout)
        fclose(file->stream);
    if (file->temporary) {
        unlink(file->temporary);
        forget_temporary(file);
    }
    g_free(file->name);
    g_free(file->target);
    g_free(file);
}
