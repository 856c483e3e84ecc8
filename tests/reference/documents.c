#include "tests/reference/documents.h"

#include <math.h>

ReferenceDocuments reference_documents(const Batch *batch, const uint32_t *words,
                                       uint32_t document_count, uint32_t word_count)
{
    bool *holds = g_new0(bool, (size_t)word_count *document_count);
    for (uint32_t sentence = 0; sentence < batch->sentence_count; sentence++)
        for (uint32_t token = batch->sentence_starts[sentence];
             token < batch->sentence_starts[sentence + 1]; token++)
            holds[(size_t)words[token] * document_count + batch->documents[sentence]] = true;
    return (ReferenceDocuments){document_count, holds};
}

Together reference_together(const ReferenceDocuments *documents, size_t word, size_t other)
{
    size_t count = documents->document_count;
    uint32_t table[2][2] = {{0}};
    for (size_t i = 0; i < count; i++)
        table[documents->holds[word * count + i]][documents->holds[other * count + i]]++;
    double neither = table[0][0], second = table[0][1], first = table[1][0], both = table[1][1];
    double margins = (both + first) * (second + neither) * (both + second) * (first + neither);
    return (Together){table[1][1], both / (both + first + second),
                      (both * neither - first * second) / sqrt(margins)};
}
