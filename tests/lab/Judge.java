import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.lang.reflect.InvocationTargetException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hbase.HBaseConfiguration;

/**
 * Keeps one stock client running, so that a check costs no JVM start.
 *
 * <p>A request is a line of tab-separated words: the lab's token, a public method of one of the Checks classes, and
 * its arguments. The reply is "ok" or "failed" on one line, then the result.
 */
public final class Judge {
    public static void main(String[] args) throws Exception {
        String token = Files.readString(Paths.get(System.getProperty("lab.dir"), "token")).trim();
        Object[] checks = makeChecks();
        try (ServerSocket server = new ServerSocket(Integer.parseInt(args[0]), 50, InetAddress.getLoopbackAddress())) {
            System.out.println("Judge is ready");
            while (true) {
                Socket socket = server.accept();
                new Thread(() -> answer(socket, token, checks)).start();
            }
        }
    }

    /** A class gets the configuration if its constructor takes one. */
    private static Object[] makeChecks() throws ReflectiveOperationException {
        var checks = new ArrayList<Object>(List.of(new Traffic()));
        for (String file : Paths.get(System.getProperty("lab.dir"), "classes").toFile().list()) {
            if (!file.matches("\\w+Checks\\.class"))
                continue;
            var make = Class.forName(file.replace(".class", "")).getDeclaredConstructors()[0];
            checks.add(make.getParameterCount() == 0 ? make.newInstance()
                                                     : make.newInstance(HBaseConfiguration.create()));
        }
        return checks.toArray();
    }

    private static void answer(Socket socket, String token, Object[] checks) {
        try (socket; PrintWriter out = new PrintWriter(socket.getOutputStream(), false, StandardCharsets.UTF_8)) {
            var in = new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8));
            String[] words = in.readLine().split("\t", -1);
            if (!words[0].equals(token))
                return;
            try {
                Object result = call(checks, words[1], Arrays.copyOfRange(words, 2, words.length));
                out.println("ok");
                if (result instanceof Iterable)
                    ((Iterable<?>)result).forEach(out::println);
                else if (result != null)
                    out.println(result);
            } catch (ReflectiveOperationException e) {
                out.println("failed");
                (e instanceof InvocationTargetException ? e.getCause() : e).printStackTrace(out);
            }
        } catch (Exception e) {
            e.printStackTrace();
        }
    }

    private static Object call(Object[] checks, String name, String[] args) throws ReflectiveOperationException {
        for (Object check : checks) {
            for (var method : check.getClass().getMethods()) {
                if (method.getName().equals(name) && method.isVarArgs())
                    return method.invoke(check, (Object)args);
                if (method.getName().equals(name) && method.getParameterCount() == args.length)
                    return method.invoke(check, (Object[])args);
            }
        }
        throw new NoSuchMethodException(name + " with " + args.length + " arguments");
    }
}
