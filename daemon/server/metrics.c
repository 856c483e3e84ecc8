/* Prometheus's text format. No label needs escaping but the device's name: the others are our own
 * words, or models' names. */
#include "daemon/server/metrics.h"

#include <inttypes.h>
#include <string.h>
#include <uv.h>

/* The upper bounds of the latency histograms' buckets, in seconds. */
static const double bucket_bounds[] = {0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1,
                                       0.25,  0.5,    1,     2.5,  10,    60};

typedef struct {
    uint64_t within[G_N_ELEMENTS(bucket_bounds)], count;
    double seconds;
} Latencies;

struct Metrics {
    int64_t started_at;
    GTree *requests, *seconds, *jobs; /* labels -> double */
    GTree *latencies;                 /* a method's name -> Latencies */
};

static const struct {
    const char *name, *help;
    size_t offset;
} model_gauges[] = {
    {"lgd_sentences", "Sentences in the model", offsetof(ModelSummary, sentences)},
    {"lgd_tokens", "Tokens in the model", offsetof(ModelSummary, tokens)},
    {"lgd_words", "Distinct words", offsetof(ModelSummary, words)},
    {"lgd_pairs", "Distinct pairs", offsetof(ModelSummary, pairs)},
    {"lgd_sections", "Distinct sections", offsetof(ModelSummary, sections)},
    {"lgd_model_memory_bytes", "Device memory that the model holds",
     offsetof(ModelSummary, memory)},
    {"lgd_classes", "Word classes", offsetof(ModelSummary, classes)},
    {"lgd_unlearned_tokens", "Tokens added since the last learn",
     offsetof(ModelSummary, unlearned_tokens)},
};

static int compare_labels(const void *first, const void *second, void *context)
{
    (void)context;
    return strcmp(first, second);
}

Metrics *metrics_new(void)
{
    Metrics *metrics = g_new(Metrics, 1);
    metrics->started_at = g_get_real_time();
    metrics->requests = g_tree_new_full(compare_labels, NULL, g_free, g_free);
    metrics->seconds = g_tree_new_full(compare_labels, NULL, g_free, g_free);
    metrics->jobs = g_tree_new_full(compare_labels, NULL, g_free, g_free);
    metrics->latencies = g_tree_new_full(compare_labels, NULL, NULL, g_free);
    return metrics;
}

void metrics_free(Metrics *metrics)
{
    g_tree_destroy(metrics->requests);
    g_tree_destroy(metrics->seconds);
    g_tree_destroy(metrics->jobs);
    g_tree_destroy(metrics->latencies);
    g_free(metrics);
}

static void add(GTree *counters, const char *labels, double amount)
{
    double *counter = g_tree_lookup(counters, labels);
    if (!counter) {
        counter = g_new0(double, 1);
        g_tree_insert(counters, g_strdup(labels), counter);
    }
    *counter += amount;
}

static void add_latency(Metrics *metrics, const Method *method, double seconds)
{
    Latencies *latencies = g_tree_lookup(metrics->latencies, method->name);
    if (!latencies) {
        latencies = g_new0(Latencies, 1);
        g_tree_insert(metrics->latencies, (char *)method->name, latencies);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(bucket_bounds); i++)
        latencies->within[i] += seconds <= bucket_bounds[i];
    latencies->count++;
    latencies->seconds += seconds;
}

void metrics_count_request(Metrics *metrics, const Method *method, ErrorCode outcome,
                           double seconds)
{
    g_autofree char *labels =
        g_strdup_printf("{method=\"%s\",outcome=\"%s\"}", method ? method->name : "none",
                        outcome == ERROR_NONE ? "ok" : error_code_name(outcome));
    add(metrics->requests, labels, 1);
    add(metrics->seconds, labels, seconds);
    if (method)
        add_latency(metrics, method, seconds);
}

void metrics_count_job(Metrics *metrics, const char *state)
{
    g_autofree char *labels = g_strdup_printf("{state=\"%s\"}", state);
    add(metrics->jobs, labels, 1);
}

static void write_heading(GString *text, const char *name, const char *type, const char *help)
{
    g_string_append_printf(text, "# HELP %s %s.\n# TYPE %s %s\n", name, help, name, type);
}

static void write_counters(GString *text, const char *name, const char *help, GTree *counters)
{
    write_heading(text, name, "counter", help);
    for (GTreeNode *node = g_tree_node_first(counters); node; node = g_tree_node_next(node))
        g_string_append_printf(text, "%s%s %.15g\n", name, (const char *)g_tree_node_key(node),
                               *(const double *)g_tree_node_value(node));
}

