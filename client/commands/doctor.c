/* Each check adds findings: what was seen and, unless all is well, what to do about it. */
#include "client/commands/doctor.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "client/cli/connection.h"
#include "client/commands/drivers.h"
#include "client/output/terminal.h"
#include "proto/wire/address.h"

typedef enum { FINE, WARNING, PROBLEM } Severity;

typedef struct {
    Invocation *invocation;
    Packer *findings; /* an open array */
    bool healthy;
} Doctor;

static const char start_advice[] =
    "start `lgd`, or its service (`systemctl start lgd`; `journalctl -u lgd` says why it stopped); "
    "for a daemon elsewhere, give --url";

G_GNUC_PRINTF(5, 6)
static void note(Doctor *doctor, const char *check, Severity severity, const char *advice,
                 const char *format, ...)
{
    static const char *const names[] = {"ok", "warning", "problem"};
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *finding = g_utf8_make_valid(text, -1);

    pack_map(doctor->findings, NULL);
    pack_string(doctor->findings, "check", check);
    pack_string(doctor->findings, "status", names[severity]);
    pack_string(doctor->findings, "finding", finding);
    pack_string(doctor->findings, "advice", advice);
    pack_end(doctor->findings);
    doctor->healthy &= severity != PROBLEM;
}

static void check_socket_file(Doctor *doctor, const char *path)
{
    struct stat status;
    bool found = stat(path, &status) == 0;

    if (found ? access(path, R_OK | W_OK) != 0 : errno == EACCES)
        note(doctor, "socket", PROBLEM,
             "the socket admits its owner and group: join that group (`lgd` for the system's "
             "service), and log in again",
             "you may not open %s", path);
    else if (!found)
        note(doctor, "socket", PROBLEM, start_advice, "there is no socket at %s", path);
    else if (!S_ISSOCK(status.st_mode))
        note(doctor, "socket", PROBLEM, "check --url and $LGD_URL", "%s is not a socket", path);
    else
        note(doctor, "socket", PROBLEM, start_advice,
             "the socket %s is there, but its daemon has died or hangs", path);
}

static void explain_silence(Doctor *doctor, const char *url)
{
    const char *advice = "check that lgd runs on that host and listens on that address, and that "
                         "no firewall is between";
    if (address_path(url))
        advice = NULL;
    else if (g_str_has_prefix(url, "tls+"))
        advice = "check that lgd listens there, that --tls-ca signed its certificate, that this "
                 "names --tls-server-name, and that the daemon's CA signed --tls-cert";
    note(doctor, "daemon", PROBLEM, advice, "%s", doctor->invocation->error.message);
    if (address_path(url))
        check_socket_file(doctor, address_path(url));
}

static void check_drivers(Doctor *doctor, const Drivers *drivers)
{
    for (guint i = 0; i < drivers->broken->len; i++)
        note(doctor, "driver", WARNING, "install that driver again, or remove its .icd file",
             "an OpenCL driver does not load: %s", (char *)drivers->broken->pdata[i]);
    for (guint i = 0; i < drivers->loadable->len; i++)
        note(doctor, "driver", FINE, NULL, "%s loads", (char *)drivers->loadable->pdata[i]);
    if (drivers->loadable->len == 0)
        note(doctor, "driver", WARNING,
             "lgd cannot start without one: install your GPU's, or pocl-opencl-icd for the CPU",
             "no working OpenCL driver is listed in %s", drivers->directory);
    if (drivers->closed_node)
        note(doctor, "driver", WARNING,
             "add the daemon's user to that file's group (render, video)", "you may not open %s",
             drivers->closed_node);
}

/* `drivers` is NULL for a daemon on another machine. */
static void explain_cpu(Doctor *doctor, const Value *devices, const Drivers *drivers)
{
    for (size_t i = 0; i < value_length(devices); i++) {
        const Value *device = value_item(devices, i);
        if (!field_bool(device, "gpu"))
            continue;
        if (field_bool(device, "usable"))
            note(doctor, "gpu", WARNING, "start lgd with --device gpu", "the GPU %s is not in use",
                 field_string(device, "name"));
        else
            note(doctor, "gpu", WARNING,
                 drivers && drivers->gpu ? drivers->gpu->advice : "another driver may help",
                 "no driver lets the daemon use the GPU %s", field_string(device, "name"));
        return;
    }
    if (drivers && drivers->gpu)
        note(doctor, "gpu", WARNING, drivers->gpu->advice,
             "this machine has a GPU from %s, but no OpenCL driver offers it to the daemon",
             drivers->gpu->maker);
    else
        note(doctor, "gpu", WARNING,
             "results are the same on the CPU, but large corpora take longer", "%s",
             drivers ? "this machine has no GPU" : "no OpenCL driver offers the daemon a GPU");
}

