/* The stock shell's text for status 'replication'. */
#include "commands/general/general.h"
#include "commands/hash_order.h"

static void append_number(GString *out, const char *label, const json_t *load, const char *key)
{
    g_string_append_printf(out, "%s=%" G_GINT64_FORMAT, label, json_int(load, key));
}

static void append_date(GString *out, const char *label, const json_t *load, const char *key)
{
    g_autofree char *text = text_of_java_date(json_int(load, key));
    g_string_append_printf(out, "%s=%s", label, text);
}

static void append_queue(GString *out, const json_t *source)
{
    g_string_append_printf(out, "\n         %s Queue: ", json_flag(source, "recovered") ? "Recovered" : "Normal");
    bytes_append_escaped(out, json_contents(json_object_get(source, "queue_id")));
    g_string_append(out, "\n           ");
    if (!json_flag(source, "running")) {
        g_string_append(out, "No Reader/Shipper threads runnning yet."); /* spelled as wrappers know it */
        return;
    }
    if (json_int(source, "time_stamp_of_last_shipped_op")) {
        append_number(out, "AgeOfLastShippedOp", source, "age_of_last_shipped_op");
        append_date(out, ", TimeStampOfLastShippedOp", source, "time_stamp_of_last_shipped_op");
    } else {
        g_string_append(out, "No Ops shipped since last restart");
    }
    append_number(out, ", SizeOfLogQueue", source, "size_of_log_queue");
    append_number(out, ", EditsReadFromLogQueue", source, "edits_read");
    append_number(out, ", OpsShippedToTarget", source, "ops_shipped");
    if (json_flag(source, "edits_since_restart"))
        append_date(out, ", TimeStampOfNextToReplicate", source, "time_stamp_of_next_to_replicate");
    else
        g_string_append(out, ", No edits for this source since it started");
    append_number(out, ", Replication Lag", source, "lag_ms");
}

static void append_sources(GString *out, const json_t *sources)
{
    json_auto_t *sorted = hash_order(sources, "peer");
    const char *peer = NULL;
    g_string_append(out, "       SOURCE:");
    json_each (source, sorted) {
        if (!text_equal(peer, json_text(source, "peer")))
            bytes_append_escaped(g_string_append(out, " PeerID="), json_contents(json_object_get(source, "peer")));
        peer = json_text(source, "peer");
        append_queue(out, source);
    }
    g_string_append_c(out, '\n');
}

static void append_sink(GString *out, const json_t *sink)
{
    append_number(out, "      SINK: TimeStampStarted", sink, "timestamp_started");
    if (json_int(sink, "time_stamps_of_last_applied_op") == json_int(sink, "timestamp_started")) {
        g_string_append(out, ", Waiting for OPs... ");
    } else {
        append_number(out, ", AgeOfLastAppliedOp", sink, "age_of_last_applied_op");
        append_date(out, ", TimeStampsOfLastAppliedOp", sink, "time_stamps_of_last_applied_op");
    }
    g_string_append_c(out, '\n');
}

void status_render_replication(GString *out, const json_t *args, const json_t *result)
{
    const json_t *servers = json_object_get(result, "servers");
    g_string_append_printf(out, "version %s\n%zu live servers\n", json_text(result, "version"),
                           json_array_size(servers));
    json_each (server, servers) {
        const char *name = json_text(server, "name");
        if (!name || !json_object_get(server, "replication_sink"))
            continue;
        g_string_append_printf(out, "    %.*s:\n", (int)strcspn(name, ","), name);
        if (!text_equal(json_text(args, "side"), "sink"))
            append_sources(out, json_object_get(server, "replication"));
        if (!text_equal(json_text(args, "side"), "source"))
            append_sink(out, json_object_get(server, "replication_sink"));
    }
}
