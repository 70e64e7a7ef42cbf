#include "hbase/cells.h"
#include "tests/unit/support.h"

/* Row "r", column "f:q", timestamp 258 and value "v"; then a marker for that row's family. */
static const char BLOCK[] = "\0\0\0\x18\0\0\0\x0F\0\0\0\1\0\1r\1fq\0\0\0\0\0\0\1\2\4v"
                            "\0\0\0\x16\0\0\0\x0E\0\0\0\0\0\1r\1f\0\0\0\0\0\0\0\7\x0E";

Test(cells, a_block_gives_its_cells_and_markers)
{
    WireReader block = {{sizeof BLOCK - 1, (guint8 *)BLOCK}};
    json_t *cells = json_array();
    for (Pb__Cell cell; cells_read(&block, &cell);)
        json_array_append_new(cells, cell_to_json(&cell));
    cr_assert_not(block.failed);
    assert_json(cells, "[{'column': 'f:q', 'timestamp': 258, 'value': 'v'},"
                       " {'column': 'f:', 'timestamp': 7, 'type': 'DeleteFamily'}]");
}

Test(cells, a_damaged_block_is_read_within_its_bounds)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    for (int i = 0; i < 5000; i++) {
        int length = g_rand_int_range(chance, 1, sizeof BLOCK);
        g_autofree guint8 *bytes = g_memdup2(BLOCK, (size_t)length);
        bytes[g_rand_int_range(chance, 0, length)] = (guint8)g_rand_int_range(chance, 0, i % 2 ? 30 : 256);
        WireReader block = {{(size_t)length, bytes}};
        for (Pb__Cell cell; cells_read(&block, &cell);)
            json_decref(cell_to_json(&cell));
        cr_assert(block.failed || block.rest.len == 0);
    }
}
