#pragma once

#include "proto/wire/unpack.h"

/* One line of corpus_submit's totals. */
void print_submitted(const Value *totals);
