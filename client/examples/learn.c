/* A service in miniature: submits standard input, waits for `learn`, and queries the result.
 *
 *     cc learn.c $(pkg-config --cflags --libs lgd) -o learn
 *     ./learn MODEL < corpus.txt
 *
 * The text is tokenized: a sentence a line. It finds the daemon as lgctl does. */
#include <inttypes.h>
#include <lgd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BATCH_BYTES = 8 << 20 };

/* Each batch ends with a whole line, and is durable once lgd_submit returns. */
static lgd_status submit_lines(lgd_client *client, FILE *input)
{
    static char text[BATCH_BYTES];
    int64_t tokens = 0;
    size_t held = 0;
    while ((held += fread(text + held, 1, sizeof text - held, input)) > 0 && !ferror(input)) {
        size_t size = held;
        while (!feof(input) && size > 0 && text[size - 1] != '\n')
            size--;
        if (size == 0)
            break;
        lgd_result *added = NULL;
        lgd_status status = lgd_submit(client, text, size, LGD_TOKENIZED, NULL, &added);
        if (status != LGD_OK)
            return status;
        tokens += lgd_result_integer(added, "tokens");
        lgd_result_free(added);
        held -= size;
        memmove(text, text + size, held);
    }
    printf("submitted %" PRId64 " tokens\n", tokens);
    if (held > 0 || ferror(input)) {
        fprintf(stderr, "learn: the input cannot be read, or has a line of over 8 MiB\n");
        exit(EXIT_FAILURE);
    }
    return LGD_OK;
}

static int show_progress(const lgd_result *state, void *log)
{
    const char *stage = lgd_result_string(state, "stage");
    if (stage && *stage)
        fprintf(log, "%s: %" PRId64 " of %" PRId64 "\n", stage, lgd_result_integer(state, "done"),
                lgd_result_integer(state, "total"));
    return 0;
}

static lgd_status learn(lgd_client *client)
{
    lgd_result *learned = NULL;
    lgd_status status =
        lgd_run_json(client, "learn", "{\"classes\": 50}", show_progress, stderr, &learned);
    if (status == LGD_OK)
        printf("learned %" PRId64 " classes\n", lgd_result_integer(learned, "classes"));
    lgd_result_free(learned);
    return status;
}

static lgd_status print_classes(lgd_client *client)
{
    lgd_result *classes = NULL;
    lgd_status status = lgd_call_json(client, "classes", "{\"words\": 5}", &classes);
    if (status == LGD_OK)
        puts(lgd_result_json(classes));
    lgd_result_free(classes);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: learn MODEL < FILE\n");
        return EXIT_FAILURE;
    }
    lgd_client *client = lgd_client_new(NULL);
    lgd_set_model(client, argv[1]);
    lgd_status status = submit_lines(client, stdin);
    if (status == LGD_OK)
        status = learn(client);
    if (status == LGD_OK)
        status = print_classes(client);
    if (status != LGD_OK)
        fprintf(stderr, "learn: %s: %s\n", lgd_status_name(status), lgd_error_message(client));
    lgd_client_free(client);
    return status == LGD_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
