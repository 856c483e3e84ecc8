/* A known-answer test of a device and its driver's compiler. */
#pragma once

#include "daemon/device/device.h"

/* Fails with ERROR_DEVICE, saying what came out wrong. A pass is remembered in the directory
 * `cache` for this device, driver and build, and then costs nothing. */
bool device_self_test(Device *device, const char *cache, Error *error);
