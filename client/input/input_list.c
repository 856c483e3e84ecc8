/* Walks directories and archives, and checks that every file can be read. */
#include "client/input/input_list.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/input/file_type.h"
#include "client/output/terminal.h"

/* Paths left out for one reason, to be reported in one line. */
typedef struct {
    char *first;
    unsigned count;
} LeftOut;

/* What stays open from one input to the next. */
typedef struct Opened {
    ByteSource *stream; /* the first stream, whose head was read to see if it is an archive */
    Archive *archive;   /* of the last input */
} Opened;

typedef struct {
    GArray *inputs;
    Opened *opened;
    bool has_stream;
    GHashTable *member_paths; /* real ones */
    GHashTable *seen;         /* device and inode numbers */
    bool keep_repeats;
    LeftOut hidden, repeated, special;
    Error *error;
} Walk;

static bool add_path(Walk *walk, const char *path, bool in_directory);
static bool add_members(Walk *walk, const Input *container, Archive *archive);

static bool leave_out(LeftOut *left_out, const char *path)
{
    if (left_out->count++ == 0) {
        g_free(left_out->first);
        left_out->first = g_strdup(path);
    }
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

static void clear_opened(void *pointer)
{
    Opened *opened = pointer;
    byte_source_close(opened->stream);
    g_clear_pointer(&opened->archive, archive_unref);
}

static void add_input(Walk *walk, const Input *input)
{
    Input copy = *input;
    copy.path = g_strdup(input->path);
    copy.real_path = g_strdup(input->real_path);
    copy.archive = input->archive ? archive_ref(input->archive) : NULL;
    copy.opened = g_rc_box_acquire(walk->opened);
    g_array_append_val(walk->inputs, copy);
}

static void clear_input(void *pointer)
{
    Input *input = pointer;
    g_free(input->path);
    g_free(input->real_path);
    g_clear_pointer(&input->archive, archive_unref);
    g_rc_box_release_full(input->opened, clear_opened);
}

static bool refuse_input(const Walk *walk, const Input *input)
{
    return error_prefix(walk->error, "%s", input_name(input));
}

/* Adds the input, or its members if it is an archive. Takes the bytes over, which may be NULL. */
static bool add_content(Walk *walk, const Input *input, ByteSource *taken)
{
    g_autoptr(ByteSource) bytes = taken;
    size_t size = 0;
    if (!bytes)
        return refuse_input(walk, input);
    const char *head = byte_source_head(bytes, &size);
    if (!file_type_is_archive(head, size)) {
        if (!input->real_path && !input->archive)
            walk->opened->stream = g_steal_pointer(&bytes);
        add_input(walk, input);
        return true;
    }
    g_autoptr(Archive) archive =
        input->archive
            ? archive_in_member(g_steal_pointer(&bytes), input->archive, input->place, walk->error)
            : archive_in_file(g_steal_pointer(&bytes), input->real_path, walk->error);
    return archive ? add_members(walk, input, archive) : refuse_input(walk, input);
}

/* Without the ./ or / that tar may put before it. */
static const char *relative_name(const char *name)
{
    while (*name == '/' || g_str_has_prefix(name, "./") || g_str_has_prefix(name, "../"))
        name++;
    return name;
}

static bool add_member(Walk *walk, const Input *container, Input *input, const Member *member)
{
    g_autofree char *name = g_utf8_make_valid(relative_name(member->name), -1);
    g_autofree char *path = g_strconcat(input_name(container), "/", name, NULL);
    if (*name == '.' || strstr(name, "/.") || g_str_has_prefix(name, "__MACOSX/"))
        return leave_out(&walk->hidden, path);
    if (member->kind == MEMBER_SPECIAL)
        return leave_out(&walk->special, path);
    input->path = path;
    input->real_path = NULL;
    if (container->real_path) {
        input->real_path = g_strconcat(container->real_path, "/", name, NULL);
        /* An archive can hold a name twice, and each source needs its own. */
        if (g_hash_table_contains(walk->member_paths, input->real_path)) {
            g_free(input->real_path);
            input->real_path =
                g_strdup_printf("%s/%s#%u", container->real_path, name, input->place);
        }
        g_hash_table_add(walk->member_paths, input->real_path);
    }
    return add_content(walk, input, archive_open_member(input->archive, input->place, walk->error));
}

/* Takes back the inputs from `first` on, which have turned out to be the parts of one document. */
static bool refuse_document(Walk *walk, const Input *container, unsigned first, const char *type)
{
    g_array_set_size(walk->inputs, first);
    if (!container->in_directory)
        return error_set(walk->error, ERROR_BAD_INPUT, "%s: " FILE_TYPE_REFUSAL,
                         input_name(container), type);
    terminal_warn("left out %s: " FILE_TYPE_REFUSAL, container->path, type);
    return true;
}

static bool add_members(Walk *walk, const Input *container, Archive *archive)
{
    unsigned first = walk->inputs->len;
    unsigned hidden = walk->hidden.count;
    Input input = {.in_directory = true, .archive = archive};
    for (Member member; archive_find(archive, input.place, &member, walk->error); input.place++) {
        const char *type = file_type_by_member(member.name);
        if (type) {
            walk->hidden.count = hidden;
            return refuse_document(walk, container, first, type);
        }
        if (member.kind != MEMBER_DIRECTORY && !add_member(walk, container, &input, &member))
            return false;
    }
    archive_leave(archive, container->archive);
    for (unsigned index = first; index < walk->inputs->len; index++)
        g_array_index(walk->inputs, Input, index).size =
            container->size / (walk->inputs->len - first);
    return walk->error->code == ERROR_NONE || refuse_input(walk, container);
}

/* Only the first stream is looked into: one writer may fill several pipes, each after the other. */
static bool add_file(Walk *walk, const Input *input)
{
    if (!input->real_path && walk->has_stream) {
        add_input(walk, input);
        return true;
    }
    walk->has_stream |= !input->real_path;
    return add_content(walk, input, byte_source_open(input->path, walk->error));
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
    g_autofree char *given = g_strdup(path);
    return add_file(walk, &(Input){.path = given,
                                   .real_path = real,
                                   .size = real ? status.st_size : 0,
                                   .in_directory = in_directory});
}

GArray *input_list(char **paths, bool keep_repeats, Error *error)
{
    g_autoptr(GArray) inputs = g_array_new(FALSE, FALSE, sizeof(Input));
    g_array_set_clear_func(inputs, clear_input);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) members = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Walk walk = {.inputs = inputs,
                 .opened = g_rc_box_new0(Opened),
                 .member_paths = members,
                 .seen = seen,
                 .keep_repeats = keep_repeats,
                 .error = error};
    bool fine = *paths || error_set(error, ERROR_USAGE, "name a file, or - for standard input");
    for (char **path = paths; fine && *path; path++) {
        if (keep_repeats)
            g_hash_table_remove_all(seen);
        fine = add_path(&walk, *path, false);
    }
    g_rc_box_release_full(walk.opened, clear_opened);
    report(&walk.hidden, "hidden");
    report(&walk.repeated, "listed already, by this name or another");
    report(&walk.special, "not a regular file");
    if (fine && inputs->len == 0)
        fine = error_set(error, ERROR_BAD_INPUT, "%s holds no files of text", *paths);
    return fine ? g_steal_pointer(&inputs) : NULL;
}

