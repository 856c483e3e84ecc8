/* Puts off the signals that would end lgctl, so that an export can first remove its unfinished
 * files and release its snapshot. A second Ctrl-C is not put off. */
#pragma once

#include <stdbool.h>

void interruption_defer(void);
bool interruption_pending(void);
/* Ends the process by the signal that came, if one did. */
void interruption_deliver(void);
