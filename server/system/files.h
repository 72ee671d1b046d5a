// File operations for the data directory. On false or -1, errno is set.
#pragma once

// Creates directory `path` and its parents, with mode 0700.
bool files_create_directory(const char *path);

// Returns a descriptor that holds an exclusive lock on directory `path` until it is closed.
int files_lock_directory(const char *path);

// Atomically writes `text` to `path`, with mode 0600.
bool files_write_private(const char *path, const char *text);
