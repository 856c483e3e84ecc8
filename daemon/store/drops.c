/* The file has one hash a line, oldest first. */
#include "daemon/store/drops.h"

#include <glib.h>
#include <string.h>

enum { DROPS_KEPT = 1024, DIGITS = 32, LINE_BYTES = DIGITS + 1 };

struct Drops {
    char *path;
    GMutex lock; /* over changes to `lines` */
    GString *lines;
};

Drops *drops_load(const char *state)
{
    Drops *drops = g_new0(Drops, 1);
    g_autofree char *text = NULL;
    g_mutex_init(&drops->lock);
    drops->path = g_build_filename(state, "drops", NULL);
    g_file_get_contents(drops->path, &text, NULL, NULL);
    drops->lines = g_string_new(text);
    return drops;
}

void drops_free(Drops *drops)
{
    g_mutex_clear(&drops->lock);
    g_string_free(drops->lines, TRUE);
    g_free(drops->path);
    g_free(drops);
}

static char *line_for(const char *model, const char *id)
{
    g_autofree char *key = g_strconcat(model, " ", id, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    return g_strdup_printf("%.*s\n", DIGITS, hash);
}

bool drops_contain(Drops *drops, const char *model, const char *id)
{
    g_autofree char *line = line_for(model, id);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&drops->lock);
    return strstr(drops->lines->str, line) != NULL;
}

bool drops_add(Drops *drops, const char *model, const char *id, Error *error)
{
    g_autofree char *line = line_for(model, id);
    g_mutex_lock(&drops->lock);
    GString *lines = g_string_append(drops->lines, line);
    if (lines->len > DROPS_KEPT * LINE_BYTES)
        g_string_erase(lines, 0, (gssize)lines->len - DROPS_KEPT * LINE_BYTES);
    g_mutex_unlock(&drops->lock);

    g_autoptr(GError) failure = NULL;
    return g_file_set_contents_full(drops->path, lines->str, (gssize)lines->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE,
                                    0600, &failure) ||
           error_set(error, ERROR_STORE, "%s", failure->message);
}
