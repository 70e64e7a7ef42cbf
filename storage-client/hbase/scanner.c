#include "hbase/scanner.h"

enum { PADDING = 8 };

static void finish_row(Scanner *scanner)
{
    if (scanner->partial->len > 0)
        scanner->visit(scanner->context, (Pb__Cell **)scanner->partial->pdata, scanner->partial->len);
    g_ptr_array_set_size(scanner->partial, 0);
}

static void take_piece(Scanner *scanner, const RowPiece *piece)
{
    Pb__Cell cell;
    for (WireReader block = {piece->cells}; cells_read(&block, &cell);) {
        const Pb__Cell *held = scanner->partial->len ? scanner->partial->pdata[0] : NULL;
        if (held && bytes_compare(held->row, cell.row) != 0)
            finish_row(scanner);
        g_ptr_array_add(scanner->partial, wire_copy(&cell));
    }
    if (!piece->partial)
        finish_row(scanner);
}

void scan_reply_clear(ScanReply *reply)
{
    wire_free_message(reply->message);
    g_clear_pointer(&reply->frame, g_byte_array_unref);
    g_clear_pointer(&reply->pieces, g_array_unref);
}

static bool cut_into_pieces(ScanReply *reply, Bytes cells, GError **error)
{
    const Pb__ScanResponse *message = reply->message;
    reply->pieces = g_array_new(FALSE, FALSE, sizeof(RowPiece));
    WireReader block = {cells};
    for (size_t i = 0; i < message->n_cells_per_result; i++) {
        RowPiece piece = {block.rest, i < message->n_partial_flag_per_result && message->partial_flag_per_result[i]};
        Pb__Cell cell;
        for (guint32 count = 0; count < message->cells_per_result[i]; count++) {
            if (!cells_read(&block, &cell))
                return fail(error, ERROR_FAILED, "A region server's reply does not hold the cells that it claims.");
        }
        piece.cells.len -= block.rest.len;
        if (piece.cells.len > 0)
            g_array_append_val(reply->pieces, piece);
    }
    return true;
}

static bool call(Scanner *scanner, Pb__ScanRequest *request, ScanReply *reply, GError **error)
{
    request->has_scanner_id = scanner->is_open;
    request->scanner_id = scanner->id;
    scanner->is_open = false;
    RpcCall scan = {"Scan", request, &pb__scan_response__descriptor};
    Rpc *rpc = hbase_connection(scanner->hbase, &scanner->server, SERVICE_SCAN, error);
    guint32 id;
    Bytes cells = {};
    if (rpc && rpc_send(rpc, &scan, &id, error))
        reply->message = rpc_receive_cells(rpc, id, scan.reply, &reply->frame, &cells, error);
    return reply->message && cut_into_pieces(reply, cells, error);
}

static Bytes row_of(const GArray *pieces, guint index)
{
    Pb__Cell cell;
    cells_read(&(WireReader){g_array_index(pieces, RowPiece, index).cells}, &cell);
    return cell.row;
}

/* Before HBase 1.4, a scan takes in its first row and leaves out its last, whatever it asks, unless they are one. So a
 * last row that is wanted gives way to a key just beyond it. The keys of hbase:meta have an order of their own. */
static bool needs_widening(const Scanner *scanner)
{
    const Pb__Scan *scan = scanner->scan;
    Bytes table = {MIN(scanner->region.value.len, strlen(META_TABLE ",")), scanner->region.value.data};
    return scan->include_stop_row && scan->stop_row.len > 0 && scan->stop_row.len + PADDING < MAX_ROW_LENGTH &&
           bytes_compare(table, bytes_of_string(META_TABLE ",")) != 0;
}

static GString *key_beyond(const Pb__Scan *scan)
{
    GString *key = g_string_new_len((char *)scan->stop_row.data, (gssize)scan->stop_row.len);
    if (!scan->reversed)
        return g_string_append_c(key, '\0');
    if (scan->stop_row.data[key->len - 1] == 0)
        return g_string_truncate(key, key->len - 1);
    ((guint8 *)key->str)[key->len - 1]--;
    return g_string_append_len(key, "\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF", PADDING);
}

/* Drops the rows that were not asked for, and says whether the scan has passed its last one. */
static bool drop_outside(const Scanner *scanner, GArray *pieces)
{
    const Pb__Scan *scan = scanner->scan;
    guint first = 0;
    guint end = pieces->len;
    while (first < end && !scan->include_start_row && bytes_compare(row_of(pieces, first), scan->start_row) == 0)
        first++;
    int direction = scan->reversed ? -1 : 1;
    while (end > first && needs_widening(scanner) &&
           bytes_compare(row_of(pieces, end - 1), scan->stop_row) * direction > 0)
        end--;
    bool has_passed = end < pieces->len;
    g_array_remove_range(g_array_set_size(pieces, end), 0, first);
    return has_passed;
}

bool scanner_fetch(Scanner *scanner, guint32 rows, ScanReply *reply, GError **error)
{
    Pb__ScanRequest request = PB__SCAN_REQUEST__INIT;
    request.number_of_rows = rows;
    request.track_scan_metrics = scanner->tracks_metrics;
    request.has_next_call_seq = true;
    Pb__Scan sent = *scanner->scan;
    g_autoptr(GString) stop = NULL;
    if (needs_widening(scanner) && bytes_compare(sent.start_row, sent.stop_row) != 0)
        sent.stop_row = bytes_of_buffer(stop = key_beyond(&sent));
    if (!scanner->is_open) {
        scanner->sequence = 0;
        request.region = &scanner->region;
        request.scan = &sent;
    }
    request.next_call_seq = scanner->sequence++;
    if (!call(scanner, &request, reply, error))
        return false;
    /* Only the server's word ends a scan: a short or empty reply may be a heartbeat. */
    const Pb__ScanResponse *word = reply->message;
    scanner->exhausted = word->has_more_results && !word->more_results;
    scanner->finished = scanner->exhausted || (word->has_more_results_in_region && !word->more_results_in_region);
    scanner->is_open = !scanner->finished;
    scanner->finished |= drop_outside(scanner, reply->pieces);
    scanner->id = word->scanner_id;
    return true;
}

bool scanner_next(Scanner *scanner, guint32 rows, GError **error)
{
    g_auto(ScanReply) reply = {};
    if (!scanner_fetch(scanner, rows, &reply, error))
        return false;
    if (!scanner->partial)
        scanner->partial = g_ptr_array_new_with_free_func(wire_free_message);
    for (guint i = 0; i < reply.pieces->len; i++)
        take_piece(scanner, &g_array_index(reply.pieces, RowPiece, i));
    if (scanner->finished)
        finish_row(scanner);
    return true;
}

/* The server drops a finished or forgotten scanner itself, at the latest when its lease ends. */
void scanner_close(Scanner *scanner)
{
    if (scanner->is_open) {
        g_autoptr(GError) ignored = NULL;
        Pb__ScanRequest request = PB__SCAN_REQUEST__INIT;
        request.close_scanner = true;
        g_auto(ScanReply) reply = {};
        call(scanner, &request, &reply, &ignored);
    }
    g_clear_pointer(&scanner->partial, g_ptr_array_unref);
}
