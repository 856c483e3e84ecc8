/* The link model: what the classes' sections say about which words link. It never changes once
 * trained, and is shared by reference. */
#pragma once

#include "daemon/learn/classes/classes.h"
#include "daemon/learn/parse/chart.h"

typedef struct LinkModel LinkModel;

LinkModel *link_model_ref(LinkModel *model); /* takes NULL */
void link_model_unref(LinkModel *model);     /* takes NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LinkModel, link_model_unref)

/* The sentences of the corpus that a link model is trained on. */
Passage *link_model_sample(Task *task, const Counts *counts);

/* Trains on that sample, whose tokens have the given classes (uints). The classes are complete and
 * cover the vocabulary. `content_heads` is the bias toward content words as heads. */
LinkModel *link_model_train_on(Task *task, const Counts *counts, const Classes *classes,
                               const Passage *sample, const Buffer *token_classes,
                               bool content_heads);

/* The same, where each word has one class. */
LinkModel *link_model_train(Task *task, const Counts *counts, const Classes *classes,
                            bool content_heads);

/* The same model for classes of which each links as the old class origins[class] does. Takes NULL.
 */
LinkModel *link_model_with_classes(LinkModel *model, const uint32_t *origins, uint32_t class_count);

/* Fills the chart, root scores too. `classes` are those it was trained with, extended to today's
 * vocabulary, and `tags` is classes_tag's result for the chart's passage. */
void link_model_score(Task *task, const LinkModel *model, const Counts *counts,
                      const Classes *classes, const Buffer *tags, Chart *chart);

/* The stored form: fields of the open map. Unpacking checks them, and fails with ERROR_STORE. */
void link_model_pack(const LinkModel *model, Packer *packer);
LinkModel *link_model_unpack(Task *task, const Classes *classes, const Value *map);
