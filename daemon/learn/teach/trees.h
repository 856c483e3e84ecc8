/* The taught parser: heads by a log-linear model of whole trees, and then a relation for each arc
 * by a softmax. Both read tagged tokens, as nodes. */
#pragma once

#include "daemon/learn/teach/lesson.h"
#include "daemon/learn/teach/tags.h"

/* NODE_SIZE uints for each token, from a Guess for each. */
Buffer *nodes_describe(Task *task, const Reading *reading, const Buffer *tags);

/* What the parser trains on. */
typedef struct {
    const Lesson *lesson;
    const Reading *reading;
    const Buffer *gold_tags;
    Tagging unseen; /* as from tags_train */
} Course;

/* The lesson's nodes for one epoch, with tags that are wrong about as often as the tagger's. */
Buffer *nodes_for_epoch(Task *task, const Course *course, uint32_t epoch);

Weights heads_train(Task *task, const Course *course);
/* Writes for each token its head, a ushort; and the share, a short, of its likeliest head. A
 * sentence that is too long to parse gets NO_HEAD. */
void heads_apply(Task *task, const Weights *weights, const Reading *reading, const Buffer *nodes,
                 Buffer *heads, Buffer *shares);

Weights relations_train(Task *task, const Course *course);
/* A Guess among `names` for each token. That of a token without an arc means nothing. */
Buffer *relations_apply(Task *task, const Weights *weights, const char *const *names,
                        const Reading *reading, const Buffer *nodes, const Buffer *heads);
