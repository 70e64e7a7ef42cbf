import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.hadoop.hbase.util.MD5Hash;

/** Computes row keys as an application would, by the formulas in docs/keys.md. */
public final class KeyChecks {
    KeyChecks(Configuration conf) {
    }

    /** For each text: its three salts, its hash prefix and its reversal. */
    public List<String> hashes(String... args) {
        int n = Integer.parseInt(args[0]);
        List<String> lines = new ArrayList<>();
        for (int i = 1; i < args.length; i++) {
            String s = args[i];
            String md5 = MD5Hash.getMD5AsHex(Bytes.toBytes(s));
            String digits = "%0" + String.valueOf(n - 1).length() + "d";
            lines.add(String.join("\t", String.format(digits, Long.parseLong(md5.substring(0, 8), 16) % n),
                                  String.format(digits, (s.hashCode() & Integer.MAX_VALUE) % n),
                                  String.format(digits, Math.abs(s.hashCode() % n)), md5.substring(0, 6),
                                  new StringBuilder(s).reverse()));
        }
        return lines;
    }

    /** As text, and as a long. */
    public List<String> reversedTime(String instant) {
        long reversed = Long.MAX_VALUE - Instant.parse(instant).toEpochMilli();
        return List.of(String.format("%019d", reversed), Bytes.toStringBinary(Bytes.toBytes(reversed)));
    }
}
