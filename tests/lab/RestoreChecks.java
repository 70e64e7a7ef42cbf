import java.io.IOException;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.*;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.io.hfile.HFilePrettyPrinter;
import org.apache.hadoop.hbase.regionserver.HRegion;
import org.apache.hadoop.hbase.replication.ReplicationPeerConfig;
import org.apache.hadoop.hbase.security.access.*;
import org.apache.hadoop.hbase.util.Bytes;

/** What the tests of restores ask of the stock client. */
@SuppressWarnings("deprecation")
public final class RestoreChecks {
    private final Configuration conf;
    private final Connection connection;
    private final Admin admin;
    private final Map<String, ResultScanner> scanners = new ConcurrentHashMap<>();

    RestoreChecks(Configuration conf) throws IOException {
        this.conf = conf;
        connection = ConnectionFactory.createConnection(conf);
        admin = connection.getAdmin();
    }

    private List<HRegionLocation> locations(String table) throws IOException {
        try (RegionLocator locator = connection.getRegionLocator(TableName.valueOf(table))) {
            List<HRegionLocation> all = locator.getAllRegionLocations();
            all.removeIf(location -> location.getRegion().getReplicaId() != 0);
            return all;
        }
    }

    /** Gives each region's encoded name, host, bytes, and bytes on that host, as HBase works them out. */
    public List<String> placement(String table) throws IOException {
        TableDescriptor schema = admin.getDescriptor(TableName.valueOf(table));
        List<String> lines = new ArrayList<>();
        for (HRegionLocation location : locations(table)) {
            HDFSBlocksDistribution blocks = HRegion.computeHDFSBlocksDistribution(conf, schema, location.getRegion());
            lines.add(String.join("\t", location.getRegion().getEncodedName(), location.getHostname(),
                                  "" + blocks.getUniqueBlocksTotalWeight(),
                                  "" + blocks.getWeight(location.getHostname())));
        }
        return lines;
    }

    /** Changes whenever a region is opened. */
    public List<String> openings(String table) throws IOException {
        List<String> lines = new ArrayList<>();
        locations(table).forEach(
            location -> lines.add(location.getRegion().getEncodedName() + "\t" + location.getSeqNum()));
        return lines;
    }

    /** Opens a scan that fetches one row at a time, and reads the first. */
    public void beginScan(String table, String start) throws IOException {
        scanners.put(table, connection.getTable(TableName.valueOf(table))
                                .getScanner(new Scan().withStartRow(Bytes.toBytes(start)).setCaching(1)));
        scanners.get(table).next();
    }

    /** Reads up to that many more rows, and gives how many there were. */
    public int continueScan(String table, String rows) throws IOException {
        return scanners.get(table).next(Integer.parseInt(rows)).length;
    }

    public void endScan(String table) {
        scanners.remove(table).close();
    }

    private static List<String> writtenRows(ResultScanner scanner) {
        List<String> rows = new ArrayList<>();
        scanner.forEach(result -> rows.add(Bytes.toString(result.getRow())));
        scanner.close();
        return rows;
    }

    private static Scan scanOfWrites() {
        return new Scan().addColumn(Bytes.toBytes("f"), Bytes.toBytes("w"));
    }

    /** The rows that Traffic wrote. */
    public List<String> writesIn(String table) throws IOException {
        return writtenRows(connection.getTable(TableName.valueOf(table)).getScanner(scanOfWrites()));
    }

    public List<String> writesInSnapshot(String snapshot) throws IOException {
        return writtenRows(new TableSnapshotScanner(conf, new Path("/scratch"), snapshot, scanOfWrites()));
    }

