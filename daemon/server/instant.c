/* The methods that the loop answers by itself, whatever the device is doing. */
#include <inttypes.h>
#include <string.h>

#include "daemon/server/jobs.h"
#include "daemon/server/metrics.h"
#include "proto/methods/validate.h"

/* `slot` is NULL for `default` while nothing has touched it. */
static void pack_model(Packer *result, const Server *server, const char *name, Slot *slot)
{
    ModelSummary summary = slot ? slot_view(slot).summary : (ModelSummary){0};
    g_autofree char *digest = g_strdup_printf("%016" PRIx64, summary.digest);
    pack_string(result, "model", name);
    pack_uint(result, "sentences", summary.sentences);
    pack_uint(result, "corpus_sentences", summary.corpus_sentences);
    pack_uint(result, "tokens", summary.tokens);
    pack_uint(result, "documents", summary.documents);
    pack_uint(result, "words", summary.words);
    pack_uint(result, "pairs", summary.pairs);
    pack_uint(result, "pruned_pairs", summary.pruned_pairs);
    pack_uint(result, "sections", summary.sections);
    pack_uint(result, "classes", summary.classes);
    pack_uint(result, "long_sentences", summary.long_sentences);
    pack_uint(result, "unlearned_tokens", summary.unlearned_tokens);
    pack_uint(result, "rounds", summary.rounds);
    pack_uint(result, "window", summary.window ? summary.window : server->config->window);
    pack_string(result, "digest", digest);
    pack_uint(result, "version", summary.version);
    if (slot && slot->job)
        pack_uint(result, "job", slot->job->number);
    else
        pack_nil(result, "job");
}

static void serve_status(Request *request)
{
    const Server *server = request->server;
    const char *name = request->frame.model;
    Packer *result = request->call.result;
    Slot *slot = g_tree_lookup(server->slots, name);
    SlotView view = slot ? slot_view(slot) : (SlotView){0};
    request->task.error = view.error;
    if (!view.exists && !model_is_default(name))
        model_fail_unknown(name, &request->task.error);

    pack_string(result, "device", device_info(server->device)->name);
    pack_bool(result, "gpu", device_info(server->device)->is_gpu);
    pack_model(result, server, name, slot);
    pack_uint(result, "memory_used", device_memory_used(server->device));
    pack_uint(result, "memory_budget", device_memory_budget(server->device));
    pack_string(result, "release", LGD_VERSION);
    request_finish(request);
}

static void pack_model_row(Packer *result, const Server *server, const char *name, Slot *slot)
{
    SlotView view = slot ? slot_view(slot) : (SlotView){0};
    if (!view.exists && !model_is_default(name))
        return;
    pack_map(result, NULL);
    pack_model(result, server, name, slot);
    pack_string(result, "error", view.error.code == ERROR_NONE ? NULL : view.error.message);
    pack_end(result);
}

static void serve_models(Request *request)
{
    const Server *server = request->server;
    Packer *result = request->call.result;
    Slot *slot = g_tree_lookup(server->slots, FRAME_DEFAULT_MODEL);
    pack_array(result, "models");
    pack_model_row(result, server, FRAME_DEFAULT_MODEL, slot);
    FOR_EACH_SLOT (slot, server->slots) {
        if (!model_is_default(slot->name))
            pack_model_row(result, server, slot->name, slot);
    }
    request_finish(request);
}

static void serve_devices(Request *request)
{
    const Server *server = request->server;
    Packer *result = request->call.result;
    pack_array(result, "devices");
    for (guint i = 0; i < server->devices->len; i++) {
        const DeviceInfo *device = &g_array_index(server->devices, DeviceInfo, i);
        pack_map(result, NULL);
        pack_uint(result, "index", device->index);
        pack_string(result, "name", device->name);
        pack_string(result, "platform", device->platform);
        pack_string(result, "driver", device->driver);
        pack_bool(result, "gpu", device->is_gpu);
        pack_bool(result, "usable", device->usable);
        pack_uint(result, "compute_units", device->compute_units);
        pack_uint(result, "memory", device->memory);
        pack_bool(result, "in_use", device->index == device_info(server->device)->index);
        pack_end(result);
    }
    request_finish(request);
}

static void pack_field(Packer *result, const Field *field)
{
    pack_map(result, NULL);
    pack_string(result, "name", field->name);
    pack_string(result, "type", field_type_name(field->type));
    pack_string(result, "summary", field->summary);
    pack_bool(result, "required", field->required);
    if (field->fallback)
        field_pack_text(&(Field){.name = "default", .type = field->type}, field->fallback, result);
    if (field->minimum != 0 || field->maximum != 0)
        pack_double(result, "minimum", field->minimum);
    if (field->maximum > field->minimum)
        pack_double(result, "maximum", field->maximum);
    if (field->choices) {
        g_auto(GStrv) choices = g_strsplit(field->choices, "|", -1);
        pack_array(result, "choices");
        for (size_t i = 0; choices[i]; i++)
            pack_string(result, NULL, choices[i]);
        pack_end(result);
    }
    pack_end(result);
}

static void serve_describe(Request *request)
{
    static const char *const kinds[] = {"instant", "query", "change", "job"};
    Packer *result = request->call.result;
    pack_uint(result, "protocol", PROTOCOL_VERSION);
    pack_string(result, "release", LGD_VERSION);
    pack_uint(result, "max_request_bytes", FRAME_MAX_BYTES);
    pack_array(result, "methods");
    const Method *method = NULL;
    for (size_t i = 0; (method = method_at(i)); i++) {
        pack_map(result, NULL);
        pack_string(result, "name", method->name);
        pack_string(result, "kind", kinds[method->kind]);
        pack_string(result, "summary", method->summary);
        pack_string(result, "returns", method->returns);
        pack_array(result, "fields");
        for (const Field *field = method->fields; field && field->name; field++)
            pack_field(result, field);
        pack_end(result);
        pack_end(result);
    }
    request_finish(request);
}

static void serve_metrics(Request *request)
{
    g_autofree char *text = metrics_text(request->server);
    pack_string(request->call.result, "text", text);
    request_finish(request);
}

void instant_serve(Request *request)
{
    static const struct {
        const char *method;
        void (*serve)(Request *request);
    } servers[] = {
        {"status", serve_status},     {"models", serve_models},   {"devices", serve_devices},
        {"describe", serve_describe}, {"metrics", serve_metrics}, {"jobs", serve_jobs},
        {"wait", serve_wait},         {"cancel", serve_cancel},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(servers); i++) {
        if (strcmp(servers[i].method, request->frame.method->name) == 0) {
            servers[i].serve(request);
            return;
        }
    }
    request_refuse(request, ERROR_INTERNAL, "%s has no handler", request->frame.method->name);
}
