// The result of a core function. After anything but RELOCD_OK, it has left nothing to free.
#pragma once

#include "core/relocd.h"

typedef relocd_status Status;
