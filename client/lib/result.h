/* Results as decoded values, for the library and for lgctl. Not installed. */
#pragma once

#include "client/lib/lgd.h"
#include "proto/wire/unpack.h"

const Value *result_value(const lgd_result *result);

/* Takes the result over, and copies nothing: a page of an export has megabytes. A result that is no
 * map gives an error. */
Message *result_into_message(lgd_result *result, Error *error);
