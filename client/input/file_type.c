/* The signatures. None is a way that prose could begin. */
#include "client/input/file_type.h"

#include <glib.h>
#include <string.h>

typedef struct {
    size_t offset;
    const char *bytes;
    size_t size;
    const char *type;
} Signature;

#define BYTES(literal) literal, sizeof(literal) - 1

static const Signature archives[] = {
    {0, BYTES("PK\3\4"), "a zip archive"},
    {0, BYTES("PK\5\6"), "a zip archive"},
    {0, BYTES("7z\xbc\xaf\x27\x1c"), "a 7z archive"},
    {257, BYTES("ustar\0"), "a tar archive"},
    {257, BYTES("ustar  \0"), "a tar archive"},
    {0},
};

static const Signature others[] = {
    {0, BYTES("%PDF-"), "a PDF document"},
    {0, BYTES("%!PS"), "a PostScript document"},
    {0, BYTES("{\\rtf"), "an RTF document"},
    {0, BYTES("\xd0\xcf\x11\xe0"), "an old Microsoft Office document (DOC, XLS or PPT)"},
    {0, BYTES("AT&TFORM"), "a DjVu document"},
    {60, BYTES("BOOKMOBI"), "a MOBI book"},
    {0, BYTES("PAR1\x15"), "a Parquet table"},
    {0, BYTES("ARROW1\0"), "an Arrow table"},
    {0, BYTES("SQLite format 3\0"), "an SQLite database"},
    {0, BYTES("Rar!\x1a\7"), "a RAR archive"},
    {0, BYTES("\4\x22\x4d\x18"), "LZ4 data"},
    {0, BYTES("\x89PNG"), "a PNG image"},
    {0, BYTES("\xff\xd8\xff"), "a JPEG image"},
    {0},
};

static const char *type_among(const Signature *list, const char *bytes, size_t size)
{
    for (const Signature *row = list; row->type; row++)
        if (row->offset + row->size <= size &&
            memcmp(bytes + row->offset, row->bytes, row->size) == 0)
            return row->type;
    return NULL;
}

const char *file_type_by_head(const char *bytes, size_t size)
{
    const char *archive = type_among(archives, bytes, size);
    return archive ? archive : type_among(others, bytes, size);
}

bool file_type_is_archive(const char *bytes, size_t size)
{
    return type_among(archives, bytes, size) != NULL;
}

const char *file_type_by_member(const char *name)
{
    static const char *const types[][2] = {
        {"word/document.xml", "a Word document (DOCX)"},
        {"xl/workbook.xml", "an Excel workbook (XLSX)"},
        {"ppt/presentation.xml", "a PowerPoint presentation (PPTX)"},
        {"META-INF/manifest.xml", "an OpenDocument file (ODT, ODS or ODP)"},
        {"META-INF/container.xml", "an EPUB book"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(types); index++)
        if (strcmp(name, types[index][0]) == 0)
            return types[index][1];
    return NULL;
}