const char *input_name(const Input *input)
{
    return strcmp(input->path, "-") == 0 ? "standard input" : input->path;
}

static ByteSource *open_bytes(const Input *input, Error *error)
{
    Opened *opened = input->opened;
    if (opened->archive != input->archive) {
        if (opened->archive)
            archive_leave(opened->archive, input->archive);
        g_clear_pointer(&opened->archive, archive_unref);
        opened->archive = input->archive ? archive_ref(input->archive) : NULL;
    }
    if (input->archive)
        return archive_open_member(input->archive, input->place, error);
    if (!input->real_path && opened->stream)
        return g_steal_pointer(&opened->stream);
    return byte_source_open(input->path, error);
}

bool input_open(const Input *input, Cutter *cutter, const Value *options, bool prompt, Error *error)
{
    ByteSource *bytes = open_bytes(input, error);
    if (!bytes)
        return error_prefix(error, "%s", input_name(input));
    TextFile *file =
        text_file_new(bytes, input_name(input), field_string(options, "encoding"), error);
    if (file && cutter_open(cutter, file, options, prompt, error)) {
        cutter->is_terminal = strcmp(input->path, "-") == 0 && isatty(STDIN_FILENO);
        return true;
    }
    if (file && input->in_directory && text_file_is_binary(file)) {
        terminal_warn("left out %s", error->message);
        *error = (Error){0};
    }
    return false;
}
