/* Finds classes from nothing but the facts about the words. */
#pragma once

#include "daemon/learn/classes/word_facts.h"

/* The most classes that inducing `class_count` has at any time. */
uint32_t induce_room(uint32_t class_count);

/* A class below `class_count` for each rank. The caller frees them. */
uint32_t *induce_classes(Task *task, const WordFacts *facts, uint32_t class_count, uint32_t seed);
