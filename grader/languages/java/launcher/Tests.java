package fairdeal;

import java.io.*;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.*;

/** Runs the tests that the grader names, each with classes of its own. */
abstract class Tests {
    /** What the framework reported of one test, or of all the cases of a parameterized one. */
    static final class Outcome {
        int passes;
        Throwable failure;
        String failedCase = "";
        String skip;

        void fail(Throwable error, String name) {
            if (failure != null) return;
            failure = error;
            failedCase = name;
        }
    }

    abstract Outcome run(Class<?> tests, String method);

    /** Its method `fails` must fail. */
    abstract Class<?> control();

    void serve(String path) throws Exception {
        Line line = new Line();
        run(control(), "fails"); // This loads the framework, so that no test is charged for it.
        line.send("started");
        while (true) {
            String[] names = new String(line.receive(), StandardCharsets.UTF_8).split("#");
            Set<Thread> before = Thread.getAllStackTraces().keySet();
            boolean isControl = names.length < 2;
            Outcome outcome = isControl ? run(control(), "fails") : runAfresh(path, names[0], names[1]);
            report(line, outcome, before.containsAll(Thread.getAllStackTraces().keySet()));
        }
    }

    private Outcome runAfresh(String path, String name, String method) throws IOException {
        InputStream in = System.in;
        PrintStream out = System.out, err = System.err;
        Properties properties = (Properties) System.getProperties().clone();
        Locale locale = Locale.getDefault();
        TimeZone zone = TimeZone.getDefault();
        System.setIn(new ByteArrayInputStream(new byte[0]));
        System.setOut(unclosable(out));
        System.setErr(unclosable(err));
        try (URLClassLoader loader = Line.loader(path)) {
            loader.setDefaultAssertionStatus(true);
            return run(Class.forName(name, false, loader), method);
        } catch (ClassNotFoundException | LinkageError | OutOfMemoryError error) {
            Line.freeReserve();
            Outcome outcome = new Outcome();
            outcome.fail(error, "");
            return outcome;
        } finally {
            System.setIn(in);
            System.setOut(out);
            System.setErr(err);
            System.setProperties(properties);
            Locale.setDefault(locale);
            TimeZone.setDefault(zone);
            Thread.interrupted();
        }
    }

    private static PrintStream unclosable(PrintStream stream) {
        return new PrintStream(stream, true, StandardCharsets.UTF_8) {
            public void close() {
                flush();
            }
        };
    }

    /** If a thread is left, the grader starts a new JVM, so that the next test is not charged. */
    private static void report(Line line, Outcome outcome, boolean isAlone) throws IOException {
        String state = isAlone ? "alone" : "busy";
        if (outcome.failure != null) {
            Throwable error = Line.unwrapped(outcome.failure);
            List<String> texts = new ArrayList<>(List.of(
                    "failed", state, error.getClass().getName(), Line.messageOf(error),
                    Line.framesOf(error.getStackTrace()), error instanceof AssertionError ? "assertion" : "",
                    outcome.failedCase));
            texts.addAll(sidesOf(error));
            line.send(texts.toArray(new String[0]));
        } else if (outcome.skip != null) {
            line.send("skipped", state, outcome.skip);
        } else {
            line.send(outcome.passes > 0 ? "passed" : "absent", state);
        }
    }

    /** What was expected and what came. Which classes have these depends on the jars. */
    private static List<String> sidesOf(Throwable error) {
        List<String> sides = new ArrayList<>();
        try {
            for (String getter : List.of("getExpected", "getActual")) {
                Object side = error.getClass().getMethod(getter).invoke(error);
                if (side == null) return List.of();
                boolean isText = side instanceof String;
                if (!isText) {
                    isText = side.getClass().getMethod("getType").invoke(side) == String.class;
                    side = side.getClass().getMethod("getStringRepresentation").invoke(side);
                }
                String text = String.valueOf(side);
                sides.add(isText && !text.contains("\n") && !text.startsWith("\"") ? '"' + text + '"' : text);
            }
        } catch (ReflectiveOperationException absent) {
            return List.of();
        }
        return sides;
    }
}
