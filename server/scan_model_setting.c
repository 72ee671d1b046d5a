#include "server/scan_model_setting.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr double MIN_VALUE = 0.001;
constexpr double MAX_VALUE = 100;

typedef struct {
    const char *name;
    size_t offset;
} Parameter;

#define PARAMETER(member) {#member, offsetof(relocd_scan_model, member)}

static const Parameter PARAMETERS[] = {
    PARAMETER(sigma),
    PARAMETER(sigma_growth),
    PARAMETER(surface_weight),
    PARAMETER(endpoint_weight),
    PARAMETER(onset_cost),
    PARAMETER(free_space_cost),
    PARAMETER(crossing_cost),
    PARAMETER(map_error_fraction),
    PARAMETER(map_error_slope),
    PARAMETER(off_map_cost),
    PARAMETER(off_map_surface_fraction),
    PARAMETER(off_map_object_fraction),
};

constexpr size_t PARAMETER_COUNT = sizeof PARAMETERS / sizeof *PARAMETERS;

// Returns the member that `item`, which starts with "name=", assigns; or nullptr.
static double *find_member(relocd_scan_model *model, const char *item) {
    for (size_t i = 0; i < PARAMETER_COUNT; i++) {
        const size_t length = strlen(PARAMETERS[i].name);
        if (strncmp(item, PARAMETERS[i].name, length) == 0 && item[length] == '=')
            return (double *)((char *)model + PARAMETERS[i].offset);
    }
    return nullptr;
}

bool parse_scan_model(const char *setting_name, const char *text, relocd_scan_model *model) {
    for (const char *item = text;;) {
        double *member = find_member(model, item);
        char *end = nullptr;
        const double value = member ? strtod(strchr(item, '=') + 1, &end) : 0;
        if (!member || (*end && *end != ',') || !(value >= MIN_VALUE && value <= MAX_VALUE)) {
            fprintf(stderr,
                    "relocd: each item of %s must be a parameter of the scan model, \"=\" and a "
                    "number from %g to %g, not \"%.*s\"\n",
                    setting_name, MIN_VALUE, MAX_VALUE, (int)strcspn(item, ","), item);
            return false;
        }
        *member = value;
        if (!*end)
            return true;
        item = end + 1;
    }
}

char *format_scan_model(const relocd_scan_model *model) {
    char *text = nullptr;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        return nullptr;
    for (size_t i = 0; i < PARAMETER_COUNT; i++)
        fprintf(stream, "%s%s=%g", i ? "," : "", PARAMETERS[i].name,
                *(const double *)((const char *)model + PARAMETERS[i].offset));
    fclose(stream);
    return text;
}
