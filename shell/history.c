#include "shell/history.h"

#include "base/text.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include <readline/history.h>

enum { HISTORY_LENGTH = 2000 };

static char *history_path(void)
{
    return g_build_filename(g_get_user_state_dir(), "hbsh", "history", NULL);
}

/* A prompt works without its history, so a failure here is not reported. */
void history_load(void)
{
    g_autofree char *path = history_path();
    g_autofree char *directory = g_path_get_dirname(path);
    g_mkdir_with_parents(directory, 0700);
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0)
        close(fd);
    /* With a time before each entry, readline keeps a statement's lines together. */
    history_comment_char = '#';
    history_write_timestamps = 1;
    history_truncate_file(path, HISTORY_LENGTH * 2);
    read_history(path);
}

bool history_is_private(const char *statement)
{
    return statement[0] == ' ' ||
           g_regex_match_simple("(encryption_key|passw(or)?d|secret)[\\w.'\"]*\\s*(=|:)|://[^/\\s@]*:[^/\\s@]*@",
                                statement, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

void history_remember(const char *statement)
{
    g_autofree char *entry = g_strchomp(g_strdup(statement));
    const HIST_ENTRY *last = history_get(history_base + history_length - 1);
    if (!*entry || history_is_private(entry) || (last && text_equal(last->line, entry)))
        return;
    g_autofree char *path = history_path();
    add_history(entry);
    append_history(1, path);
}
