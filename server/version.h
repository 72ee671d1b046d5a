#pragma once

#define RELOCD_VERSION "0.1.0"
