/* Dense vectors in word2vec's text format. */
#include <math.h>

#include "client/output/export/formats.h"
#include "client/output/terminal.h"

enum { VALUE_BYTES = sizeof " -0.1234" - 1 };

/* A value lies between -1 and 1, and gets four decimals. */
static char *append_value(char *at, float value)
{
    unsigned parts = (unsigned)(fminf(fabsf(value), 1) * 10000 + 0.5F);
    *at++ = ' ';
    *at = '-';
    at += value < 0 && parts > 0;
    at[0] = (char)('0' + parts / 10000);
    at[1] = '.';
    at[2] = (char)('0' + parts / 1000 % 10);
    at[3] = (char)('0' + parts / 100 % 10);
    at[4] = (char)('0' + parts / 10 % 10);
    at[5] = (char)('0' + parts % 10);
    return at + 6;
}

void write_dense_vectors(Export *export)
{
    Snapshot *snapshot = export->snapshot;
    GPtrArray *names = export_names(export, "word_names");
    size_t width = field_uint(export->options, "dimensions"), row_size = width * sizeof(float);
    size_t height = snapshot_table_size(snapshot, "dense_vectors") / row_size;
    const float *values = snapshot_rows(snapshot, "dense_vectors", height, row_size);
    if (!snapshot_ok(snapshot) || height > names->len)
        return;

    FILE *file = export->files[0];
    g_autofree char *line = g_malloc(width * VALUE_BYTES + 1);
    put_count(file, height, ' ');
    put_count(file, width, '\n');
    for (size_t row = 0; row < height && snapshot_ok(snapshot) && export_count_row(export); row++) {
        char *end = line;
        for (size_t column = 0; column < width; column++)
            end = append_value(end, values[row * width + column]);
        *end++ = '\n';
        fputs_unlocked(names->pdata[row], file);
        fwrite_unlocked(line, 1, end - line, file);
    }
    pack_uint(export->report, "rare_words", names->len - height);
    if (height < names->len)
        terminal_warn("words too rare for a vector (see --min-count): %zu", names->len - height);
}
