/* The files that remember unfinished runs. */
#include "client/input/attempt.h"

#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DESCRIPTION_DIGITS = 32, TRIES = 8 };

/* The lock may come just after the file's owner has removed it. */
static bool claim(Attempt *attempt, const char *directory, const char *name, int flags)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    int lock = open(path, O_RDWR | O_CLOEXEC | flags, S_IRUSR | S_IWUSR);
    if (lock < 0)
        return false;
    struct stat status;
    if (flock(lock, LOCK_EX | LOCK_NB) != 0 || fstat(lock, &status) != 0 || status.st_nlink == 0) {
        close(lock);
        return false;
    }
    *attempt = (Attempt){g_strdup(name), flags == 0, g_steal_pointer(&path), lock};
    return true;
}

static bool adopt(Attempt *attempt, const char *directory, const char *prefix)
{
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    for (const char *name = NULL; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_prefix(name, prefix) && g_str_is_ascii(name) &&
            claim(attempt, directory, name, 0))
            return true;
    return false;
}

Attempt *attempt_begin(const char *description)
{
    g_autofree char *directory = g_build_filename(g_get_user_state_dir(), "lgd/unfinished", NULL);
    g_autofree char *prefix = g_compute_checksum_for_string(G_CHECKSUM_SHA256, description, -1);
    prefix[DESCRIPTION_DIGITS] = '\0';
    Attempt *attempt = g_new0(Attempt, 1);
    if (adopt(attempt, directory, prefix))
        return attempt;

    g_mkdir_with_parents(directory, S_IRWXU);
    /* Another run can adopt a new file before it is locked. */
    for (int tries = 1; !attempt->name; tries++) {
        g_autofree char *nonce = g_uuid_string_random();
        g_autofree char *name = g_strconcat(prefix, "-", nonce, NULL);
        if (!claim(attempt, directory, name, O_CREAT | O_EXCL) && tries == TRIES)
            attempt->name = g_steal_pointer(&name);
    }
    /* The name must outlast a power cut, as the text sent under it will. */
    if (attempt->path)
        fsync(attempt->lock);
    return attempt;
}

void attempt_end(Attempt *attempt, bool finished)
{
    if (attempt->path && finished)
        unlink(attempt->path);
    if (attempt->path)
        close(attempt->lock);
    g_free(attempt->path);
    g_free(attempt->name);
    g_free(attempt);
}
