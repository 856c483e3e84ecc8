/* lgctl forks a keeper, which starts lgd. The keeper holds one end of a socket pair, over which it
 * reports the start. When the other end closes, which even SIGKILL brings about, it stops lgd and
 * removes the private directory. It has a session of its own, so Ctrl-C reaches only lgctl, which
 * can then still cancel its job. */
#include "client/cli/own_daemon.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/output/terminal.h"

enum {
    POLL_MILLISECONDS = 20,
    OPEN_DIRECTORIES = 8,
    LONGEST_TMPDIR = 80, /* leaves room in a socket's address of 107 bytes */
};

struct OwnDaemon {
    char *directory, *url;
    pid_t keeper;
    int lifeline;
};

static bool fail_to(const char *action, const char *path, Error *error)
{
    return error_set(error, ERROR_STORE, "cannot %s %s: %s", action, path, g_strerror(errno));
}

/* The daemon's own lock would refuse the second command of a parallel make. This one queues it. */
static int await_directory(const char *state, Error *error)
{
    g_autofree char *path = g_build_filename(state, "local.lock", NULL);
    int lock = g_mkdir_with_parents(state, 0700) == 0
                   ? open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600)
                   : -1;
    if (lock < 0) {
        fail_to("use the directory", state, error);
    } else if (flock(lock, LOCK_EX | LOCK_NB) != 0) {
        terminal_warn("waiting for another command that uses %s", state);
        flock(lock, LOCK_EX);
    }
    return lock;
}

/* The lgd that was built or installed with this lgctl. */
static char *daemon_program(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : "");
    g_autofree char *beside = g_build_filename(folder, "lgd", NULL);
    return self && access(beside, X_OK) == 0 ? g_steal_pointer(&beside) : g_strdup("lgd");
}

static GStrv command_of(const OwnDaemon *daemon, const char *state, const char *device)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *program = daemon_program();
    g_autofree char *passing = g_build_filename(daemon->directory, "state", NULL);
    g_autofree char *config = g_build_filename(state ? state : passing, "lgd.json", NULL);
    g_strv_builder_add_many(words, program, "--listen", daemon->url, "--state",
                            state ? state : passing, NULL);
    if (access(config, F_OK) == 0)
        g_strv_builder_add_many(words, "--config", config, NULL);
    if (device)
        g_strv_builder_add_many(words, "--device", device, NULL);
    return g_strv_builder_end(words);
}

/* lgd tells this socket that it is ready, as it would tell systemd. */
static int open_notices(const char *directory, Error *error)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    g_snprintf(address.sun_path, sizeof address.sun_path, "%s/notices", directory);
    int notices = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (notices < 0 || bind(notices, (struct sockaddr *)&address, sizeof address) != 0)
        fail_to("listen on", address.sun_path, error);
    g_setenv("NOTIFY_SOCKET", address.sun_path, TRUE);
    g_unsetenv("WATCHDOG_USEC");
    return notices;
}

static void end_with_keeper(void *unused G_GNUC_UNUSED)
{
    prctl(PR_SET_PDEATHSIG, SIGTERM);
}

