/* The link model's contents, for the files that train, use and store it. */
#pragma once

#include "daemon/learn/links/link_model.h"
#include "daemon/learn/links/tags.h"

struct LinkModel {
    gatomicrefcount references;
    TagSet tags;
    int16_t *table; /* laid out by kernels/links/features.h */
    Buffer *device_table;
};

/* One with no tags and no table. */
LinkModel *link_model_new(void);

static inline size_t link_model_table_bytes(const LinkModel *model)
{
    return TABLE_SIZE(tag_set_size(&model->tags)) * sizeof *model->table;
}
