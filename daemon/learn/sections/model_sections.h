/* Parsing a model's corpus into sections. model.h declares the pools themselves. */
#pragma once

#include "daemon/learn/model.h"

/* Counts the sections of the model's own text, without the samples that shards brought. */
void count_own_sections(Task *task, Model *model, SectionCounter *counter);

/* How many distinct word sections there were when they were last counted. */
uint64_t model_known_section_count(const Model *model);
