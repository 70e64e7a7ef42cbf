#include "tabular/import/rejects.h"

#include "base/text.h"
#include "tabular/dump/output.h"

#include <sys/stat.h>
#include <unistd.h>

enum { PROBLEMS_SHOWN = 10 };

struct Rejects {
    const Session *session;
    const Records *records;
    const char *name; /* NULL if bad rows are errors */
    Output *output;
    GMutex lock;
    guint64 count;
    GPtrArray *problems;
};

void rejects_free(Rejects *rejects)
{
    g_clear_pointer(&rejects->output, output_close);
    g_ptr_array_unref(rejects->problems);
    g_mutex_clear(&rejects->lock);
    g_free(rejects);
}

static bool is_input(const Session *session, const char *place, const char *from)
{
    struct stat output;
    struct stat input;
    if (text_equal(from, "-"))
        return stat(place, &output) == 0 && fstat(STDIN_FILENO, &input) == 0 && input.st_dev == output.st_dev &&
               input.st_ino == output.st_ino;
    g_autoptr(GError) ignored = NULL;
    g_autofree char *input_place = output_locate(session, from, "", &ignored);
    return text_equal(place, input_place);
}

static bool open_output(Rejects *rejects, const char *from, GError **error)
{
    if (text_equal(rejects->name, "/dev/null"))
        return true;
    g_autofree char *name = g_strconcat("rejects.", format_name(records_format(rejects->records)), NULL);
    g_autofree char *place = output_locate(rejects->session, rejects->name, name, error);
    if (error_is(*error, ERROR_USAGE) || text_equal(rejects->name, "-"))
        return fail(error, ERROR_USAGE, "REJECTS takes an ordinary file's path or URL, or /dev/null.");
    if (place && is_input(rejects->session, place, from))
        return fail(error, ERROR_USAGE, "REJECTS names the file that is being imported. Choose another.");
    return place && (rejects->session->plan || (rejects->output = output_open(rejects->session, place, error)));
}

Rejects *rejects_open(const Session *session, const json_t *args, const Records *records, GError **error)
{
    g_autoptr(Rejects) rejects = g_new(Rejects, 1);
    *rejects =
        (Rejects){session, records, json_text(args, "rejects"), .problems = g_ptr_array_new_with_free_func(g_free)};
    g_mutex_init(&rejects->lock);
    return !rejects->name || open_output(rejects, json_text(args, "from"), error) ? g_steal_pointer(&rejects) : NULL;
}

static bool write_lines(Output *output, Bytes text, GError **error)
{
    bool has_end = text.len == 0 || text.data[text.len - 1] == '\n' || text.data[text.len - 1] == '\r';
    return output_write(output, text, error) && (has_end || output_write(output, bytes_of_string("\n"), error));
}

bool rejects_add(Rejects *rejects, guint64 line, Bytes text, const char *problem, GError **error)
{
    if (!rejects->name)
        return records_reject(rejects->records, line, problem, error);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&rejects->lock);
    if (rejects->count++ < PROBLEMS_SHOWN) {
        g_autoptr(GError) worded = NULL;
        records_reject(rejects->records, line, problem, &worded);
        g_ptr_array_add(rejects->problems, g_strdup(worded->message));
    }
    Bytes preamble = rejects->count == 1 ? records_preamble(rejects->records) : (Bytes){};
    return !rejects->output ||
           (write_lines(rejects->output, preamble, error) && write_lines(rejects->output, text, error));
}

guint64 rejects_count(const Rejects *rejects)
{
    return rejects->count;
}

bool rejects_finish(Rejects *rejects, GError **error)
{
    for (guint i = 0; i < rejects->problems->len; i++)
        session_notice(rejects->session, "%s", (char *)rejects->problems->pdata[i]);
    if (rejects->count > PROBLEMS_SHOWN)
        session_notice(rejects->session, "%" G_GUINT64_FORMAT " more rows are bad.", rejects->count - PROBLEMS_SHOWN);
    return !rejects->output || output_finish(rejects->output, error);
}
