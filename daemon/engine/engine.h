/* The engine: a device, a state directory, and the named models in them. It knows no loop and no
 * socket. Its host makes Calls (call.h), and decides on which thread each runs and when. */
#pragma once

#include "daemon/engine/named_model.h"
#include "daemon/engine/transfers.h"
#include "daemon/store/directory.h"
#include "daemon/store/drops.h"

typedef struct {
    Device *device;
    FairLock device_lock; /* taken after a model's lock, never before */
    GArray *devices;      /* DeviceInfo */
    char *cache;          /* see device_prepare_cache */
    Directory *directory;
    Drops *drops;
    Transfers *transfers;
    _Atomic bool stopping; /* loading and long work end at their next step */

    GMutex table_lock;
    GTree *models; /* name -> NamedModel */
} Engine;

/* Takes the state directory. It sets the environment, so no thread may have started. */
Engine *engine_open(const char *state, Error *error);
/* As device_open_tested. */
bool engine_open_device(Engine *engine, const char *choice, uint64_t memory_budget, Error *error);
/* Loads every model, before any call. One that cannot be loaded keeps its file and its name, and
 * answers with the reason; only a fault of the directory or the device fails the whole. */
bool engine_load(Engine *engine, Error *error);
/* Once no call is left. Takes NULL. */
void engine_close(Engine *engine);

/* Any thread. Each acquire needs a release, and the model need not exist. */
NamedModel *engine_acquire(Engine *engine, const char *name);
void engine_release(Engine *engine, NamedModel *named);

/* The models that exist, by name, and held until the list is freed. */
typedef struct {
    Engine *engine;
    unsigned count;
    NamedModel *items[];
} ModelList;
ModelList *engine_models(Engine *engine);
void model_list_free(ModelList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ModelList, model_list_free)

/* Waits for the device, and gives the driver the freed buffers that were kept for reuse. */
void engine_release_spares(Engine *engine);

/* Blocks. After a failed sync nobody knows what the disk holds, and a second try may report success
 * falsely, so this ends the process: the restart reads what is there. */
void sync_or_exit(Store *store);