static void check_device(Doctor *doctor, const Value *devices, const Drivers *drivers)
{
    for (size_t i = 0; i < value_length(devices); i++) {
        const Value *device = value_item(devices, i);
        if (field_string(device, "flaw"))
            note(doctor, "device", WARNING, NULL, "the daemon passes over %s (%s): %s",
                 field_string(device, "name"), field_string(device, "platform"),
                 field_string(device, "flaw"));
        if (!field_bool(device, "in_use"))
            continue;
        bool is_gpu = field_bool(device, "gpu");
        note(doctor, "device", is_gpu ? FINE : WARNING, NULL, "the daemon runs on the %s: %s",
             is_gpu ? "GPU" : "CPU", field_string(device, "name"));
        if (!is_gpu)
            explain_cpu(doctor, devices, drivers);
    }
}

static void check_models(Doctor *doctor)
{
    g_autoptr(Message) listing = invocation_call(doctor->invocation, "models", NULL);
    const Value *models = listing ? value_field(message_root(listing), "models") : NULL;

    for (size_t i = 0; i < value_length(models); i++) {
        const Value *model = value_item(models, i);
        if (field_string(model, "error"))
            note(doctor, "model", PROBLEM, "mend that and restart lgd, or restore a backup",
                 "%s is not loaded: %s", field_string(model, "model"),
                 field_string(model, "error"));
    }
}

/* `status` fails for a model that is unknown or not loaded, which is not this check's concern. */
static void check_status(Doctor *doctor)
{
    Invocation quiet = *doctor->invocation;
    g_autoptr(Message) reply = invocation_call(&quiet, "status", NULL);
    const Value *status = reply ? message_root(reply) : NULL;
    const char *release = field_string(status, "release");
    uint64_t used = field_uint(status, "memory_used"), budget = field_uint(status, "memory_budget");
    bool is_tight = used > budget / 10 * 9;

    if (release && strcmp(release, LGD_VERSION) != 0)
        note(doctor, "release", WARNING, "restart the daemon after an upgrade",
             "lgd is %s, and lgctl is " LGD_VERSION, release);
    if (budget > 0)
        note(doctor, "memory", is_tight ? WARNING : FINE,
             is_tight ? "drop a model, or raise the budget in the configuration" : NULL,
             "%" PRIu64 " of the budget's %" PRIu64 " MiB are in use", used >> 20, budget >> 20);
}

static void print_findings(const Value *result)
{
    const Value *findings = value_field(result, "findings");

    for (size_t i = 0; i < value_length(findings); i++) {
        const Value *finding = value_item(findings, i);
        terminal_print("%-8s %-8s %s\n", field_string(finding, "status"),
                       field_string(finding, "check"), field_string(finding, "finding"));
        if (field_string(finding, "advice"))
            terminal_print("%17s -> %s\n", "", field_string(finding, "advice"));
    }
}

bool run_doctor(Invocation *invocation)
{
    g_autoptr(Packer) packer = packer_new();
    Doctor doctor = {invocation, packer, true};
    const char *url = connection_url(invocation->connection);

    connection_set_impatient(invocation->connection);
    g_autoptr(Message) devices = invocation_call(invocation, "devices", NULL);
    if (invocation->error.code == ERROR_USAGE)
        return false;
    g_autoptr(Drivers) drivers = address_path(url) ? drivers_find() : NULL;
    pack_array(packer, "findings");
    if (devices) {
        note(&doctor, "daemon", FINE, NULL, "it answers at %s", url);
        check_device(&doctor, value_field(message_root(devices), "devices"), drivers);
        check_status(&doctor);
        check_models(&doctor);
    } else {
        explain_silence(&doctor, url);
    }
    if (drivers)
        check_drivers(&doctor, drivers);
    pack_end(packer);
    pack_bool(packer, "healthy", doctor.healthy);

    g_autoptr(Message) result = message_from_packer(packer);
    invocation_print(invocation, message_root(result), print_findings);
    if (!doctor.healthy)
        error_set(&invocation->error, ERROR_NOT_READY, "the daemon has a problem");
    return invocation->error.code == ERROR_NONE;
}
