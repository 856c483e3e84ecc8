/* Follows classes from one learning to the next, by the tokens that they have in common. */
#pragma once

#include "daemon/learn/classes/classes.h"

/* Two maps of the same words, with NO_ID where a word has no class, and what each word weighs. */
typedef struct {
    uint32_t word_count, old_count, new_count;
    const uint32_t *old_classes, *new_classes;
    const uint64_t *weights;
} Succession;

/* For each new class, the old one whose name it takes, or NO_ID. No old class has two heirs. The
 * caller frees them. */
uint32_t *succession_namesakes(const Succession *succession);

/* Gives each class its namesake's name in `standing`, or else one that has not been used. */
void classes_inherit_names(Classes *classes, const Classes *standing, const uint32_t *namesakes);

/* The name that learning gives with this number. The caller frees it. */
char *class_name_new(uint32_t number);

/* A number above those of all the names that the classes have or are known to have had. */
uint32_t classes_first_unused_number(const Classes *classes);