#define LATENCY "lgd_request_duration_seconds"

static gboolean write_latencies(void *name, void *value, void *text)
{
    const char *method = name;
    const Latencies *latencies = value;
    for (size_t i = 0; i < G_N_ELEMENTS(bucket_bounds); i++)
        g_string_append_printf(text, LATENCY "_bucket{method=\"%s\",le=\"%g\"} %" PRIu64 "\n",
                               method, bucket_bounds[i], latencies->within[i]);
    g_string_append_printf(
        text,
        LATENCY "_bucket{method=\"%s\",le=\"+Inf\"} %" PRIu64 "\n" LATENCY
                "_sum{method=\"%s\"} %.15g\n" LATENCY "_count{method=\"%s\"} %" PRIu64 "\n",
        method, latencies->count, method, latencies->seconds, method, latencies->count);
    return FALSE;
}

static void write_gauge(GString *text, const char *name, const char *help, uint64_t value)
{
    write_heading(text, name, "gauge", help);
    g_string_append_printf(text, "%s %" PRIu64 "\n", name, value);
}

static void write_models(GString *text, Engine *engine)
{
    g_autoptr(ModelList) models = engine_models(engine);
    write_heading(text, "lgd_model_up", "gauge", "Whether the model is loaded");
    for (unsigned model = 0; model < models->count; model++) {
        ModelStatus status = named_model_status(models->items[model]);
        g_string_append_printf(text, "lgd_model_up{model=\"%s\"} %d\n", models->items[model]->name,
                               status.error.code == ERROR_NONE);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(model_gauges); i++) {
        write_heading(text, model_gauges[i].name, "gauge", model_gauges[i].help);
        for (unsigned model = 0; model < models->count; model++) {
            ModelStatus status = named_model_status(models->items[model]);
            if (status.error.code == ERROR_NONE)
                g_string_append_printf(
                    text, "%s{model=\"%s\"} %" PRIu64 "\n", model_gauges[i].name,
                    models->items[model]->name,
                    G_STRUCT_MEMBER(uint64_t, &status.summary, model_gauges[i].offset));
        }
    }
}

static void write_information(GString *text, const DeviceInfo *device)
{
    g_autoptr(GString) name = g_string_new(device->name);
    g_string_replace(name, "\\", "\\\\", 0);
    g_string_replace(name, "\"", "\\\"", 0);
    write_heading(text, "lgd_info", "gauge", "The release and the device");
    g_string_append_printf(text, "lgd_info{release=\"%s\",device=\"%s\",gpu=\"%s\"} 1\n",
                           LGD_VERSION, name->str, device->is_gpu ? "true" : "false");
}

char *metrics_text(const Metrics *metrics, Engine *engine, QueueLengths waiting)
{
    GString *text = g_string_new(NULL);
    size_t resident = 0;
    uv_resident_set_memory(&resident);

    write_information(text, device_info(engine->device));
    write_gauge(text, "process_start_time_seconds", "When the daemon started",
                metrics->started_at / G_USEC_PER_SEC);
    write_gauge(text, "process_resident_memory_bytes", "Host memory in use", resident);
    write_gauge(text, "lgd_device_memory_used_bytes", "Device memory in use",
                device_memory_used(engine->device));
    write_gauge(text, "lgd_device_memory_budget_bytes", "Device memory allowed",
                device_memory_budget(engine->device));
    write_gauge(text, "lgd_waiting_queries", "Queries that wait", waiting.queries);
    write_gauge(text, "lgd_waiting_changes", "Changes that wait", waiting.changes);
    write_gauge(text, "lgd_waiting_jobs", "Jobs that wait", waiting.jobs);
    write_gauge(text, "lgd_running_jobs", "Jobs that run", waiting.running_jobs);
    write_counters(text, "lgd_requests_total", "Requests answered", metrics->requests);
    write_counters(text, "lgd_request_seconds_total", "Time from arrival to answer",
                   metrics->seconds);
    write_heading(text, LATENCY, "histogram", "Time from arrival to answer, by method");
    g_tree_foreach(metrics->latencies, write_latencies, text);
    write_counters(text, "lgd_jobs_total", "Jobs ended", metrics->jobs);
    write_models(text, engine);
    return g_string_free(text, FALSE);
}
