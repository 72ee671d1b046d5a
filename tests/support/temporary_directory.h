// A temporary directory for one test.
#pragma once

// Aborts on failure.
char *temporary_directory_create(void);

// Removes directory `path` recursively, and frees `path`.
void temporary_directory_remove(char *path);
