#include "files/hdfs/tokens.h"
#include "tests/unit/support.h"

Test(tokens, a_file_is_read_as_it_was_written_and_not_at_all_when_cut_short)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(3);
    for (int round = 0; round < 30; round++) {
        g_autoptr(GString) identifier = random_bytes(chance, 400);
        g_autoptr(GString) password = random_bytes(chance, 40);
        Hdfs__Token token = HDFS__TOKEN__INIT;
        token.identifier = bytes_of_buffer(identifier);
        token.password = bytes_of_buffer(password);
        token.kind = OWN_TOKEN_KIND;
        token.service = "hdfs://nn:8020/hbase";
        g_autoptr(GPtrArray) tokens = g_ptr_array_new();
        g_ptr_array_add(tokens, &token);
        g_ptr_array_add(tokens, &token);
        g_autoptr(GByteArray) file = tokens_format(tokens);
        g_autoptr(GPtrArray) read = tokens_parse(bytes_of_array(file));
        g_autoptr(GByteArray) again = tokens_format(read);
        cr_assert(read->len == 2 && bytes_compare(bytes_of_array(again), bytes_of_array(file)) == 0);
        /* The last byte begins the secret keys, which are not read. */
        for (size_t length = 0; length < file->len - 1; length++)
            cr_assert_null(tokens_parse((Bytes){length, file->data}));
    }
}
