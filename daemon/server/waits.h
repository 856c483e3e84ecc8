/* Runs the loop's methods, and holds those requests that wait for news, such as `wait`. */
#pragma once

#include "daemon/server/request.h"

Waits *waits_new(uv_loop_t *loop);
/* Forgets the waiting clients, who will ask again after the restart. Free it after the loop. */
void waits_close(Waits *waits);

void waits_serve(Request *request);
/* Answers those that have news, or whose time is up. */
void waits_answer(Waits *waits);
