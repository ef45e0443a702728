/* The whole terminal, for a view that is redrawn. Closing it leaves the terminal as it was. */
#pragma once

#include <signal.h>
#include <termios.h>

#include "contrib/cli/cli.h"
#include "contrib/cli/terminal.h"

struct uf_screen {
	int wake_fd; /* Readable when uf_screen_listen() has something to do. */
	size_t width, height;
	size_t scroll; /* Lines hidden above. The caller keeps it within bounds. */
	bool colour;

	int signal_fd;
	bool has_keys;
	struct termios saved;
	struct uf_backlog backlog;
};

/* Whether standard output is a terminal that can be redrawn, and whether it may have colours. */
bool uf_screen_is_possible(void);
bool uf_colour_is_wanted(void);

/* From here on signals only end uf_screen_listen(), and the log is held back. */
int uf_screen_open(struct uf_cli *cli, struct uf_screen *screen);
void uf_screen_close(struct uf_screen *screen);

enum uf_screen_news { UF_SCREEN_SAME, UF_SCREEN_REDRAW, UF_SCREEN_QUIT };

/* Acts on keys and signals, and does not wait. */
enum uf_screen_news uf_screen_listen(struct uf_screen *screen);

/* Shows a line in each row. They must fit, and be safe for a terminal. Returns false if it is gone.
 */
bool uf_screen_show(const struct uf_screen *screen, struct uf_strings lines);
