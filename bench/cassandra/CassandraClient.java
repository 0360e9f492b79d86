import com.datastax.driver.core.BatchStatement;
import com.datastax.driver.core.Cluster;
import com.datastax.driver.core.PreparedStatement;
import com.datastax.driver.core.QueryOptions;
import com.datastax.driver.core.ResultSet;
import com.datastax.driver.core.ResultSetFuture;
import com.datastax.driver.core.Row;
import com.datastax.driver.core.Session;
import com.datastax.driver.core.SocketOptions;
import com.datastax.driver.core.Statement;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.LongStream;

/**
 * `cleave bench --json` for Cassandra, through its Java driver and prepared statements.
 *
 * <p>Each line of input is one run's arguments, and is answered with one line of JSON. The process
 * lasts from run to run, so that its own compiler stays warm. Any wrong answer ends it.
 */
public final class CassandraClient {
    private static final int FILL_STARTS = 1 << 20;
    private static final int BYTES_BESIDE_FILL = 35;
    private static final int ROWS = 100;

    private record Request(Statement statement, Consumer<ResultSet> check) {}

    private final Random random = new Random();
    private final Session session;
    private final PreparedStatement get, put, query, increment, readCounter;
    private final String letters;
    private int items, partitionItems, fillBytes;

    private CassandraClient(Session session) {
        this.session = session;
        session.execute("CREATE KEYSPACE bench WITH replication ="
                + " {'class': 'SimpleStrategy', 'replication_factor': 1}");
        String tuning = " WITH speculative_retry = 'NONE' AND compression = {'enabled': false}"
                + " AND compaction = {'class': 'UnifiedCompactionStrategy'}"
                + " AND caching = {'keys': 'ALL', 'rows_per_partition': 'NONE'}";
        session.execute("CREATE TABLE bench.items (pk text, sk int, stamp int, fill text,"
                + " PRIMARY KEY (pk, sk))" + tuning);
        session.execute("CREATE TABLE bench.counters (pk text, sk int, hits counter,"
                + " PRIMARY KEY (pk, sk))" + tuning);
        get = session.prepare("SELECT * FROM bench.items WHERE pk = ? AND sk = ?");
        put = session.prepare("INSERT INTO bench.items (pk, sk, stamp, fill) VALUES (?, ?, ?, ?)");
        query = session.prepare("SELECT * FROM bench.items WHERE pk = ? AND sk >= ? LIMIT " + ROWS);
        String counter = " WHERE pk = 'user0000000000' AND sk = 0";
        increment = session.prepare("UPDATE bench.counters SET hits = hits + 1" + counter);
        readCounter = session.prepare("SELECT hits FROM bench.counters" + counter);
        letters = random.ints(2 * FILL_STARTS, '0', 'z')
                .collect(StringBuilder::new, StringBuilder::appendCodePoint, StringBuilder::append)
                .toString();
    }

    private String partitionKey(int item) {
        return "user" + Long.toString(10_000_000_000L + item / partitionItems).substring(1);
    }

    private String fill(int item, int stamp) {
        int start = Math.floorMod(31 * item + stamp, FILL_STARTS);
        return letters.substring(start, start + fillBytes);
    }

    private Statement write(int item) {
        int stamp = random.nextInt();
        return put.bind(partitionKey(item), item % partitionItems, stamp, fill(item, stamp));
    }

    private Request read(PreparedStatement statement, int first, int count) {
        return new Request(statement.bind(partitionKey(first), first % partitionItems), found -> {
            int item = first;
            for (Row row : found) {
                require(row.getString("pk").equals(partitionKey(item))
                        && row.getInt("sk") == item % partitionItems
                        && row.getString("fill").equals(fill(item, row.getInt("stamp"))),
                        "an item is not as it was written");
                item++;
            }
            require(item == first + count, "items are missing");
        });
    }

    private Request loadPartition(int partition) {
        BatchStatement batch = new BatchStatement(BatchStatement.Type.UNLOGGED);
        for (int i = 0; i < partitionItems; i++)
            batch.add(write(partition * partitionItems + i));
        return new Request(batch, found -> {});
    }

