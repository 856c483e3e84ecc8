/* Turns the first SIGINT, SIGTERM or SIGHUP into a flag, so that a command can say how far it got.
 * A second one ends the program. Main thread only. */
#pragma once

#include <stdbool.h>

void interrupt_catch(void);
void interrupt_release(void);
bool interrupt_came(void);
