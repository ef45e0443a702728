/* Other processes of this host, as /proc shows them. */
#pragma once

#include "common/base/list.h"

struct uf_pids UF_LIST(int);

/* Appends the records of /proc/PID/NAME. Returns false if it cannot be opened. */
bool uf_process_read(struct uf_arena *arena, int pid, const char *name, char separator,
		     struct uf_strings *records);

/* 'pattern' is for the comm files of processes or threads. For each that has the name 'wanted',
 * appends the ID of its process to 'pids'. Returns false if there is none of any name. */
bool uf_tasks_find(struct uf_arena *arena, const char *pattern, const char *wanted,
		   struct uf_pids *pids);

/* Paths that lead nowhere are compared as text. */
bool uf_same_file(const char *a, const char *b);

/* Returns our way to the file that a process, which may be in a container, knows as 'path'. */
const char *uf_process_path(struct uf_arena *arena, int pid, const char *path);

/* The last value of an option such as "-F" or "config" in a command line, or NULL. As in OpenSM, a
 * long option may have one dash. */
const char *uf_process_option(struct uf_strings words, const char *letter, const char *name);