    private IntFunction<Request> requests(String workload) {
        return switch (workload) {
            case "load" -> this::loadPartition;
            case "get" -> number -> read(get, random.nextInt(items), 1);
            case "put" -> number -> new Request(write(random.nextInt(items)), found -> {});
            case "increment" -> number -> new Request(increment.bind(), found -> {});
            case "query" -> number -> read(query,
                    random.nextInt(items / partitionItems) * partitionItems
                            + random.nextInt(partitionItems - ROWS + 1), ROWS);
            default -> throw new IllegalArgumentException("unknown workload " + workload);
        };
    }

    /** Gives the latency of each request, in nanoseconds and in order. */
    private long[] drive(IntFunction<Request> requests, int inFlight, int most, long endNanos) {
        Semaphore places = new Semaphore(inFlight);
        AtomicReference<Exception> failure = new AtomicReference<>();
        LongStream.Builder latencies = LongStream.builder();
        for (int n = 0; n < most && failure.get() == null && System.nanoTime() < endNanos; n++) {
            places.acquireUninterruptibly();
            Request request = requests.apply(n);
            long began = System.nanoTime();
            ResultSetFuture answer = session.executeAsync(request.statement());
            answer.addListener(() -> {
                try {
                    synchronized (latencies) {
                        latencies.add(System.nanoTime() - began);
                    }
                    request.check().accept(answer.getUninterruptibly());
                } catch (RuntimeException exception) {
                    failure.compareAndSet(null, exception);
                } finally {
                    places.release();
                }
            }, Runnable::run);
        }
        places.acquireUninterruptibly(inFlight);
        require(failure.get() == null, String.valueOf(failure.get()));
        return latencies.build().sorted().toArray();
    }

    private long counter() {
        Row row = session.execute(readCounter.bind()).one();
        return row == null ? 0 : row.getLong(0);
    }

    private String run(List<String> arguments) {
        items = option(arguments, "--items");
        partitionItems = option(arguments, "--partition-items");
        fillBytes = option(arguments, "--item-size") - BYTES_BESIDE_FILL;
        String workload = arguments.get(arguments.size() - 1);
        boolean loads = workload.equals("load");

        long counted = counter(), cpuBefore = cpuNanos(), started = System.nanoTime();
        long[] latencies = drive(requests(workload), option(arguments, "--connections"),
                loads ? items / partitionItems : Integer.MAX_VALUE,
                loads ? Long.MAX_VALUE : started + option(arguments, "--duration") * 1_000_000_000L);
        double seconds = (System.nanoTime() - started) / 1e9;
        int count = latencies.length;
        require(counter() == counted + (workload.equals("increment") ? count : 0),
                "the counter does not match the increments");
        return String.format(Locale.ROOT, """
                {"workloads": [{"operations": %d, "operations_per_second": %f, \
                "client_cpu_seconds": %f, "latency_ms": {"p50": %f, "p99": %f}}]}""",
                count, count / seconds, (cpuNanos() - cpuBefore) / 1e9,
                latencies[count / 2] / 1e6, latencies[(int) (count * 0.99)] / 1e6);
    }

    private static int option(List<String> arguments, String name) {
        return Integer.parseInt(arguments.get(arguments.lastIndexOf(name) + 1));
    }

    private static long cpuNanos() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    }

    private static void require(boolean condition, String complaint) {
        if (!condition)
            throw new IllegalStateException(complaint);
    }

    /** Takes the port of a new server on this machine. */
    public static void main(String[] arguments) throws IOException {
        try (Cluster cluster = Cluster.builder().addContactPoint("127.0.0.1")
                .withPort(Integer.parseInt(arguments[0])).withoutMetrics()
                .withSocketOptions(new SocketOptions().setReadTimeoutMillis(60_000))
                .withQueryOptions(new QueryOptions().setMetadataEnabled(false)).build()) {
            CassandraClient client = new CassandraClient(cluster.connect());
            BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
            for (String line; (line = input.readLine()) != null;)
                System.out.println(client.run(Arrays.asList(line.split(" "))));
        }
    }
}
