import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.util.Bytes;

/** The judge of HBase 1, on its own client. Each argument is a request, such as "cells t". */
public final class OldClient {
    public static void main(String[] requests) throws Exception {
        try (Connection connection = ConnectionFactory.createConnection(HBaseConfiguration.create())) {
            for (String request : requests)
                answer(connection, request.split(" "));
        }
    }

    private static void answer(Connection connection, String[] words) throws Exception {
        Admin admin = connection.getAdmin();
        TableName name = TableName.valueOf(words[1]);
        switch (words[0]) {
        case "make":
            HColumnDescriptor family = new HColumnDescriptor("f").setMaxVersions(3).setBlocksize(1024);
            admin.createTable(
                new HTableDescriptor(name).addFamily(family.setDataBlockEncoding(DataBlockEncoding.valueOf(words[2]))),
                Bytes.toByteArrays(new String[] {"r3", "r6"}));
            for (long version = 1; version <= 2; version++) {
                List<Put> puts = new ArrayList<>();
                for (int i = 0; i < 1000; i++)
                    puts.add(new Put(Bytes.toBytes("r" + i))
                                 .addColumn(family.getName(), Bytes.toBytes("q" + i % 7), version,
                                            Bytes.toBytes(version + "-" + i)));
                connection.getTable(name).put(puts);
                admin.flush(name);
            }
            break;
        case "cells":
            for (Result row : connection.getTable(name).getScanner(new Scan().setMaxVersions())) {
                for (Cell cell : row.rawCells())
                    System.out.println(String.join(" ", Bytes.toStringBinary(row.getRow()),
                                                   Bytes.toStringBinary(CellUtil.cloneFamily(cell)) + ":" +
                                                       Bytes.toStringBinary(CellUtil.cloneQualifier(cell)),
                                                   "" + cell.getTimestamp(),
                                                   Bytes.toStringBinary(CellUtil.cloneValue(cell))));
            }
            break;
        case "describe":
            System.out.println(admin.tableExists(name)
                                   ? admin.isTableEnabled(name) + " " + admin.getTableRegions(name).size() + " " +
                                         admin.getTableDescriptor(name)
                                   : "absent");
            break;
        case "replicate":
            new org.apache.hadoop.hbase.client.replication.ReplicationAdmin(connection.getConfiguration())
                .addPeer(words[2], words[3], words[1] + ":f");
            break;
        default:
            throw new IllegalArgumentException(words[0]);
        }
    }
}
