import java.io.IOException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.RegionSplitter;

/** Reads and disturbs tables through the stock client. */
public final class TableChecks {
    private final Configuration conf;
    private final Connection connection;
    private final Admin admin;

    TableChecks(Configuration conf) throws IOException {
        this.conf = conf;
        connection = ConnectionFactory.createConnection(conf);
        admin = connection.getAdmin();
    }

    private static TableName name(String table) {
        return TableName.valueOf(table);
    }

    /** Spreads row numbers over the key space of HexStringSplit. */
    static byte[] rowKey(long row) {
        return Bytes.toBytes(String.format("%08x-%d", (int)(row * 2654435761L), row));
    }

    /** Writes rows first to first + count - 1, with one random value of the given size in each family. */
    public void fill(String table, String first, String count, String size) throws IOException {
        Random random = new Random(table.hashCode() + 31L * first.hashCode() + size.hashCode());
        var families = admin.getDescriptor(name(table)).getColumnFamilyNames();
        try (BufferedMutator mutator = connection.getBufferedMutator(name(table))) {
            for (long row = Long.parseLong(first), end = row + Long.parseLong(count); row < end; row++) {
                Put put = new Put(rowKey(row));
                for (byte[] family : families) {
                    byte[] value = new byte[Integer.parseInt(size)];
                    random.nextBytes(value);
                    put.addColumn(family, Bytes.toBytes("v"), value);
                }
                mutator.mutate(put);
            }
        }
    }

    public void deleteRows(String table, String first, String count) throws IOException {
        try (BufferedMutator mutator = connection.getBufferedMutator(name(table))) {
            for (long row = Long.parseLong(first), end = row + Long.parseLong(count); row < end; row++)
                mutator.mutate(new Delete(rowKey(row)));
        }
    }

    private void eachCell(String table, Scan scan, Consumer<Cell> visit) throws IOException {
        connection.clearRegionLocationCache();
        try (Table handle = connection.getTable(name(table));
             ResultScanner scanner = handle.getScanner(scan.readAllVersions().setCacheBlocks(false))) {
            for (Result result : scanner)
                result.listCells().forEach(visit);
        }
    }

    private static String coordinates(Cell cell) {
        return Bytes.toStringBinary(CellUtil.cloneRow(cell)) + "\t" + Bytes.toStringBinary(CellUtil.cloneFamily(cell)) +
            ":" + Bytes.toStringBinary(CellUtil.cloneQualifier(cell)) + "\t" + cell.getTimestamp() + "\t";
    }

    public List<String> cells(String table) throws IOException {
        List<String> lines = new ArrayList<>();
        eachCell(table, new Scan(), c -> lines.add(coordinates(c) + Bytes.toStringBinary(CellUtil.cloneValue(c))));
        return lines;
    }

    /** Counts and hashes every version of every cell. Arguments: the table, then any families to keep to. */
    public String digest(String... args) throws Exception {
        MessageDigest hash = MessageDigest.getInstance("SHA-256");
        long[] count = {0};
        Scan scan = new Scan();
        for (int i = 1; i < args.length; i++)
            scan.addFamily(Bytes.toBytes(args[i]));
        eachCell(args[0], scan, cell -> {
            count[0]++;
            hash.update(Bytes.toBytes(coordinates(cell) + cell.getValueLength()));
            hash.update(CellUtil.cloneValue(cell));
        });
        return count[0] + " cells, SHA-256 " + Bytes.toHex(hash.digest());
    }

    public String state(String table) throws IOException {
        if (!admin.tableExists(name(table)))
            return "absent";
        return admin.isTableEnabled(name(table)) ? "enabled"
        : admin.isTableDisabled(name(table))     ? "disabled"
                                                 : "changing";
    }

    public TreeSet<String> schema(String table) throws IOException {
        TreeSet<String> lines = new TreeSet<>();
        TableDescriptor schema = admin.getDescriptor(name(table));
        schema.getValues().forEach((key, value) -> lines.add(key + "=" + value));
        for (ColumnFamilyDescriptor family : schema.getColumnFamilies()) {
            family.getValues().forEach((key, value) -> lines.add(family.getNameAsString() + ":" + key + "=" + value));
            family.getConfiguration().forEach((k, v) -> lines.add(family.getNameAsString() + ":conf:" + k + "=" + v));
        }
        return lines;
    }

    private List<RegionInfo> regions(String table) throws IOException {
        List<RegionInfo> regions = admin.getRegions(name(table));
        regions.removeIf(region -> region.getReplicaId() != 0);
        regions.sort(RegionInfo.COMPARATOR);
        return regions;
    }

