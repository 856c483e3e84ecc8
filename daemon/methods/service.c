/* The daemon and its models, as the loop can tell of them whatever the device is doing. */
#include <inttypes.h>
#include <string.h>

#include "daemon/engine/background.h"
#include "daemon/engine/call.h"
#include "daemon/engine/grammars.h"
#include "proto/methods/validate.h"

static void pack_model(Call *call, NamedModel *named, const ModelStatus *status)
{
    Packer *result = call->result;
    ModelSummary summary = status->summary;
    uint64_t job = named->job;
    g_autofree char *digest = g_strdup_printf("%016" PRIx64, summary.digest);
    pack_string(result, "model", named->name);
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
    pack_uint(result, "window", summary.window ? summary.window : call->settings.window);
    g_autoptr(HeldTextRules) rules = named_model_rules(named);
    text_rules_describe(rules, result);
    pack_string(result, "digest", digest);
    pack_uint(result, "version", summary.version);
    pack_grammar_id(result, "grammar", status->grammar);
    pack_string(
        result, "background",
        background_state_name(background_state(status, call->settings.background_learning)));
    pack_uint(result, "memory", summary.memory);
    if (job)
        pack_uint(result, "job", job);
    else
        pack_nil(result, "job");
}

static void handle_status(Call *call)
{
    const Device *device = call->engine->device;
    Packer *result = call->result;
    ModelStatus status = named_model_status(call->named);
    call->task->error = status.error;
    if (!status.exists && !model_is_default(call->named->name))
        model_fail_unknown(call->named->name, &call->task->error);
    pack_string(result, "device", device_info(device)->name);
    pack_bool(result, "gpu", device_info(device)->is_gpu);
    pack_model(call, call->named, &status);
    pack_uint(result, "memory_used", device_memory_used(device));
    pack_uint(result, "memory_budget", device_memory_budget(device));
    pack_string(result, "release", LGD_VERSION);
}

static void pack_model_row(Call *call, NamedModel *named)
{
    ModelStatus status = named_model_status(named);
    pack_map(call->result, NULL);
    pack_model(call, named, &status);
    pack_string(call->result, "error", status.error.code ? status.error.message : NULL);
    pack_end(call->result);
}

static void handle_models(Call *call)
{
    g_autoptr(ModelList) models = engine_models(call->engine);
    NamedModel *first = engine_acquire(call->engine, FRAME_DEFAULT_MODEL);
    pack_array(call->result, "models");
    pack_model_row(call, first);
    for (unsigned i = 0; i < models->count; i++)
        if (models->items[i] != first)
            pack_model_row(call, models->items[i]);
    pack_end(call->result);
    engine_release(call->engine, first);
}

static void handle_abbreviations(Call *call)
{
    g_autoptr(HeldTextRules) rules = named_model_rules(call->named);
    GList *words =
        g_list_sort(g_hash_table_get_keys(rules->prose.abbreviations), (GCompareFunc)strcmp);
    pack_string(call->result, "language", *rules->language ? rules->language : NULL);
    pack_string(call->result, "letters", rules->letters);
    pack_array(call->result, "abbreviations");
    for (const GList *word = words; word; word = word->next)
        pack_string(call->result, NULL, word->data);
    pack_end(call->result);
    g_list_free(words);
}

static void handle_devices(Call *call)
{
    const Engine *engine = call->engine;
    Packer *result = call->result;
    pack_array(result, "devices");
    for (guint i = 0; i < engine->devices->len; i++) {
        const DeviceInfo *device = &g_array_index(engine->devices, DeviceInfo, i);
        pack_map(result, NULL);
        pack_uint(result, "index", device->index);
        pack_string(result, "name", device->name);
        pack_string(result, "platform", device->platform);
        pack_string(result, "driver", device->driver);
        pack_bool(result, "gpu", device->is_gpu);
        pack_bool(result, "usable", !*device->flaw);
        pack_string(result, "flaw", *device->flaw ? device->flaw : NULL);
        pack_uint(result, "compute_units", device->compute_units);
        pack_uint(result, "memory", device->memory);
        pack_bool(result, "in_use", device->index == device_info(engine->device)->index);
        pack_end(result);
    }
    pack_end(result);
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

static void handle_describe(Call *call)
{
    static const char *const kinds[] = {"instant", "query", "change", "job"};
    Packer *result = call->result;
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
    pack_end(result);
}

const Handler service_handlers[] = {
    {"status", handle_status, LANE_LOOP, 0},
    {"models", handle_models, LANE_LOOP, 0},
    {"abbreviations", handle_abbreviations, LANE_LOOP, 0},
    {"devices", handle_devices, LANE_LOOP, 0},
    {"describe", handle_describe, LANE_LOOP, 0},
    {0},
};
