package fairdeal;

import java.lang.reflect.Method;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.annotation.Testable;
import org.junit.platform.commons.support.*;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.*;
import org.junit.platform.launcher.core.*;

public final class JUnit5 extends Tests {
    private final Launcher launcher = LauncherFactory.create();

    public static void main(String[] arguments) throws Exception {
        new JUnit5().serve(arguments[0]);
    }

    static class Control {
        @Test
        void fails() {
            Assertions.assertEquals(1, 2);
        }
    }

    Class<?> control() {
        return Control.class;
    }

    Outcome run(Class<?> tests, String name) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        // The rubric's limits hold instead, because they do not count the waiting on a busy machine.
        request.configurationParameter("junit.jupiter.execution.timeout.mode", "disabled");
        request.filters(EngineFilter.includeEngines("junit-jupiter"));
        for (Method method : ReflectionSupport.findMethods(tests, it -> it.getName().equals(name), HierarchyTraversalMode.TOP_DOWN)) {
            if (AnnotationSupport.isAnnotated(method, Testable.class)) {
                request.selectors(DiscoverySelectors.selectMethod(tests, method));
            }
        }
        Outcome outcome = new Outcome();
        launcher.execute(request.build(), new TestExecutionListener() {
            public void executionSkipped(TestIdentifier test, String reason) {
                outcome.skip = "it is disabled";
            }

            public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                if (result.getStatus() == TestExecutionResult.Status.SUCCESSFUL) {
                    outcome.passes += test.isTest() ? 1 : 0;
                } else if (result.getStatus() == TestExecutionResult.Status.ABORTED) {
                    outcome.skip = "its assumption does not hold";
                } else {
                    boolean isCase = test.getUniqueId().contains(":#");
                    outcome.fail(result.getThrowable().orElse(new AssertionError()), isCase ? test.getDisplayName() : "");
                }
            }
        });
        return outcome;
    }
}
