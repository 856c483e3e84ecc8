/* The corpus as the grammar reads it: each token's class and head, as `tag` and `parse` give them.
 * Both are derived data that follows new text, and take 4 bytes a token. */
#pragma once

#include "daemon/learn/model.h"
#include "kernels/explore/abi.h"

/* A uint a token, as model_tag gives it. It fails as that does. */
const Buffer *model_corpus_classes(Task *task, Model *model);

/* An Attachment a token: by what was taught, if that has trees, else by the planar parser. */
const Buffer *model_corpus_trees(Task *task, Model *model);

/* Whether two grammars give the same classes and trees. */
bool grammar_analyses_alike(const Grammar *one, const Grammar *other);

/* The names of the attachments' relations; NULL if none were taught. */
const char *const *model_relation_names(const Model *model);
