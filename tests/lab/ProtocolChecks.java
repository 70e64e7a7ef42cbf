import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hbase.thirdparty.com.google.protobuf.DescriptorProtos.*;

/** Compares hbsh's .proto files with the descriptors in the real jars. */
public final class ProtocolChecks {
    private static final String HBASE = "org.apache.hadoop.hbase.shaded.protobuf.generated.";
    private static final Map<String, List<String>> CLASSES = Map.of(
        "pb",
        List.of(HBASE + "AdminProtos", HBASE + "CellProtos", HBASE + "ClientProtos", HBASE + "ClusterIdProtos",
                HBASE + "ClusterStatusProtos", HBASE + "ErrorHandlingProtos", HBASE + "FSProtos",
                HBASE + "FilterProtos", HBASE + "HBaseProtos", HBASE + "MasterProtos", HBASE + "RPCProtos",
                HBASE + "RegistryProtos", HBASE + "SnapshotProtos", HBASE + "StoreFileTrackerProtos",
                HBASE + "ZooKeeperProtos", HBASE + "AccessControlProtos", HBASE + "HFileProtos",
                HBASE + "LockServiceProtos", HBASE + "ReplicationProtos", HBASE + "ComparatorProtos",
                HBASE + "QuotaProtos", HBASE + "ProcedureProtos", HBASE + "MasterProcedureProtos",
                HBASE + "TooSlowLog", HBASE + "RecentLogs", HBASE + "MapReduceProtos",
                HBASE + "RegionNormalizerProtos", "org.apache.hbase.thirdparty.com.google.protobuf.AnyProto"),
        "hdfs",
        List.of("org.apache.hadoop.hdfs.protocol.proto.AclProtos",
                "org.apache.hadoop.hdfs.protocol.proto.ClientNamenodeProtocolProtos",
                "org.apache.hadoop.hdfs.protocol.proto.DataTransferProtos",
                "org.apache.hadoop.hdfs.protocol.proto.HdfsProtos",
                "org.apache.hadoop.ipc.protobuf.IpcConnectionContextProtos",
                "org.apache.hadoop.ipc.protobuf.ProtobufRpcEngine2Protos",
                "org.apache.hadoop.ipc.protobuf.RpcHeaderProtos", "org.apache.hadoop.security.proto.SecurityProtos"));

    /** Messages and enums by their full names. */
    private static final class Types {
        final Map<String, DescriptorProto> messages = new HashMap<>();
        final Map<String, EnumDescriptorProto> enums = new HashMap<>();
        final Map<String, String> topLevel = new HashMap<>();

        void add(FileDescriptorProto file) {
            add("." + file.getPackage(), file.getMessageTypeList(), file.getEnumTypeList());
            file.getMessageTypeList().forEach(
                m -> topLevel.put(plain(m.getName()), "." + file.getPackage() + "." + m.getName()));
            file.getEnumTypeList().forEach(
                e -> topLevel.put(plain(e.getName()), "." + file.getPackage() + "." + e.getName()));
        }

        void add(String scope, List<DescriptorProto> nested, List<EnumDescriptorProto> nestedEnums) {
            nestedEnums.forEach(e -> enums.put(scope + "." + e.getName(), e));
            for (DescriptorProto message : nested) {
                messages.put(scope + "." + message.getName(), message);
                add(scope + "." + message.getName(), message.getNestedTypeList(), message.getEnumTypeList());
            }
        }
    }

    private static String plain(String name) {
        return name.replaceFirst("Proto$", "").replace("_", "").toLowerCase();
    }

    /** Takes a file that protoc wrote with --descriptor_set_out. Gives a line for each field or value compared. */
    public List<String> compareProtocol(String path) throws Exception {
        var files = FileDescriptorSet.parseFrom(Files.readAllBytes(Paths.get(path))).getFileList();
        Types ours = new Types();
        Types real = new Types();
        files.forEach(ours::add);
        for (String name : CLASSES.get(files.get(0).getPackage())) {
            // HBase and Hadoop each shade their own copy of protobuf, so the descriptors cross over as bytes.
            Object descriptor = Class.forName(name).getMethod("getDescriptor").invoke(null);
            Object proto = descriptor.getClass().getMethod("toProto").invoke(descriptor);
            real.add(FileDescriptorProto.parseFrom((byte[])proto.getClass().getMethod("toByteArray").invoke(proto)));
        }
        List<String> lines = new ArrayList<>();
        ours.topLevel.forEach((key, name) -> compare(ours, name, real, real.topLevel.get(key), lines));
        return lines;
    }

    private static void compare(Types ours, String name, Types real, String realName, List<String> lines) {
        if (realName == null) {
            lines.add("unknown " + name);
        } else if (ours.enums.containsKey(name)) {
            for (EnumValueDescriptorProto value : ours.enums.get(name).getValueList()) {
                boolean same = real.enums.get(realName).getValueList().stream().anyMatch(
                    v -> v.getName().equals(value.getName()) && v.getNumber() == value.getNumber());
                lines.add((same ? "same " : "differs ") + name + "." + value.getName());
            }
        } else {
            for (FieldDescriptorProto field : ours.messages.get(name).getFieldList()) {
                FieldDescriptorProto match = real.messages.get(realName)
                                                 .getFieldList()
                                                 .stream()
                                                 .filter(f -> isSame(f, field))
                                                 .findAny()
                                                 .orElse(null);
                lines.add((match != null ? "same " : "differs ") + name + "." + field.getName());
                if (match != null && field.hasTypeName())
                    compare(ours, field.getTypeName(), real, match.getTypeName(), lines);
            }
        }
    }

    private static boolean isSame(FieldDescriptorProto a, FieldDescriptorProto b) {
        var repeated = FieldDescriptorProto.Label.LABEL_REPEATED;
        return a.getNumber() == b.getNumber() && plain(a.getName()).equals(plain(b.getName())) &&
            a.getType() == b.getType() && (a.getLabel() == repeated) == (b.getLabel() == repeated);
    }
}
