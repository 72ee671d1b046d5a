#include "server/system/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

bool files_create_directory(const char *path) {
    char parent[PATH_MAX];
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        snprintf(parent, sizeof parent, "%.*s", (int)(slash - path), path);
        mkdir(parent, 0700);
    }
    return mkdir(path, 0700) == 0 || errno == EEXIST;
}

int files_lock_directory(const char *path) {
    const int directory = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0 || flock(directory, LOCK_EX | LOCK_NB) == 0)
        return directory;
    close(directory);
    return -1;
}

bool files_write_private(const char *path, const char *text) {
    char temporary_path[PATH_MAX];
    snprintf(temporary_path, sizeof temporary_path, "%s.new", path);
    const int file = open(temporary_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0)
        return false;
    const bool written = dprintf(file, "%s\n", text) > 0 && fsync(file) == 0;
    close(file);
    return written && rename(temporary_path, path) == 0;
}
