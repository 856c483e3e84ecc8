/* What a format's writer sees. The formats are listed in client/commands/export.c. */
#pragma once

#include "client/output/export/snapshot.h"

enum { MOST_EXPORT_FILES = 6 };

typedef struct {
    const Value *options; /* the command's flags */
    Error *error;
    Snapshot *snapshot;
    FILE *files[MOST_EXPORT_FILES]; /* as the format lists them; writes are checked at the end */
    uint64_t rows;                  /* for the writer to count */
    Packer *report;                 /* an open map, for the format's own keys in the result */
    GArray *left_out;               /* LeftOut */
    GPtrArray *escaped;             /* private */
} Export;

typedef struct {
    const char *word, *reason;
} LeftOut;

typedef struct {
    const char *name;         /* NULL ends a list */
    const char *unit;         /* what its rows are: "pairs" */
    const char *tables;       /* of the snapshot, separated by spaces */
    const char *class_tables; /* further ones with --classes; may be NULL */
    /* Names in the directory; or else endings for the path, the first "". {NULL} is {""}. */
    const char *files[MOST_EXPORT_FILES + 1];
    uint64_t usual_min_count; /* if that is not the flag's default */
    bool is_directory, is_binary;
    bool of_classes; /* whether or not --classes is given */
    void (*write)(Export *export);
} Format;

/* Takes the snapshot, writes the files, commits them and prints the result. */
bool export_run(Invocation *invocation, const Format *format, const char *path);

/* As snapshot_names, but made safe if the export goes to a terminal. */
GPtrArray *export_names(Export *export, const char *table);
/* Reports a word that the format cannot hold. Both strings must live as long as the snapshot. */
void export_leave_out(Export *export, const char *word, const char *reason);
/* Counts a row of the first file. False if writing has failed, so that a long table can stop. */
bool export_count_row(Export *export);

/* Several times faster than fprintf, for tables of many millions of rows. */
void put_text(FILE *file, const char *text, char after);
void put_count(FILE *file, uint64_t count, char after);
/* With six decimals. */
void put_decimal(FILE *file, double value, char after);
