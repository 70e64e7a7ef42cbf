#include "shell/signals.h"

#include "base/interrupt.h"

#include <signal.h>

static volatile sig_atomic_t is_interactive, is_busy, should_quit;

static void on_signal(int number)
{
    if (!is_busy && (number != SIGINT || !is_interactive || interrupt_is_raised())) {
        signal(number, SIG_DFL);
        raise(number);
    }
    should_quit |= number != SIGINT;
    interrupt_raise();
}

void signals_install(bool interactive)
{
    is_interactive = interactive;
    /* A closed pipe and a file that is too large are errors like any other. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction before;
        sigaction(numbers[i], NULL, &before);
        bool under_nohup = numbers[i] == SIGHUP && before.sa_handler == SIG_IGN;
        if (!under_nohup)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    }
}

void signals_set_busy(bool busy)
{
    is_busy = busy;
}

bool signals_ask_to_quit(void)
{
    return should_quit;
}
