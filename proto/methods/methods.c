#include "proto/methods/methods.h"

#include <string.h>

static const Method *const topics[] = {
    service_methods,    corpus_methods, grammar_methods, teach_methods,
    grammars_methods,   class_methods,  edits_methods,   context_methods,
    similarity_methods, word_methods,   reading_methods, graph_methods,
    export_methods,     shard_methods,  sources_methods, NULL,
};

const Method *method_at(size_t index)
{
    for (const Method *const *topic = topics; *topic; topic++)
        for (const Method *method = *topic; method->name; method++)
            if (index-- == 0)
                return method;
    return NULL;
}

const Method *method_named(const char *name)
{
    const Method *method = NULL;
    for (size_t index = 0; (method = method_at(index)); index++)
        if (strcmp(method->name, name) == 0)
            break;
    return method;
}