    public List<String> splits(String table) throws IOException {
        List<String> keys = new ArrayList<>();
        regions(table).stream().skip(1).forEach(region -> keys.add(Bytes.toStringBinary(region.getStartKey())));
        return keys;
    }

    public List<String> splitsBy(String algorithm, String regions) throws IOException {
        List<String> keys = new ArrayList<>();
        for (byte[] key : RegionSplitter.newSplitAlgoInstance(conf, algorithm).split(Integer.parseInt(regions)))
            keys.add(Bytes.toStringBinary(key));
        return keys;
    }

    public List<String> snapshots() throws IOException {
        List<String> lines = new ArrayList<>();
        for (SnapshotDescription s : admin.listSnapshots())
            lines.add(s.getName() + "\t" + s.getTableNameAsString() + "\t" + s.getType() + "\t" + s.getTtl());
        return lines;
    }

    public String switches() throws IOException {
        return "balancer=" + admin.isBalancerEnabled() + " split=" + admin.isSplitEnabled() +
            " merge=" + admin.isMergeEnabled();
    }

    public void cloneSnapshot(String snapshot, String table) throws IOException {
        admin.cloneSnapshot(snapshot, name(table));
    }

    private static void waitUntil(Callable<Boolean> done) throws Exception {
        for (long deadline = System.currentTimeMillis() + 60_000; !done.call(); Thread.sleep(50)) {
            if (System.currentTimeMillis() > deadline)
                throw new IOException("timed out");
        }
    }

    /** Splits the region that holds the key, at that key. */
    public void split(String table, String key) throws Exception {
        try (RegionLocator locator = connection.getRegionLocator(name(table))) {
            RegionInfo region = locator.getRegionLocation(Bytes.toBytes(key), true).getRegion();
            admin.splitRegionAsync(region.getRegionName(), Bytes.toBytes(key)).get();
        }
    }

    /** Merges the region at the index with the next. */
    public void merge(String table, String index) throws Exception {
        List<RegionInfo> pair = regions(table).subList(Integer.parseInt(index), Integer.parseInt(index) + 2);
        admin.mergeRegionsAsync(pair.stream().map(RegionInfo::getEncodedNameAsBytes).toArray(byte[][] ::new), false)
            .get();
    }

    public void move(String table, String index) throws IOException {
        List<RegionInfo> regions = regions(table);
        admin.move(regions.get(Integer.parseInt(index) % regions.size()).getEncodedNameAsBytes());
    }

    /** Rewrites every file of the table, and waits for that. */
    public void compact(String table) throws Exception {
        FileChecks files = new FileChecks(conf);
        List<String> before = new ArrayList<>();
        for (RegionInfo region : regions(table))
            before.addAll(files.storeFiles(name(table), region));
        admin.majorCompact(name(table));
        waitUntil(() -> before.stream().noneMatch(files::exists));
    }

    /** The same without waiting for the servers to archive the old files, which by default takes two minutes. */
    public void compactNow(String table) throws Exception {
        admin.majorCompact(name(table));
        waitUntil(() -> {
            for (var server : admin.getRegionServers()) {
                if (admin.getRegionMetrics(server, name(table))
                        .stream()
                        .anyMatch(m -> m.getStoreFileCount() > m.getStoreCount()))
                    return false;
            }
            return true;
        });
    }

    /** Closes and opens every region, so that none goes on reading a file that has been deleted. */
    public void reopen(String table) throws IOException {
        admin.disableTable(name(table));
        admin.enableTable(name(table));
    }

    public void putWide(String table, String row, String columns, String size) throws IOException {
        byte[] value = Bytes.toBytes("x".repeat(Integer.parseInt(size)));
        try (Table handle = connection.getTable(name(table))) {
            for (int i = 0, end = Integer.parseInt(columns); i < end;) {
                Put put = new Put(Bytes.toBytes(row));
                for (int bytes = 0; i < end && bytes < 1 << 20; bytes += 50 + value.length)
                    put.addColumn(Bytes.toBytes("f"), Bytes.toBytes("q" + i++), value);
                handle.put(put);
            }
        }
    }

    public void compactionSwitch(String on) throws IOException {
        admin.compactionSwitch(Boolean.parseBoolean(on), List.of());
    }

    /** Drops the tables and snapshots whose names contain the text. */
    public void dropAll(String text) throws IOException {
        for (TableName table : admin.listTableNames()) {
            if (!table.getNameAsString().contains(text))
                continue;
            if (admin.isTableEnabled(table))
                admin.disableTable(table);
            admin.deleteTable(table);
        }
        for (SnapshotDescription snapshot : admin.listSnapshots()) {
            if (snapshot.getName().contains(text))
                admin.deleteSnapshot(snapshot.getName());
        }
    }
}
