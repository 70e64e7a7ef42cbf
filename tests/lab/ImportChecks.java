import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.encoding.DataBlockEncoding;
import org.apache.hadoop.hbase.io.hfile.*;
import org.apache.hadoop.hbase.regionserver.*;
import org.apache.hadoop.hbase.tool.BulkLoadHFiles;
import org.apache.hadoop.hbase.util.*;

/** Writes and examines HFiles with HBase's own code. */
public final class ImportChecks {
    private final Configuration conf;
    private final Connection connection;

    ImportChecks(Configuration conf) throws IOException {
        this.conf = conf;
        connection = ConnectionFactory.createConnection(conf);
    }

    /** What the stock HFile tool prints after it has checked every cell. Any complaint is a failure. */
    public String hfileTool(String path) throws Exception {
        var out = new ByteArrayOutputStream();
        var complaints = new ByteArrayOutputStream();
        var tool = new HFilePrettyPrinter(conf);
        tool.setPrintStreams(new PrintStream(out), new PrintStream(complaints));
        int status = tool.run(new String[] {"-v", "-m", "-k", "-a", "-b", "-h", "-f", path});
        if (status != 0 || complaints.size() > 0)
            throw new IOException(complaints.toString());
        return out.toString();
    }

    /** Without a cache, each question to a Bloom filter would read a whole chunk. */
    private HFile.Reader open(Path path) throws IOException {
        var cache = new CacheConfig(conf, new LruBlockCache(8 << 20, 64 << 10, false, conf));
        return HFile.createReader(path.getFileSystem(conf), path, cache, true, conf);
    }

    private List<Cell> read(Path path) throws IOException {
        List<Cell> cells = new ArrayList<>();
        try (var reader = open(path); var scanner = reader.getScanner(conf, false, false)) {
            for (boolean more = scanner.seekTo(); more; more = scanner.next())
                cells.add(KeyValueUtil.copyToNewKeyValue(scanner.getCell()));
        }
        return cells;
    }

    /** Every cell of these files, with its type and tags, in order. */
    public List<String> hfileCells(String... paths) throws IOException {
        List<Cell> cells = new ArrayList<>();
        for (String path : paths)
            cells.addAll(read(new Path(path)));
        cells.sort(CellComparator.getInstance());
        List<String> lines = new ArrayList<>();
        for (Cell cell : cells)
            lines.add(Bytes.toHex(PrivateCellUtil.getCellKeySerializedAsKeyValueKey(cell)) + "\t" +
                      Bytes.toHex(CellUtil.cloneValue(cell)) + "\t" + Bytes.toHex(PrivateCellUtil.cloneTags(cell)));
        return lines;
    }

    /** How many of a file's rows its Bloom filter denies, and what share of absent rows it lets through. */
    public List<Object> bloomErrors(String path) throws IOException {
        TreeSet<byte[]> rows = new TreeSet<>(Bytes.BYTES_COMPARATOR);
        read(new Path(path)).forEach(cell -> rows.add(CellUtil.cloneRow(cell)));
        try (var reader = open(new Path(path))) {
            var bloom = BloomFilterFactory.createFromMeta(reader.getGeneralBloomFilterMetadata(), reader);
            long denied = rows.stream().filter(row -> !bloom.contains(row, 0, row.length, null)).count();
            long passed = rows.stream()
                              .map(row -> Bytes.add(row, Bytes.toBytes("absent")))
                              .filter(row -> bloom.contains(row, 0, row.length, null))
                              .count();
            return List.of(denied, (double)passed / rows.size());
        }
    }

    private static List<String> describe(Iterable<Result> results) {
        List<String> lines = new ArrayList<>();
        results.forEach(result -> lines.add(result.toString()));
        return lines;
    }

