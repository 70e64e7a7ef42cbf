#include "shell/prompt.h"

#include "base/interrupt.h"
#include "base/text.h"
#include "shell/complete.h"
#include "shell/history.h"
#include "shell/signals.h"

#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include <readline/readline.h>

typedef struct {
    Session *session;
    GString *statement; /* its lines so far */
    char *line;
    bool has_line;
    GPtrArray *words; /* the completions still to hand over */
} Prompt;

/* readline's callbacks take no context. */
static Prompt *current;

static char *next_completion(const char *, int)
{
    return current->words->len ? g_ptr_array_steal_index_fast(current->words, 0) : NULL;
}

static char **complete(const char *word, int start, int)
{
    g_autofree char *before = g_strdup_printf("%s%.*s", current->statement->str, start, rl_line_buffer);
    g_autoptr(GPtrArray) words = current->words = complete_word(current->session, before, word);
    rl_attempted_completion_over = true;
    const char *first = words->len ? words->pdata[0] : "";
    /* After a value comes a comma, and after a family its qualifier. */
    rl_completion_suppress_append = rl_completion_quote_character || first[0] == '\'';
    rl_completion_suppress_quote = g_str_has_suffix(first, ":");
    return rl_completion_matches(word, next_completion);
}

static void accept_line(char *line)
{
    rl_callback_handler_remove();
    current->line = line;
    current->has_line = true;
}

/* readline leaves what lies between \1 and \2 out of the prompt's width. A protected cluster is red. */
static char *prompt_text(const Prompt *prompt)
{
    const Cluster *cluster = session_cluster(prompt->session);
    g_autofree char *base = g_path_get_basename(cluster_name(cluster));
    bool is_vague = text_equal(base, "conf") || json_text(cluster_settings(cluster), "cluster_key");
    g_autofree char *name = terminal_paint(stdout, NULL, is_vague ? cluster_name(cluster) : base);
    char mark = prompt->statement->len ? '*' : '>';
    if (!terminal_has_colour(stdout))
        return g_strdup_printf("hbsh:%s%c ", name, mark);
    const char *colour = json_flag(cluster_settings(cluster), "protected") ? COLOUR_RED : COLOUR_GREEN;
    return g_strdup_printf("\1%s\2hbsh:%s%c \1" COLOUR_END "\2", colour, name, mark);
}

/* Returns NULL at the end of input, and when interrupted. */
static char *read_line(Prompt *prompt)
{
    g_autofree char *text = prompt_text(prompt);
    prompt->has_line = false;
    signals_set_busy(true);
    rl_callback_handler_install(text, accept_line);
    while (!prompt->has_line && !interrupt_is_raised()) {
        if (poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, INTERRUPT_POLL_MS) > 0)
            rl_callback_read_char();
    }
    if (!prompt->has_line) {
        rl_free_line_state();
        rl_callback_sigcleanup();
        rl_callback_handler_remove();
        fputs("^C", stdout);
    }
    signals_set_busy(false);
    if (!prompt->line)
        putchar('\n');
    return g_steal_pointer(&prompt->line);
}

static void set_up_readline(void)
{
    rl_readline_name = "hbsh";
    rl_catch_signals = false;
    rl_persistent_signal_handlers = true; /* for changes of the window's size */
    rl_attempted_completion_function = complete;
    rl_completer_quote_characters = "'\"";
    rl_completer_word_break_characters = " \t\n,;=>{}[]()|'\"";
    history_load();
}

void prompt_run(Shell *shell, Ruby *ruby)
{
    g_autoptr(GString) text = g_string_new(NULL);
    Prompt prompt = {shell->session, text};
    current = &prompt;
    ruby_set_source_name(ruby, NULL);
    set_up_readline();
    printf("hbsh %s. Type help for the commands, and exit to leave.\n", HBSH_VERSION);
    for (RubyOutcome outcome = RUBY_DONE; outcome != RUBY_EXIT && !signals_ask_to_quit();) {
        interrupt_clear();
        g_autofree char *line = read_line(&prompt);
        if (!line && !interrupt_is_raised() && text->len == 0)
            break;
        if (!line) {
            g_string_truncate(text, 0);
            continue;
        }
        g_string_append_printf(text, "%s\n", line);
        g_autoptr(GError) error = NULL;
        RubyStatement statement = {bytes_of_buffer(text), .line = 1, .echo = !shell->json,
                                   .before_running = history_remember};
        outcome = ruby_run(ruby, &statement, &error);
        if (outcome == RUBY_FAILED)
            shell_report(shell, ruby_failed_command(ruby), error);
        if (outcome != RUBY_UNFINISHED)
            g_string_truncate(text, 0);
    }
    current = NULL;
}
