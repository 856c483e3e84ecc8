/* Merges classes two at a time, the most alike first. */
#pragma once

#include "daemon/learn/classes/exchange.h"

/* About as many as a grammar has kinds of word. The constants were chosen for this number. */
enum { USUAL_CLASSES = 50 };

/* The group of the class `absorbed` joins that of `kept`, which is lower and names the result. */
typedef struct {
    uint32_t kept, absorbed;
} Merge;

/* `count` merges, fewer than there are classes, that suit the number of groups they leave. The
 * caller frees them. */
Merge *merges_find(Task *task, const Exchange *exchange, uint32_t count);

/* The class_count - 1 merges of a balanced tree that knows nothing of the classes. */
Merge *merges_in_order(uint32_t class_count);

/* Each class's group after `count` merges; groups are numbered as their first classes come. */
void merges_apply(const Merge *merges, uint32_t count, uint32_t class_count, uint32_t *groups);
