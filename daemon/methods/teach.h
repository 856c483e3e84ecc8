/* What was taught, as other handlers need it. */
#pragma once

#include "daemon/engine/call.h"
#include "daemon/learn/teach/teach.h"

/* For a draft whose classes were made anew: trains it on its lesson again, if it has one. */
void call_teach_again(Call *call, Grammar *draft);

/* These pack fields of the sentence that has `length` tokens from `first`: `upos`; and `heads` and
 * `relations`, unless it is too long to parse. */
void annotation_pack_tags(const Annotation *annotation, uint32_t first, uint32_t length,
                          Packer *packer);
void annotation_pack_tree(const Annotation *annotation, uint32_t first, uint32_t length,
                          Packer *packer);
