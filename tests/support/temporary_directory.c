#include "tests/support/temporary_directory.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *temporary_directory_create(void) {
    char *path = strdup(P_tmpdir "/relocd-test-XXXXXX");
    if (!path || !mkdtemp(path))
        abort();
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

void temporary_directory_remove(char *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(path);
}
