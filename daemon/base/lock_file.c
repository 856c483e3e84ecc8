#include "daemon/base/lock_file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <unistd.h>

int lock_file_take(const char *path, const char *what, Error *error)
{
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600);
    if (file >= 0 && flock(file, LOCK_EX | LOCK_NB) == 0)
        return file;
    if (errno == EWOULDBLOCK)
        error_set(error, ERROR_CONFLICT, "another lgd is already using %s", what);
    else
        error_set(error, ERROR_STORE, "cannot lock %s: %s", path, g_strerror(errno));
    if (file >= 0)
        close(file);
    return -1;
}
