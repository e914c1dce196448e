package fairdeal;

import java.io.*;
import java.lang.reflect.Constructor;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.util.*;

/** The connection to the grader. A message is a list of texts. jvm.py is its other end. */
final class Line {
    private static final String WORK = "work";
    private static final int LONGEST_TEXT = 100_000, MOST_FRAMES = 300;

    // Work that fills the memory may keep it, and the report of that needs some too.
    private static byte[] reserve = new byte[2 << 20];

    private final DataInputStream in;
    private final OutputStream out;

    Line() throws ReflectiveOperationException {
        // Java has no other way to use a descriptor that it has inherited.
        Constructor<FileDescriptor> byNumber = FileDescriptor.class.getDeclaredConstructor(int.class);
        byNumber.setAccessible(true);
        FileDescriptor socket = byNumber.newInstance(Integer.parseInt(System.getenv("FAIRDEAL_SOCKET")));
        in = new DataInputStream(new FileInputStream(socket));
        out = new FileOutputStream(socket);

        PrintStream errors = new PrintStream(new FileOutputStream(FileDescriptor.err));
        sun.misc.Signal.handle(new sun.misc.Signal("USR2"), new sun.misc.SignalHandler() {
            public void handle(sun.misc.Signal signal) {
                for (StackTraceElement[] stack : Thread.getAllStackTraces().values()) {
                    errors.print(framesOf(stack));
                }
                errors.flush();
            }
        });
    }

    /** A new loader has new static fields. */
    static URLClassLoader loader(String path) throws IOException {
        List<URL> places = new ArrayList<>();
        for (String place : path.split(File.pathSeparator)) places.add(new File(place).toURI().toURL());
        URLClassLoader loader = new URLClassLoader(WORK, places.toArray(new URL[0]), Line.class.getClassLoader());
        Thread.currentThread().setContextClassLoader(loader);
        return loader;
    }

    void send(String... texts) throws IOException {
        StringJoiner joined = new StringJoiner("\0");
        for (String text : texts) {
            joined.add(text.substring(0, Math.min(text.length(), LONGEST_TEXT)).replace("\0", "\\0"));
        }
        byte[] body = joined.toString().getBytes(StandardCharsets.UTF_8);
        ByteArrayOutputStream message = new ByteArrayOutputStream();
        DataOutputStream writer = new DataOutputStream(message);
        writer.writeBytes("fdl1");
        writer.writeInt(body.length);
        writer.write(body);
        System.out.flush();
        System.err.flush();
        out.write(message.toByteArray());
    }

    byte[] receive() throws IOException {
        in.readInt();
        byte[] body = new byte[in.readInt()];
        in.readFully(body);
        return body;
    }

    static void freeReserve() {
        reserve = null;
    }

    /** The exception that says most: a class that fails to start wraps the real one. */
    static Throwable unwrapped(Throwable error) {
        boolean isWrapper = error instanceof ExceptionInInitializerError
                || error instanceof java.lang.reflect.InvocationTargetException;
        return isWrapper && error.getCause() != null ? unwrapped(error.getCause()) : error;
    }

    static String messageOf(Throwable error) {
        return Objects.toString(error.getMessage(), "");
    }

    /** One line for each frame of the work or the tests, from the innermost out. */
    static String framesOf(StackTraceElement[] stack) {
        StringBuilder text = new StringBuilder();
        int count = 0;
        for (StackTraceElement frame : stack) {
            if (WORK.equals(frame.getClassLoaderName()) && count++ < MOST_FRAMES) {
                text.append("\nfairdeal-frame|").append(frame.getFileName()).append('|');
                text.append(frame.getLineNumber()).append('|').append(frame.getMethodName());
            }
        }
        return text.toString();
    }
}
