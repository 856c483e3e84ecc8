/* Files that travel in pages. */
#pragma once

#include "daemon/engine/call.h"

/* Reads the upload that the parameter `upload` names. It is deleted when the call ends. */
GBytes *take_upload(Call *call);
