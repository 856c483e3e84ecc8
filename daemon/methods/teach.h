/* What was taught, as other handlers need it. */
#pragma once

#include "daemon/engine/call.h"
#include "daemon/learn/teach/teach.h"

/* For a draft whose classes were made anew: trains it on its lesson again, if it has one. */
void call_teach_again(Call *call, Grammar *draft);
