#include "commands/command.h"
#include "commands/groups.h"
#include "commands/units.h"
#include "replication/guard.h"
#include "replication/jobs.h"

static json_t *jobs(Session *session, const json_t *args, GError **error)
{
    return jobs_list(session, json_text(args, "at"), error);
}

static const char *text_or_dash(const json_t *job, const char *key)
{
    return json_text(job, key) ? json_text(job, key) : "-";
}

static void render_jobs(GString *out, const json_t *, const json_t *result)
{
    g_string_append_printf(out, "%-23s  %-11s  %-8s  %-16s  %-25s  %s\n", "ID", "STATE", "STEP", "COMMAND", "UPDATED",
                           "TABLE");
    json_each (job, result) {
        g_string_append_printf(out, "%-23s  %-11s  %-8s  %-16s  ", json_text(job, "id"), text_or_dash(job, "state"),
                               text_or_dash(job, "step"), text_or_dash(job, "command"));
        units_append_time(out, json_int(job, "updated"));
        g_string_append_printf(out, "  %s\n", text_or_dash(job, "table"));
        if (json_text(job, "error"))
            g_string_append_printf(out, "    %s\n", json_text(job, "error"));
    }
    g_string_append_printf(out, "%zu row(s)\n", json_array_size(result));
}

static json_t *resume_job(Session *session, const json_t *args, GError **error)
{
    return jobs_resume(session, json_text(args, "id"), json_text(args, "at"), NULL, error);
}

static void render_resumed(GString *out, const json_t *args, const json_t *result)
{
    const Command *command = command_find(json_text(result, "command"));
    if (command && command->render)
        command->render(out, args, result);
}

static json_t *cancel_job(Session *session, const json_t *args, GError **error)
{
    return jobs_cancel(session, json_text(args, "id"), json_text(args, "at"), error);
}

static void render_cancelled(GString *out, const json_t *, const json_t *result)
{
    g_string_append_printf(out, "Job %s is %s.\n", json_text(result, "job"), json_text(result, "state"));
}

static const Command commands[] = {
    {
        .name = "cancel_job",
        .summary = "Stop a job, put back what it changed, and remove what it made for its own use",
        .params = PARAMS({"id", PARAM_STRING}),
        .options = OPTIONS(PARAMS(AT_OPTION)),
        .example = "cancel_job '20270102-010000-123abcd'",
        .run = cancel_job,
        .render = render_cancelled,
    },
    {
        .name = "guard_job",
        .summary = "Put a table back in service if its job dies; hbsh starts this by itself",
        .params = PARAMS({"id", PARAM_STRING}, {"silence", PARAM_INT, .min = 1, .max = 86400}),
        .example = "guard_job '20270102-010000-123abcd', 15",
        .run = guard_run,
    },
    {
        .name = "jobs",
        .summary = "List the jobs that have not ended, and the latest that have",
        .details = "A job's journal lies in the root that it changes. Without AT, this shows the jobs that change this "
                   "cluster, and the unfinished ones that were started from this account.",
        .options = OPTIONS(PARAMS(AT_OPTION)),
        .example = "jobs\njobs AT => 'dr'",
        .run = jobs,
        .render = render_jobs,
    },
    {
        .name = "resume_job",
        .summary = "Go on with a job that failed, was interrupted or died",
        .params = PARAMS({"id", PARAM_STRING}),
        .options = OPTIONS(PARAMS(AT_OPTION)),
        .example = "resume_job '20270102-010000-123abcd'",
        .run = resume_job,
        .render = render_resumed,
        .asks = true,
    },
    {},
};

const Command *const job_tables[] = {commands, NULL};
