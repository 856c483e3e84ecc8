/* The cosine recipe's clustering round: words with like connectors share a class. */
#pragma once

#include "daemon/learn/classes/classes.h"
#include "daemon/learn/sections/section_pool.h"

/* At most `class_count` complete classes from the words' sections. `current`, complete or partial
 * or NULL, are the classes to substitute into the connectors first. */
Classes *classes_by_cosine(Task *task, const Counts *counts, const SectionPool *sections,
                           const Classes *current, uint32_t class_count);