static GPid spawn(GStrv command, const char *log, Error *error)
{
    g_autoptr(GError) failure = NULL;
    GPid process = 0;
    int file = open(log, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (!g_spawn_async_with_fds(NULL, command, NULL,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, end_with_keeper,
                                NULL, &process, -1, file, file, &failure))
        error_set(error, ERROR_DEVICE, "cannot start lgd: %s", failure->message);
    close(file);
    return process;
}

static void fail_with_log(const char *log, Error *error)
{
    static const char mark[] = "error: ";
    g_autofree char *text = NULL;
    const char *line = g_file_get_contents(log, &text, NULL, NULL) ? g_strrstr(text, mark) : NULL;
    line = line ? line + strlen(mark) : "it ended without a word";
    error_set(error, ERROR_DEVICE, "lgd did not start: %.*s", (int)strcspn(line, "\n"), line);
}

/* Reads lgd's notices until it is ready or has ended, or lgctl has gone. Returns false if lgd has
 * ended. */
static bool await_ready(GPid process, int notices, int lifeline)
{
    while (waitpid(process, NULL, WNOHANG) == 0) {
        struct pollfd ends[] = {{notices, POLLIN, 0}, {lifeline, POLLIN, 0}};
        char notice[64] = "";
        poll(ends, G_N_ELEMENTS(ends), POLL_MILLISECONDS);
        recv(notices, notice, sizeof notice - 1, MSG_DONTWAIT);
        if (ends[1].revents || g_str_has_prefix(notice, "READY=1"))
            return true;
    }
    return false;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    remove(path);
    return 0;
}

static void remove_tree(const char *directory)
{
    nftw(directory, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}

G_GNUC_NORETURN static void keep(const OwnDaemon *daemon, GStrv command, int lifeline)
{
    setsid();
    /* Whoever reads lgctl's output must not wait for ours to close. */
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        dup2(nothing, stream);

    Error error = {0};
    char *log = g_build_filename(daemon->directory, "log", NULL);
    int notices = open_notices(daemon->directory, &error);
    GPid process = error.code == ERROR_NONE ? spawn(command, log, &error) : 0;
    bool runs = process && await_ready(process, notices, lifeline);
    if (!runs)
        fail_with_log(log, &error);
    close(notices);
    send(lifeline, &error, sizeof error, MSG_NOSIGNAL);
    if (runs) {
        recv(lifeline, &(char){0}, 1, 0);
        kill(process, SIGTERM);
        waitpid(process, NULL, 0);
    }
    remove_tree(daemon->directory);
    _exit(0);
}

static bool start_keeper(OwnDaemon *daemon, GStrv command, Error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return fail_to("start", "lgd", error);
    daemon->keeper = fork();
    if (daemon->keeper == 0) {
        close(ends[0]);
        keep(daemon, command, ends[1]);
    }
    close(ends[1]);
    daemon->lifeline = ends[0];
    if (daemon->keeper < 0 || recv(daemon->lifeline, error, sizeof *error, 0) != sizeof *error)
        return fail_to("start", "lgd", error);
    return error->code == ERROR_NONE;
}

OwnDaemon *own_daemon_start(const char *state, const char *device, Error *error)
{
    int lock = state ? await_directory(state, error) : -1;
    if (error->code != ERROR_NONE)
        return NULL;
    g_autoptr(OwnDaemon) daemon = g_new0(OwnDaemon, 1);
    daemon->lifeline = -1;
    const char *temporary = strlen(g_get_tmp_dir()) <= LONGEST_TMPDIR ? g_get_tmp_dir() : "/tmp";
    daemon->directory = g_build_filename(temporary, "lgctl-XXXXXX", NULL);
    if (g_mkdtemp(daemon->directory)) {
        daemon->url = g_strconcat("ipc://", daemon->directory, "/lgd.sock", NULL);
        g_auto(GStrv) command = command_of(daemon, state, device);
        start_keeper(daemon, command, error);
    } else {
        fail_to("make", daemon->directory, error);
    }
    /* The keeper holds the lock from here on. */
    if (lock >= 0)
        close(lock);
    return error->code == ERROR_NONE ? g_steal_pointer(&daemon) : NULL;
}

const char *own_daemon_url(const OwnDaemon *daemon)
{
    return daemon->url;
}

void own_daemon_stop(OwnDaemon *daemon)
{
    if (daemon->lifeline >= 0)
        close(daemon->lifeline);
    if (daemon->keeper > 0)
        waitpid(daemon->keeper, NULL, 0);
    else if (daemon->url)
        remove_tree(daemon->directory);
    g_free(daemon->directory);
    g_free(daemon->url);
    g_free(daemon);
}
