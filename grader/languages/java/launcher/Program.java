package fairdeal;

import java.io.*;
import java.lang.reflect.*;
import java.util.Arrays;

/** Runs a program. Its arguments are the class path, the class, how it gets input, and its own. */
public final class Program {
    private static final int FIRST_WITH_PLAIN_MAIN = 25;

    public static void main(String[] arguments) throws Exception {
        Line line = new Line();
        if (arguments[2].equals("typed")) System.setIn(new Keyboard(line));
        Class<?> program = Class.forName(arguments[1], false, Line.loader(arguments[0]));
        Method main = mainOf(program);
        line.send("started");
        if (main == null) {
            line.send("no main");
            return;
        }
        try {
            run(program, main, Arrays.copyOfRange(arguments, 3, arguments.length));
        } catch (InvocationTargetException | ExceptionInInitializerError | OutOfMemoryError wrapped) {
            Line.freeReserve();
            Throwable error = Line.unwrapped(wrapped);
            StackTraceElement[] stack = error.getStackTrace();
            boolean isScanners = stack.length > 0 && stack[0].getClassName().equals("java.util.Scanner");
            line.send("threw", error.getClass().getName(), Line.messageOf(error), Line.framesOf(stack),
                    isScanners ? "Scanner" : "");
        }
    }

    private static Method mainOf(Class<?> program) {
        try {
            Method main = program.getMethod("main", String[].class);
            if (Modifier.isStatic(main.getModifiers())) return main;
        } catch (NoSuchMethodException absent) {
            // A newer Java has more forms of it.
        }
        if (Runtime.version().feature() < FIRST_WITH_PLAIN_MAIN) return null;
        for (Method method : program.getDeclaredMethods()) {
            if (method.getName().equals("main") && method.getParameterCount() < 2) return method;
        }
        return null;
    }

    private static void run(Class<?> program, Method main, String[] arguments) throws Exception {
        Object owner = null;
        if (!Modifier.isStatic(main.getModifiers())) {
            Constructor<?> constructor = program.getDeclaredConstructor();
            constructor.setAccessible(true);
            owner = constructor.newInstance();
        }
        main.setAccessible(true);
        main.invoke(owner, main.getParameterCount() == 0 ? new Object[0] : new Object[] {arguments});
    }

    /** The grader gives one line at a time, so it knows where each was read. */
    private static final class Keyboard extends InputStream {
        private final Line line;
        private ByteArrayInputStream typed = new ByteArrayInputStream(new byte[0]);
        private boolean isClosed;

        Keyboard(Line line) {
            this.line = line;
        }

        private InputStream next() throws IOException {
            if (isClosed) throw new IOException("Stream closed");
            if (typed.available() == 0) {
                line.send("read");
                typed = new ByteArrayInputStream(line.receive());
            }
            return typed;
        }

        public synchronized int read() throws IOException {
            return next().read();
        }

        public synchronized int read(byte[] buffer, int start, int length) throws IOException {
            return length == 0 ? 0 : next().read(buffer, start, length);
        }

        public int available() {
            return typed.available();
        }

        public void close() {
            isClosed = true;
        }
    }
}
