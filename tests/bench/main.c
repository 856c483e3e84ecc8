/* bench-device: times the device's stages on a tokenized corpus, with no daemon around them, and
 * prints one JSON object. With --network it times the context model instead. LGD_TEST_DEVICE picks
 * the device. */
#include <stdio.h>
#include <stdlib.h>

#include "daemon/text/text.h"
#include "tests/bench/bench.h"

enum { WINDOW = 6, PIECE_BYTES = 16 << 20 };

static int rising(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

double median_seconds(double (*run)(void *context), void *context, int runs)
{
    g_autofree double *seconds = g_new(double, runs);
    run(context);
    for (int i = 0; i < runs; i++)
        seconds[i] = run(context);
    qsort(seconds, runs, sizeof *seconds, rising);
    return seconds[runs / 2];
}

double seconds_since(Task *task, gint64 start)
{
    task_finish(task);
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

static void add_piece(Task *task, Model *model, const char *text, size_t size)
{
    g_autoptr(Packer) packer = packer_new();
    pack_binary(packer, "text", text, size);
    pack_bool(packer, "tokenized", true);
    g_autoptr(GBytes) bytes = packer_finish(packer);
    g_autoptr(Message) params = message_decode(bytes, 8, &task->error);
    g_autoptr(Batch) batch = params ? text_split_request(text_rules_plain(CURRENT_RULES),
                                                         message_root(params), 0, &task->error)
                                    : NULL;
    if (batch)
        model_reserve(task, model, batch);
    if (task_ok(task))
        model_add(task, model, batch);
}

static void load_corpus(Task *task, Model *model, const char *path)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, &failure);
    if (!file) {
        task_fail(task, ERROR_BAD_INPUT, "%s", failure->message);
        return;
    }
    const char *text = g_mapped_file_get_contents(file);
    size_t size = g_mapped_file_get_length(file);
    for (size_t start = 0, end = 0; start < size && task_ok(task); start = end) {
        end = MIN(start + PIECE_BYTES, size);
        while (end < size && text[end - 1] != '\n')
            end++;
        add_piece(task, model, text + start, end - start);
    }
    if (task_ok(task) && model->counts->corpus->sentence_count == 0)
        task_fail(task, ERROR_BAD_INPUT, "%s holds no sentence", path);
}

static void bench_stages(Task *task, Model *model, const char *directory, cJSON *report)
{
    bench_counting(task, model->counts, cJSON_AddObjectToObject(report, "counting"));
    bench_parsers(task, model, report);
    bench_matrices(task, model, directory, report);
}

int main(int count, char **words)
{
    if (count < 2 || count > 3) {
        fputs("usage: bench-device CORPUS [DIRECTORY] | bench-device --network CORPUS\n", stderr);
        return 2;
    }
    bool is_network = count == 3 && g_str_equal(words[1], "--network");
    const char *choice = g_getenv("LGD_TEST_DEVICE");
    Task task = {0};
    g_autoptr(Device) device = task.device = device_open(choice ? choice : "auto", 0, &task.error);
    g_autoptr(Model) model = device ? model_new(&task, WINDOW) : NULL;
    cJSON *report = cJSON_CreateObject();
    if (model)
        load_corpus(&task, model, words[1 + is_network]);
    if (model && task_ok(&task)) {
        cJSON_AddNumberToObject(report, "tokens", (double)model->counts->token_count);
        bench_ceilings(&task, cJSON_AddObjectToObject(report, "ceilings"));
        if (is_network)
            bench_network(&task, model->counts, report);
        else
            bench_stages(&task, model, words[2], report);
    }
    g_autofree char *text = cJSON_PrintUnformatted(report);
    cJSON_Delete(report);
    if (task_ok(&task))
        puts(text);
    else
        fprintf(stderr, "bench-device: %s\n", task.error.message);
    return !task_ok(&task);
}
