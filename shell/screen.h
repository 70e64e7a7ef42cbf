/* The whole terminal, for a live view: the other screen, and keys as they are pressed. */
#pragma once

#include "base/error.h"

#include <signal.h>
#include <termios.h>

typedef struct {
    struct termios cooked;
    struct sigaction on_resize; /* to put back */
} Screen;

/* Whether standard input and output are a terminal that can do this. */
bool screen_is_available(void);

/* While `g_auto(Screen) screen = screen_open();` is in scope, nothing else may print. */
Screen screen_open(void);
void screen_close(Screen *screen);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Screen, screen_close)

enum { KEY_NONE = -1, KEY_RESIZED = 256, KEY_UP, KEY_DOWN, KEY_LEFT, KEY_RIGHT, KEY_PAGE_UP, KEY_PAGE_DOWN, KEY_GONE };

/* Waits a moment for a character or one of those. */
int screen_read_key(const Screen *screen);
