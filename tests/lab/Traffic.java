import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.*;
import org.apache.hadoop.hbase.util.Bytes;

/** A stock client with default settings that keeps reading a table, and perhaps writing to it. */
public final class Traffic {
    private static final byte[] FAMILY = Bytes.toBytes("f");
    private static final AtomicLong nextWrite = new AtomicLong(1_000_000);
    private final Map<String, Run> runs = new ConcurrentHashMap<>();

    private interface Call {
        void make(Table table) throws IOException;
    }

    private static final class Run {
        final Connection connection;
        final TableName name;
        final List<Thread> threads = new ArrayList<>();
        final ConcurrentLinkedQueue<String> events = new ConcurrentLinkedQueue<>();
        final AtomicLong longest = new AtomicLong();
        volatile boolean stopping;
        volatile long reads;
        String seen;

        Run(String table) throws IOException {
            Configuration conf = HBaseConfiguration.create();
            conf.unset("hbase.client.pause");
            conf.unset("hbase.client.retries.number");
            connection = ConnectionFactory.createConnection(conf);
            name = TableName.valueOf(table);
        }

        /** A pause lasts from one call that succeeds to the next. Each thread ends on such a call, if it can. */
        void repeat(String kind, Call call) {
            Thread thread = new Thread(() -> {
                for (long good = System.nanoTime(), tries = 0; !stopping || (tries > 0 && tries < 100);) {
                    try (Table table = connection.getTable(name)) {
                        call.make(table);
                        longest.accumulateAndGet(System.nanoTime() - good, Math::max);
                        good = System.nanoTime();
                        tries = 0;
                    } catch (IOException e) {
                        events.add("failed\t" + kind + " " + e.getClass().getSimpleName());
                        tries += stopping ? 1 : 1 - tries;
                    }
                    LockSupport.parkNanos(10_000_000);
                }
            });
            threads.add(thread);
            thread.start();
        }

        void read(Table table, long rows) throws IOException {
            Result result = table.get(new Get(TableChecks.rowKey(reads % rows)));
            TreeSet<Integer> sizes = new TreeSet<>();
            for (var cell : result.rawCells())
                sizes.add(cell.getValueLength());
            if (!sizes.toString().equals(seen))
                events.add("saw\t" + (seen = sizes.toString()));
            reads++;
        }

        void write(Table table) throws IOException {
            byte[] row = TableChecks.rowKey(nextWrite.incrementAndGet());
            table.put(new Put(row).addColumn(FAMILY, Bytes.toBytes("w"), row));
            events.add("wrote\t" + Bytes.toString(row));
        }
    }

    /** Reads the first rows that fill wrote, in turn. It returns after the first read. */
    public void startTraffic(String table, String rows, String writes) throws IOException {
        Run run = new Run(table);
        try (Table handle = run.connection.getTable(run.name)) {
            run.read(handle, 1);
        }
        run.repeat("get", handle -> run.read(handle, Long.parseLong(rows)));
        if (Boolean.parseBoolean(writes))
            run.repeat("put", run::write);
        runs.put(table, run);
    }

    /** Returns after a read that began after this call. A client that is backing off could miss a change otherwise. */
    public void awaitRead(String table) throws IOException {
        Run run = runs.get(table);
        for (long wanted = run.reads + 2, end = System.nanoTime() + 180_000_000_000L; run.reads < wanted;) {
            if (System.nanoTime() > end)
                throw new IOException("no read succeeded");
            LockSupport.parkNanos(10_000_000);
        }
    }

    /** Gives a line for each failure, each acknowledged write, and each change in the sizes of the values read. */
    public List<String> stopTraffic(String table) throws Exception {
        Run run = runs.remove(table);
        run.stopping = true;
        for (Thread thread : run.threads)
            thread.join();
        try (Table handle = run.connection.getTable(run.name)) {
            run.read(handle, 1);
        } catch (IOException e) {
            run.events.add("failed\tget " + e.getClass().getSimpleName());
        }
        run.connection.close();
        run.events.add("pause\t" + run.longest.get() / 1e9);
        return new ArrayList<>(run.events);
    }
}
