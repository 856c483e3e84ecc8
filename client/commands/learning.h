/* How learning is shown, by `learn` and by `wait`. */
#pragma once

#include "client/cli/command.h"

/* One round's figures, as a line of a table whose heading comes before the first. */
void print_round(const Value *round);
/* What a finished `learn` came to. */
void print_learned(const Value *result);
/* The number of a job that was started with --detach. */
void print_job(const Value *result);
/* Tells, on standard error, what a job's result says it left out or changed. */
void warn_of_notes(const Value *result);
/* Says how many pairs a command's changes dropped, if any. */
void warn_of_pruning(uint64_t pairs, uint64_t below);

/* Prints a job's result and its notes, or with --detach its number. False for a result of NULL. */
bool conclude_job(Invocation *invocation, const Message *result,
                  void (*print)(const Value *result));
/* A command's --undo. */
bool run_undo(Invocation *invocation);
