/* The steps that every export takes, and the report at its end. */
#include "client/output/export/export.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "client/cli/signals.h"
#include "client/output/export/destination.h"
#include "client/output/terminal.h"
#include "proto/wire/counted.h"

enum { MOST_WORDS_SHOWN = 20 };

GPtrArray *export_names(Export *export, const char *table)
{
    GPtrArray *names = snapshot_names(export->snapshot, table);
    if (!isatty(fileno(export->files[0])))
        return names;
    for (guint i = 0; i < names->len; i++) {
        names->pdata[i] = terminal_safe(names->pdata[i]);
        g_ptr_array_add(export->escaped, names->pdata[i]);
    }
    return names;
}

void export_leave_out(Export *export, const char *word, const char *reason)
{
    LeftOut entry = {word, reason};
    g_array_append_val(export->left_out, entry);
}

bool export_count_row(Export *export)
{
    export->rows++;
    return !ferror_unlocked(export->files[0]);
}

void put_text(FILE *file, const char *text, char after)
{
    for (; *text; text++)
        putc_unlocked(*text, file);
    putc_unlocked(after, file);
}

static void put_digits(FILE *file, uint64_t number, int fewest_digits, char after)
{
    char digits[24] = {0};
    char *first = digits + sizeof digits - 1;
    for (; number > 0 || fewest_digits > 0; number /= 10, fewest_digits--)
        *--first = (char)('0' + number % 10);
    put_text(file, first, after);
}

void put_count(FILE *file, uint64_t count, char after)
{
    put_digits(file, count, 1, after);
}

void put_decimal(FILE *file, double value, char after)
{
    uint64_t millionths = (uint64_t)llround(fabs(value) * 1e6);
    if (value < 0 && millionths > 0)
        putc_unlocked('-', file);
    put_digits(file, millionths / 1000000, 1, '.');
    put_digits(file, millionths % 1000000, 6, after);
}

static Snapshot *open_snapshot(Invocation *invocation, const Format *format)
{
    const Value *options = invocation->options;
    bool of_classes = format->of_classes || field_bool(options, "classes");
    g_autofree char *list =
        g_strjoin(" ", format->tables, of_classes ? format->class_tables : NULL, NULL);
    g_auto(GStrv) tables = g_strsplit(list, " ", -1);
    g_autoptr(Packer) params = packer_new();
    pack_bool(params, "classes", of_classes);
    bool is_usual = format->usual_min_count && !value_field(invocation->given, "min_count");
    pack_uint(params, "min_count",
              is_usual ? format->usual_min_count : field_uint(options, "min_count"));
    pack_uint(params, "dimensions", field_uint(options, "dimensions"));
    pack_array(params, "tables");
    for (char **table = tables; *table; table++)
        pack_string(params, NULL, *table);
    pack_end(params);
    return snapshot_open(invocation, params);
}

static void pack_report(const Export *export, const Format *format, const GPtrArray *paths)
{
    Packer *report = export->report;
    pack_string(report, "format", format->name);
    pack_uint(report, "rows", export->rows);
    pack_string(report, "digest", field_string(snapshot_state(export->snapshot), "digest"));
    pack_array(report, "files");
    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *path = g_utf8_make_valid(paths->pdata[i], -1);
        pack_string(report, NULL, path);
    }
    pack_end(report);
    pack_array(report, "left_out");
    for (guint i = 0; i < export->left_out->len; i++) {
        pack_map(report, NULL);
        pack_string(report, "word", g_array_index(export->left_out, LeftOut, i).word);
        pack_string(report, "reason", g_array_index(export->left_out, LeftOut, i).reason);
        pack_end(report);
    }
    pack_end(report);
}

static void warn_of_left_out(const GArray *left_out)
{
    for (guint i = 0; i < MIN(left_out->len, MOST_WORDS_SHOWN); i++)
        terminal_warn("left out %s: %s", g_array_index(left_out, LeftOut, i).word,
                      g_array_index(left_out, LeftOut, i).reason);
    if (left_out->len > MOST_WORDS_SHOWN)
        terminal_warn("left out %s in all; --json lists them", counted(left_out->len, "word"));
}

static void print_report(Invocation *invocation, Export *export, const Format *format,
                         const Destination *destination, const char *path)
{
    warn_of_left_out(export->left_out);
    if (invocation->json) {
        pack_report(export, format, destination_paths(destination));
        g_autoptr(GBytes) bytes = packer_finish(export->report);
        g_autoptr(Message) report = message_decode(bytes, g_bytes_get_size(bytes), export->error);
        if (report)
            invocation_print(invocation, message_root(report), NULL);
    } else if (export->files[0] != stdout) {
        terminal_print("wrote %" PRIu64 " %s to %s\n", export->rows, format->unit, path);
    }
}

static bool check_stream(const Invocation *invocation, const Format *format, FILE *file,
                         Error *error)
{
    if (file == stdout && invocation->json)
        return error_set(error, ERROR_USAGE, "--json and the export cannot share standard output");
    if (format->is_binary && isatty(fileno(file)))
        return error_set(error, ERROR_USAGE, "%s is binary, and not for a terminal", format->name);
    return true;
}

static void write_files(Invocation *invocation, Snapshot *snapshot, const Format *format,
                        const char *path)
{
    static const char *const one_file[] = {"", NULL};
    const char *const *names = format->files[0] ? format->files : one_file;
    Error *error = &invocation->error;
    g_autoptr(Destination) destination = destination_open(path, format->is_directory, names, error);
    if (!destination ||
        !check_stream(invocation, format, destination_stream(destination, 0), error))
        return;

    g_autoptr(Packer) report = packer_new();
    g_autoptr(GArray) left_out = g_array_new(false, false, sizeof(LeftOut));
    g_autoptr(GPtrArray) escaped = g_ptr_array_new_with_free_func(g_free);
    Export export = {.options = invocation->options,
                     .error = error,
                     .snapshot = snapshot,
                     .report = report,
                     .left_out = left_out,
                     .escaped = escaped};
    for (size_t i = 0; names[i]; i++)
        export.files[i] = destination_stream(destination, i);
    format->write(&export);
    if (snapshot_ok(snapshot) && destination_commit(destination, error))
        print_report(invocation, &export, format, destination, path);
}

bool export_run(Invocation *invocation, const Format *format, const char *path)
{
    if (!*path)
        return error_set(&invocation->error, ERROR_USAGE, "the path is empty");
    if (strcmp(path, "-") == 0 && format->files[0])
        return error_set(&invocation->error, ERROR_USAGE,
                         "%s is several files, which cannot go to standard output", format->name);
    Snapshot *snapshot = open_snapshot(invocation, format);
    if (!snapshot)
        return false;
    signals_defer(DEFER_ALL);
    write_files(invocation, snapshot, format, path);
    snapshot_close(snapshot);
    signals_deliver();
    return invocation->error.code == ERROR_NONE;
}
