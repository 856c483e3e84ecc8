/* lgctl's connection to the daemon, for the code that must know where calls go. It belongs to one
 * thread at a time. */
#pragma once

#include "client/cli/command.h"

/* `globals` holds the global flags, and must outlive it. `url` is NULL for the usual daemon.
 * Nothing is connected before the first call. */
Connection *connection_new(const Value *globals, const char *url);
/* Another connection to the same daemon, model and grammar. */
Connection *connection_copy(const Connection *connection);
void connection_free(Connection *connection);
const char *connection_url(const Connection *connection);
/* The name of the model that calls go to. */
const char *connection_model(const Connection *connection);
/* The grammar that answers this command, perhaps NO_GRAMMAR; NULL before the first answer. */
const char *connection_grammar(const Connection *connection);
/* Whether the command line names the model; $LGD_MODEL does not count. */
bool connection_names_model(const Connection *connection);
/* How often the connection has been lost and sought again: the daemon may have restarted. */
unsigned connection_losses(const Connection *connection);
void connection_set_model(Connection *connection, const char *model);
/* No retries, and a short wait for each reply. */
void connection_set_impatient(Connection *connection);

/* Prints the invocation's error: on standard error, and with --json as the result too, unless
 * there has been one. */
void invocation_print_error(const Invocation *invocation);
