package fairdeal;

import org.junit.Assert;
import org.junit.Test;
import org.junit.runner.*;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.*;

public final class JUnit4 extends Tests {
    public static void main(String[] arguments) throws Exception {
        new JUnit4().serve(arguments[0]);
    }

    public static class Control {
        @Test
        public void fails() {
            Assert.assertEquals(1, 2);
        }
    }

    Class<?> control() {
        return Control.class;
    }

    Outcome run(Class<?> tests, String name) {
        Outcome outcome = new Outcome();
        JUnitCore core = new JUnitCore();
        core.addListener(new RunListener() {
            public void testFinished(Description test) {
                outcome.passes++;
            }

            public void testFailure(Failure failure) {
                String method = String.valueOf(failure.getDescription().getMethodName());
                outcome.fail(failure.getException(), method.startsWith(name + "[") ? method : "");
            }

            public void testAssumptionFailure(Failure failure) {
                outcome.skip = "its assumption does not hold";
            }

            public void testIgnored(Description test) {
                outcome.skip = "it is disabled";
            }
        });
        core.run(Request.aClass(tests).filterWith(new Filter() {
            public boolean shouldRun(Description test) {
                String method = test.getMethodName();
                if (method != null) return method.equals(name) || method.startsWith(name + "[");
                return test.getChildren().stream().anyMatch(this::shouldRun);
            }

            public String describe() {
                return name;
            }
        }));
        return outcome;
    }
}
