import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.*;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.snapshot.ExportSnapshot;
import org.apache.hadoop.hbase.util.CommonFSUtils;
import org.apache.hadoop.util.ToolRunner;

/** Reads and disturbs a cluster's files through the stock tools. */
public final class FileChecks {
    private final Configuration conf;
    private final FileSystem fs;

    FileChecks(Configuration conf) throws IOException {
        this.conf = conf;
        fs = FileSystem.get(conf);
    }

    public boolean exists(String path) {
        try {
            return fs.exists(new Path(path));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void touch(String path) throws IOException {
        fs.create(new Path(path)).close();
    }

    /** Writes a file again, with one replica on the DataNode of this host. */
    public void rewriteOn(String path, String host) throws IOException {
        var hdfs = (org.apache.hadoop.hdfs.DistributedFileSystem)fs;
        var node = java.util.Arrays.stream(hdfs.getDataNodeStats()).filter(n -> n.getHostName().equals(host)).findAny();
        var address = new java.net.InetSocketAddress(node.get().getIpAddr(), node.get().getXferPort());
        byte[] contents;
        try (var in = fs.open(new Path(path))) {
            contents = in.readAllBytes();
        }
        try (var out = hdfs.createFile(new Path(path))
                           .overwrite(true)
                           .replication((short)1)
                           .favoredNodes(new java.net.InetSocketAddress[] {address})
                           .build()) {
            out.write(contents);
        }
    }

    /** Lists everything below a directory: path, size or "dir", owner, group and mode. */
    public List<String> files(String directory) throws IOException {
        List<String> lines = new ArrayList<>();
        try {
            for (FileStatus file : fs.listStatus(new Path(directory))) {
                String path = file.getPath().toUri().getPath();
                lines.add(String.join("\t", path, file.isFile() ? "" + file.getLen() : "dir", file.getOwner(),
                                      file.getGroup(), Integer.toOctalString(file.getPermission().toShort())));
                if (file.isDirectory())
                    lines.addAll(files(path));
            }
        } catch (java.io.FileNotFoundException e) {
            return List.of();
        }
        return lines;
    }

    List<String> storeFiles(TableName table, RegionInfo region) throws IOException {
        Path directory =
            new Path(CommonFSUtils.getTableDir(CommonFSUtils.getRootDir(conf), table), region.getEncodedName());
        List<String> paths = new ArrayList<>();
        for (FileStatus file : fs.globStatus(new Path(directory, "[^.]*/[^.]*"))) {
            if (!file.getPath().getParent().getName().equals("recovered.edits"))
                paths.add(file.getPath().toString());
        }
        return paths;
    }

    private void run(org.apache.hadoop.util.Tool tool, String[] args) throws Exception {
        int status = ToolRunner.run(new Configuration(conf), tool, args);
        if (status != 0)
            throw new IOException(tool.getClass().getSimpleName() + " exited with " + status);
    }

    public void exportSnapshot(String... args) throws Exception {
        run(new ExportSnapshot(), args);
    }

    public void fs(String... args) throws Exception {
        run(new FsShell(), args);
    }

    public void ec(String... args) throws Exception {
        run(new org.apache.hadoop.hdfs.tools.ECAdmin(conf), args);
    }

    public void dfsadmin(String... args) throws Exception {
        run(new org.apache.hadoop.hdfs.tools.DFSAdmin(), args);
    }
}