    /** Counts the rows that the secondary replicas give, by the size of their first value. */
    public String sizesAtReplica(String table, String rows) throws IOException {
        TreeMap<Integer, Integer> sizes = new TreeMap<>();
        try (Table handle = connection.getTable(TableName.valueOf(table))) {
            for (int row = 0; row < Integer.parseInt(rows); row++) {
                Get get = new Get(TableChecks.rowKey(row)).setConsistency(Consistency.TIMELINE).setReplicaId(1);
                Result result = handle.get(get);
                sizes.merge(result.isEmpty() ? -1 : result.value().length, 1, Integer::sum);
            }
        }
        return sizes.toString();
    }

    public void checkHFile(String path) throws Exception {
        if (new HFilePrettyPrinter(conf).run(new String[] {"-k", "-m", "-f", path}) != 0)
            throw new IOException("the HFile tool refuses " + path);
    }

    public void grant(String table, String user, String family) throws IOException {
        Permission permission = Permission.newBuilder(TableName.valueOf(table))
                                    .withFamily(family.isEmpty() ? null : Bytes.toBytes(family))
                                    .withActions(Permission.Action.READ, Permission.Action.EXEC)
                                    .build();
        admin.grant(new UserPermission(user, permission), false);
    }

    public TreeSet<String> grants(String table) throws IOException {
        TreeSet<String> lines = new TreeSet<>();
        admin.getUserPermissions(GetUserPermissionsRequest.newBuilder(TableName.valueOf(table)).build())
            .forEach(grant -> lines.add(grant.toString()));
        return lines;
    }

    /** Adds a peer that is disabled, and takes only this table. */
    public void addPeer(String id, String clusterKey, String table) throws IOException {
        var config = ReplicationPeerConfig.newBuilder().setClusterKey(clusterKey).setReplicateAllUserTables(false);
        admin.addReplicationPeer(id, config.setTableCFsMap(Map.of(TableName.valueOf(table), List.of())).build(), false);
    }

    public void removePeer(String id) throws IOException {
        admin.removeReplicationPeer(id);
    }

    /** Describes the peers whose ids contain the text. */
    public TreeSet<String> peers(String text) throws IOException {
        TreeSet<String> lines = new TreeSet<>();
        for (var peer : admin.listReplicationPeers()) {
            TreeMap<String, String> data = new TreeMap<>();
            peer.getPeerConfig().getPeerData().forEach(
                (key, value) -> data.put(Bytes.toStringBinary(key), Bytes.toStringBinary(value)));
            if (peer.getPeerId().contains(text))
                lines.add(String.join("\t", peer.getPeerId(), peer.isEnabled() ? "enabled" : "disabled",
                                      "" + peer.getPeerConfig(),
                                      "" + new TreeMap<>(peer.getPeerConfig().getConfiguration()), "" + data));
        }
        return lines;
    }

    public void removePeers(String text) throws IOException {
        for (String line : peers(text))
            removePeer(line.split("\t")[0]);
    }

    public void unassign(String table, String index) throws IOException {
        admin.unassign(locations(table).get(Integer.parseInt(index)).getRegion().getRegionName());
    }

    /** Removes a killed server's znode, so that the master need not wait for its session to end. */
    public void expire(String host) throws Exception {
        try (var zookeeper = new org.apache.hadoop.hbase.zookeeper.ZKWatcher(conf, "judge", null)) {
            for (String server : zookeeper.getRecoverableZooKeeper().getChildren("/hbase/rs", false)) {
                if (server.startsWith(host + ","))
                    zookeeper.getRecoverableZooKeeper().delete("/hbase/rs/" + server, -1);
            }
        }
    }

    /** Aborts the table locks, as their lapsing would. */
    public int breakLocks() throws Exception {
        var ids = java.util.regex.Pattern.compile("LockProcedure\",\"procId\":\"(\\d+)\"").matcher(admin.getLocks());
        int count = 0;
        for (; ids.find(); count++)
            admin.abortProcedureAsync(Long.parseLong(ids.group(1)), true);
        return count;
    }

    public void runJanitor() throws IOException {
        admin.runCatalogJanitor();
    }
}
