/* Files that travel in pages. */
#pragma once

#include "daemon/engine/call.h"

/* Reads the upload that the parameter `upload` names, and deletes it. */
GBytes *take_upload(Call *call);
