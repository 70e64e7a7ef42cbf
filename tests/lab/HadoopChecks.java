import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.hbase.zookeeper.ZKUtil;
import org.apache.hadoop.hbase.zookeeper.ZKWatcher;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.tools.DFSHAAdmin;
import org.apache.hadoop.hdfs.tools.NNHAServiceTarget;
import org.apache.hadoop.util.ToolRunner;

/** Failovers, encryption zones and erasure coding, through the stock client. */
public final class HadoopChecks {
    private final Configuration conf;

    HadoopChecks(Configuration conf) {
        this.conf = conf;
    }

    /** Makes a zone before there is a judge. */
    public static void main(String[] args) throws IOException {
        new HadoopChecks(new HdfsConfiguration()).makeZone(args[0]);
    }

    private DistributedFileSystem hdfs() throws IOException {
        return (DistributedFileSystem)FileSystem.get(conf);
    }

    public void makeZone(String path) throws IOException {
        hdfs().mkdirs(new Path(path));
        hdfs().createEncryptionZone(new Path(path), "lab");
    }

    /** Three DataNodes can hold this policy, and two can without its parity. */
    public void makeCoded(String path) throws IOException {
        hdfs().enableErasureCodingPolicy("XOR-2-1-1024k");
        hdfs().mkdirs(new Path(path));
        hdfs().setErasureCodingPolicy(new Path(path), "XOR-2-1-1024k");
    }

    /** A word for each file below a directory: coded, encrypted or plain. */
    public List<String> fileKinds(String directory) throws IOException {
        List<String> kinds = new ArrayList<>();
        for (var files = hdfs().listFiles(new Path(directory), true); files.hasNext();) {
            FileStatus file = files.next();
            kinds.add(file.isErasureCoded() ? "coded" : file.isEncrypted() ? "encrypted" : "plain");
        }
        return kinds;
    }

    public List<String> namenodesIn(String state) throws IOException {
        List<String> ids = new ArrayList<>();
        for (String id : List.of("nn1", "nn2")) {
            var namenode =
                new NNHAServiceTarget(conf, "lab", id).getProxy(DFSHAAdmin.addSecurityConfiguration(conf), 60000);
            if (namenode.getServiceStatus().getState().toString().equals(state))
                ids.add(id);
        }
        return ids;
    }

    public void haadmin(String... args) throws Exception {
        if (ToolRunner.run(new Configuration(conf), new DFSHAAdmin(), args) != 0)
            throw new IOException("haadmin failed");
    }

    /** Does what the end of a dead master's session would. */
    public void forgetMaster() throws Exception {
        try (var zookeeper = new ZKWatcher(conf, "judge", null)) {
            ZKUtil.deleteNodeFailSilent(zookeeper, zookeeper.getZNodePaths().masterAddressZNode);
        }
    }
}
