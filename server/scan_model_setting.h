// The text form of the scan model's parameters: name=value,name=value.
#pragma once

#include "core/relocd.h"

// Overwrites the parameters that `text` lists. On failure, prints the reason and `setting_name` to
// standard error, and returns false.
bool parse_scan_model(const char *setting_name, const char *text, relocd_scan_model *model);

// Returns all parameters in the same form. The caller frees the text; nullptr if out of memory.
char *format_scan_model(const relocd_scan_model *model);
