#include "hbase/scanner.h"

static void finish_row(Scanner *scanner)
{
    if (scanner->partial->len > 0)
        scanner->visit(scanner->context, (Pb__Cell **)scanner->partial->pdata, scanner->partial->len);
    g_ptr_array_set_size(scanner->partial, 0);
}

/* "Partial" means only that more of the row may follow. */
static void take_result(Scanner *scanner, Pb__Result *result)
{
    const Pb__Cell *held = scanner->partial->len ? scanner->partial->pdata[0] : NULL;
    if (held && result->n_cell > 0 && bytes_compare(held->row, result->cell[0]->row) != 0)
        finish_row(scanner);
    for (size_t i = 0; i < result->n_cell; i++)
        g_ptr_array_add(scanner->partial, result->cell[i]);
    result->n_cell = 0;
    if (!result->partial)
        finish_row(scanner);
}

static Pb__ScanResponse *call(Scanner *scanner, Pb__ScanRequest *request, GError **error)
{
    request->has_scanner_id = scanner->is_open;
    request->scanner_id = scanner->id;
    return hbase_call(scanner->hbase, &scanner->server, SERVICE_CLIENT,
                      &(RpcCall){"Scan", request, &pb__scan_response__descriptor}, error);
}

Pb__ScanResponse *scanner_fetch(Scanner *scanner, guint32 rows, GError **error)
{
    Pb__ScanRequest request = PB__SCAN_REQUEST__INIT;
    request.number_of_rows = rows;
    request.track_scan_metrics = scanner->tracks_metrics;
    request.has_next_call_seq = true;
    if (!scanner->is_open) {
        scanner->sequence = 0;
        request.region = &scanner->region;
        request.scan = (Pb__Scan *)scanner->scan;
    }
    request.next_call_seq = scanner->sequence++;
    Pb__ScanResponse *reply = call(scanner, &request, error);
    scanner->is_open = false;
    if (!reply)
        return NULL;
    /* Only the server's word ends a scan: a short or empty reply may be a heartbeat. */
    scanner->exhausted = reply->has_more_results && !reply->more_results;
    scanner->finished = scanner->exhausted || (reply->has_more_results_in_region && !reply->more_results_in_region);
    scanner->is_open = !scanner->finished;
    scanner->id = reply->scanner_id;
    return reply;
}

bool scanner_next(Scanner *scanner, guint32 rows, GError **error)
{
    pb_auto Pb__ScanResponse *reply = scanner_fetch(scanner, rows, error);
    if (!reply)
        return false;
    if (!scanner->partial)
        scanner->partial = g_ptr_array_new_with_free_func(wire_free_message);
    for (size_t i = 0; i < reply->n_results; i++)
        take_result(scanner, reply->results[i]);
    if (scanner->finished)
        finish_row(scanner);
    return true;
}

/* The server closes a finished scanner itself, and drops a forgotten one when its lease ends. */
void scanner_close(Scanner *scanner)
{
    if (scanner->is_open) {
        g_autoptr(GError) ignored = NULL;
        Pb__ScanRequest request = PB__SCAN_REQUEST__INIT;
        request.close_scanner = true;
        wire_free_message(call(scanner, &request, &ignored));
        scanner->is_open = false;
    }
    g_clear_pointer(&scanner->partial, g_ptr_array_unref);
}
