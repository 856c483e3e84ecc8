/* Classes as clients see them: sizes, paths and commonest words. */
#pragma once

#include "daemon/methods/common.h"

/* Packs a page of the classes, merged along their tree into `group_count`, with up to `word_limit`
 * words each. A merged class is named by its path. */
void pack_class_list(Call *call, const Counts *counts, const char *key, const Classes *classes,
                     uint32_t group_count, Page page, uint32_t word_limit);
