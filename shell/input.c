#include "shell/input.h"

#include "base/interrupt.h"
#include "base/text.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

Input input_new(const char *text, int fd)
{
    return (Input){g_string_new(text), .fd = fd};
}

void input_clear(Input *input)
{
    g_string_free(input->text, TRUE);
}

static void fill(Input *input)
{
    char block[65536];
    ssize_t got = TEMP_FAILURE_RETRY(read(input->fd, block, sizeof block));
    /* nohup leaves an input that is open only for writing, to mean none. */
    input->failure = got < 0 && errno != EBADF ? errno : 0;
    g_string_erase(input->text, 0, (gssize)input->at);
    g_string_append_len(input->text, block, MAX(got, 0));
    input->at = 0;
    input->fd = got > 0 ? input->fd : -1;
}

Bytes input_peek(Input *input, bool wait)
{
    for (size_t searched = 0;; fill(input)) {
        char *start = input->text->str + input->at;
        size_t left = input->text->len - input->at;
        const char *end = memchr(start + searched, '\n', left - searched);
        if (end || input->fd < 0 || left > MAX_STATEMENT_SIZE)
            return (Bytes){end ? (size_t)(end - start) + 1 : left, (uint8_t *)start};
        while (poll(&(struct pollfd){input->fd, POLLIN}, 1, wait ? INTERRUPT_POLL_MS : 0) <= 0) {
            if (!wait || interrupt_is_raised())
                return (Bytes){};
        }
        searched = left;
    }
}

bool input_take(Input *input, GString *out, bool wait)
{
    Bytes line = input_peek(input, wait);
    size_t mark = input->line == 0 && line.len >= 3 && memcmp(line.data, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    if (line.len == 0)
        return false;
    g_string_append_len(out, (char *)line.data + mark, (gssize)(line.len - mark));
    input->at += line.len;
    input->line++;
    return true;
}

bool input_is_answer(Bytes line)
{
    g_autofree char *word = line.len ? g_ascii_strdown((const char *)line.data, (gssize)line.len) : NULL;
    return word && g_strv_contains((const char *const[]){"y", "n", "yes", "no", NULL}, g_strstrip(word));
}
