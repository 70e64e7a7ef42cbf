#include "shell/screen.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "shell/terminal.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

enum { ESCAPE = 033, SEQUENCE_PATIENCE_MS = 50 };

static volatile sig_atomic_t is_resized;

static void on_resize(int)
{
    is_resized = true;
}

bool screen_is_available(void)
{
    return isatty(STDIN_FILENO) && terminal_can_draw(stdout);
}

/* Ctrl-Z and Ctrl-\ come as keys, since their signals would leave the terminal as it is now. */
static void enter(const Screen *screen)
{
    struct termios raw = screen->cooked;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VTIME] = 0;
    raw.c_cc[VSUSP] = raw.c_cc[VQUIT] = _POSIX_VDISABLE;
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    fputs("\033[?1049h\033[?25l", stdout);
    fflush(stdout);
}

static void leave(const Screen *screen)
{
    tcsetattr(STDIN_FILENO, TCSANOW, &screen->cooked);
    fputs("\033[?25h\033[?1049l", stdout);
    fflush(stdout);
}

Screen screen_open(void)
{
    Screen screen = {};
    tcgetattr(STDIN_FILENO, &screen.cooked);
    sigaction(SIGWINCH, &(struct sigaction){.sa_handler = on_resize, .sa_flags = SA_RESTART}, &screen.on_resize);
    enter(&screen);
    return screen;
}

void screen_close(Screen *screen)
{
    leave(screen);
    sigaction(SIGWINCH, &screen->on_resize, NULL);
}

static int read_byte(int milliseconds)
{
    unsigned char byte;
    if (poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, milliseconds) <= 0)
        return KEY_NONE;
    return read(STDIN_FILENO, &byte, 1) == 1 ? byte : KEY_GONE;
}

static int read_sequence(void)
{
    int first = read_byte(SEQUENCE_PATIENCE_MS);
    if (first != '[' && first != 'O')
        return KEY_NONE;
    first = read_byte(SEQUENCE_PATIENCE_MS);
    for (int last = first; last >= '0' && last <= ';';)
        last = read_byte(SEQUENCE_PATIENCE_MS);
    static const int keys[][2] = {{'A', KEY_UP},    {'B', KEY_DOWN},    {'D', KEY_LEFT},
                                  {'C', KEY_RIGHT}, {'5', KEY_PAGE_UP}, {'6', KEY_PAGE_DOWN}};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        if (first == keys[i][0])
            return keys[i][1];
    }
    return KEY_NONE;
}

int screen_read_key(const Screen *screen)
{
    if (is_resized) {
        is_resized = false;
        return KEY_RESIZED;
    }
    int key = read_byte(INTERRUPT_POLL_MS);
    if (key != screen->cooked.c_cc[VSUSP])
        return key == ESCAPE ? read_sequence() : key;
    leave(screen);
    kill(0, SIGTSTP);
    enter(screen);
    return KEY_RESIZED;
}
