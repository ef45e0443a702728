#include "contrib/cli/output/screen.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "common/base/text.h"

/* The alternate screen, with no cursor and no wrapping, and the reverse. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[?7h\033[?25h\033[?1049l"

bool uf_screen_is_possible(void)
{
	return isatty(STDOUT_FILENO) && !uf_same(uf_or(getenv("TERM"), "dumb"), "dumb");
}

bool uf_colour_is_wanted(void)
{
	return uf_screen_is_possible() && !uf_or(getenv("NO_COLOR"), NULL);
}

static void measure(struct uf_screen *screen)
{
	struct winsize window = { 0 };

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
	screen->width = window.ws_col ?: 80;
	screen->height = window.ws_row ?: 24;
}

static void enter(struct uf_screen *screen)
{
	struct termios raw = screen->saved;

	raw.c_lflag &= ~(ICANON | ECHO);
	raw.c_cc[VMIN] = 1;
	raw.c_cc[VTIME] = 0;
	if (screen->has_keys)
		tcsetattr(STDIN_FILENO, TCSANOW, &raw);
	fputs(ENTER, stdout);
	measure(screen);
}

static void leave(const struct uf_screen *screen)
{
	fputs(LEAVE, stdout);
	fflush(stdout);
	if (screen->has_keys)
		tcsetattr(STDIN_FILENO, TCSAFLUSH, &screen->saved);
}

static int watch(const struct uf_screen *screen, int fd)
{
	return epoll_ctl(screen->wake_fd, EPOLL_CTL_ADD, fd,
			 &(struct epoll_event){ .events = EPOLLIN });
}

int uf_screen_open(struct uf_cli *cli, struct uf_screen *screen)
{
	static const int numbers[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH };
	sigset_t signals;

	sigemptyset(&signals);
	for (size_t i = 0; i < UF_COUNT(numbers); i++)
		sigaddset(&signals, numbers[i]);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	*screen = (struct uf_screen){
		.wake_fd = epoll_create1(EPOLL_CLOEXEC),
		.colour = uf_colour_is_wanted(),
		.signal_fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK),
	};
	screen->has_keys = !tcgetattr(STDIN_FILENO, &screen->saved);
	if (watch(screen, screen->signal_fd) < 0 ||
	    (screen->has_keys && watch(screen, STDIN_FILENO) < 0))
		return uf_cli_fail(cli, UF_EXIT_UNREACHABLE, "cannot wait for the terminal: %m");
	uf_backlog_start(&screen->backlog);
	enter(screen);
	return 0;
}

void uf_screen_close(struct uf_screen *screen)
{
	leave(screen);
	uf_backlog_end(&screen->backlog, true);
	close(screen->signal_fd);
	close(screen->wake_fd);
}

/* Ctrl-Z gives the shell its terminal back. */
static void suspend(struct uf_screen *screen)
{
	sigset_t stop;

	sigemptyset(&stop);
	sigaddset(&stop, SIGTSTP);
	leave(screen);
	raise(SIGTSTP);
	sigprocmask(SIG_UNBLOCK, &stop, NULL);
	sigprocmask(SIG_BLOCK, &stop, NULL);
	enter(screen);
}

/* The arrow keys end in A and B. */
static enum uf_screen_news read_keys(struct uf_screen *screen)
{
	char keys[64];
	ssize_t n_keys = read(STDIN_FILENO, keys, sizeof(keys));

	for (ssize_t i = 0; i < n_keys; i++) {
		if (keys[i] == 'q')
			return UF_SCREEN_QUIT;
		if (keys[i] == 'j' || keys[i] == 'B')
			screen->scroll++;
		else if (keys[i] == ' ')
			screen->scroll += screen->height / 2;
		else if ((keys[i] == 'k' || keys[i] == 'A') && screen->scroll)
			screen->scroll--;
	}
	return n_keys > 0 ? UF_SCREEN_REDRAW : UF_SCREEN_QUIT;
}

enum uf_screen_news uf_screen_listen(struct uf_screen *screen)
{
	struct pollfd keyboard = { .fd = STDIN_FILENO, .events = POLLIN };
	enum uf_screen_news news = UF_SCREEN_SAME;
	struct signalfd_siginfo signal;

	while (read(screen->signal_fd, &signal, sizeof(signal)) > 0) {
		if (signal.ssi_signo == SIGTSTP)
			suspend(screen);
		else if (signal.ssi_signo == SIGWINCH)
			measure(screen);
		else
			return UF_SCREEN_QUIT;
		news = UF_SCREEN_REDRAW;
	}
	return screen->has_keys && poll(&keyboard, 1, 0) > 0 ? read_keys(screen) : news;
}

/* One write, so that nothing flickers. */
bool uf_screen_show(const struct uf_screen *screen, struct uf_strings lines)
{
	char *frame = NULL;
	size_t size = 0;
	FILE *out = open_memstream(&frame, &size);

	for (size_t row = 0; out && row < screen->height; row++)
		fprintf(out, "\033[%zuH\033[K%s", row + 1, row < lines.n ? lines.items[row] : "");
	if (out && !fclose(out))
		fwrite(frame, 1, size, stdout);
	free(frame);
	return !fflush(stdout);
}
