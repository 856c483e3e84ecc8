/* The names that users give to classes. */
#pragma once

#include "daemon/learn/classes/classes.h"

/* Whether a class can have this name in every format: it is not empty, and has neither white space
 * nor control codes. */
bool is_class_name(const char *name);

/* How some output or pattern would misread the name, as a constant clause; or NULL. */
const char *class_name_drawback(const char *name);

/* As classes_find, for a name whose accents may have been typed apart from their letters. */
uint32_t classes_find_typed(const Classes *classes, const char *name);