    /** Gets use the index and the Bloom filter, and a reversed scan the links between blocks. */
    public boolean readsAgree(String name) throws IOException {
        connection.clearRegionLocationCache();
        try (Table table = connection.getTable(TableName.valueOf(name)); var forward = table.getScanner(new Scan());
             var backward = table.getScanner(new Scan().setReversed(true))) {
            List<Result> rows = new ArrayList<>();
            List<Get> gets = new ArrayList<>();
            forward.forEach(rows::add);
            rows.forEach(row -> gets.add(new Get(row.getRow())));
            List<String> reversed = describe(backward);
            java.util.Collections.reverse(reversed);
            return describe(rows).equals(reversed) && reversed.equals(describe(List.of(table.get(gets))));
        }
    }

    /** How many regions have been offered files, or written to, since they opened. */
    public long regionsWrittenTo(String table) throws IOException {
        long count = 0;
        try (Admin admin = connection.getAdmin()) {
            for (ServerName server : admin.getRegionServers()) {
                count += admin.getRegionMetrics(server, TableName.valueOf(table))
                             .stream()
                             .filter(region -> region.getWriteRequestCount() > 0)
                             .count();
            }
        }
        return count;
    }

    private static KeyValue randomCell(Random random, byte[] row, byte[] family, boolean hasTags) {
        KeyValue.Type[] markers = {KeyValue.Type.Delete, KeyValue.Type.DeleteColumn, KeyValue.Type.DeleteFamily};
        KeyValue.Type type = random.nextInt(12) == 0 ? markers[random.nextInt(3)] : KeyValue.Type.Put;
        String qualifier = type == KeyValue.Type.DeleteFamily ? "" : "column".substring(0, random.nextInt(7));
        String value = type == KeyValue.Type.Put ? ("v" + random.nextInt(2)).repeat(random.nextInt(3) * 40) : "";
        List<Tag> tags = new ArrayList<>();
        for (int i = hasTags ? random.nextInt(3) : 0; i > 0; i--)
            tags.add(new ArrayBackedTag((byte)70, "tag" + random.nextInt(200)));
        long time = 1700000000000L + (random.nextLong() >>> 24 + random.nextInt(40));
        KeyValue cell = new KeyValue(row, family, Bytes.toBytes(qualifier), time, type, Bytes.toBytes(value), tags);
        cell.setSequenceId(hasTags ? random.nextInt(1 << random.nextInt(20)) : 0);
        return cell;
    }

    /**
     * Writes random cells with versions and delete markers for some rows, to a file in a family's directory. With
     * "tags" they are as a flush leaves them, with packed tags and sequence ids.
     */
    public void writeHFile(String file, String first, String count, String codec, String encoding, String extras)
        throws IOException {
        Path path = new Path(file);
        boolean hasTags = extras.equals("tags");
        byte[] family = Bytes.toBytes(path.getParent().getName());
        Random random = new Random(first.hashCode());
        TreeSet<Cell> cells = new TreeSet<>(CellComparator.getInstance());
        for (long row = Long.parseLong(first), end = row + Long.parseLong(count); row < end; row++) {
            for (int i = random.nextInt(5); i >= 0; i--)
                cells.add(randomCell(random, TableChecks.rowKey(row), family, hasTags));
        }
        var context = new HFileContextBuilder()
                          .withCompression(Compression.Algorithm.valueOf(codec))
                          .withDataBlockEncoding(DataBlockEncoding.valueOf(encoding))
                          .withChecksumType(hasTags ? ChecksumType.CRC32C : ChecksumType.CRC32)
                          .withBlockSize(32768)
                          .withIncludesTags(hasTags)
                          .withCompressTags(hasTags)
                          .withIncludesMvcc(hasTags);
        var writer = new StoreFileWriter.Builder(conf, CacheConfig.DISABLED, path.getFileSystem(conf))
                         .withFilePath(path)
                         .withBloomType(BloomType.ROW)
                         .withFileContext(context.build())
                         .build();
        for (Cell cell : cells)
            writer.append(cell);
        writer.appendTrackedTimestampsToMetadata();
        writer.close();
    }

    public void stockBulkLoad(String directory, String table) throws IOException {
        BulkLoadHFiles.create(conf).bulkLoad(TableName.valueOf(table), new Path(directory));
    }
}
