/* The section shards that a model holds. They wait in host memory, and join its sections for as
 * long as it parses the way their workers did. */
#pragma once

#include "daemon/learn/shards/shard.h"

/* A fingerprint of the counts and the linker: equal for two models that parse alike. */
uint64_t model_parse_basis(const Model *model);

/* The uint64_t fingerprints of the text that the model's counts, or its sections, are of. */
GArray *model_parts(const Model *model, ShardKind kind);

/* Takes the shard over, and forgets those of another basis. */
void model_keep_section_shard(Model *model, Shard *shard);

bool model_has_section_shards(const Model *model);
void count_section_shards(Task *task, const Model *model, SectionCounter *counter);

/* What the model's sections will be once it keeps the shard, which merge_check has passed. */
SectionPool *count_with_section_shard(Task *task, Model *model, const Shard *shard);

/* How many sentences the model's sections are of. */
uint64_t model_sentences_in_sections(const Model *model);
