package tapproof.helper;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** Every framework member that the helper can reach on an API level exists on that level. */
@RunWith(Parameterized.class)
public class ApiLevelsTest {
    @Parameterized.Parameter
    public int level;

    @Parameterized.Parameters(name = "API {0}")
    public static List<Integer> levels() {
        return IntStream.rangeClosed(26, 37).boxed().toList();
    }

    @Test
    public void everyReachableMemberExists() throws IOException {
        var uses = Uses.reachable(helperClasses(), level);
        assertTrue("only " + uses.size() + " uses were found", uses.size() > 80);
        try (var framework = new Framework(level)) {
            assertEquals(List.of(), framework.missing(uses));
        }
    }

    /** Shows that the check can fail: these members came later, and only guards keep them away. */
    @Test
    public void theNewestLevelsCallsAreMissingFromOldLevels() throws IOException {
        try (var framework = new Framework(level)) {
            var missing = framework.missing(Uses.reachable(helperClasses(), 37)).stream().map(Uses.Use::name).toList();
            assertEquals(level < 28, missing.contains("isHeading"));
            assertEquals(level < 30, missing.contains("getStateDescription"));
            assertEquals(level < 31, missing.contains("syncInputTransactions"));
        }
    }

    @Test
    public void everyMemberReachedByReflectionExists() throws IOException {
        String thread = "android/app/ActivityThread";
        String controller = "android/app/ConfigurationController";
        var reflected = List.of(
                new Uses.Use(thread, "<init>", "()V", false, true),
                new Uses.Use(thread, "sCurrentActivityThread", "L" + thread + ";", true, true),
                new Uses.Use(thread, "mSystemThread", "Z", false, true),
                new Uses.Use(thread, "mConfigurationController", "L" + controller + ";", false, true),
                new Uses.Use(controller, "<init>", "(Landroid/app/ActivityThreadInternal;)V", false, true));

        // The list above is complete: one class reflects, and it names nothing else.
        var names = new TreeSet<String>();
        for (ClassModel type : helperClasses()) {
            if (Uses.reflects(type)) {
                assertEquals("tapproof/helper/Samsung", type.thisClass().asInternalName());
                names.addAll(Uses.strings(type, level));
            }
        }
        names.remove("samsung");
        assertEquals(level < 31 ? Set.of() : Set.of("android.app.ActivityThread", "android.app.ActivityThreadInternal",
                "android.app.ConfigurationController", "sCurrentActivityThread", "mSystemThread", "mConfigurationController"), names);
        try (var framework = new Framework(level)) {
            assertEquals(level >= 31, framework.missing(reflected).isEmpty());
        }
    }

    private static List<ClassModel> helperClasses() throws IOException {
        var classes = new ArrayList<ClassModel>();
        try (var files = Files.list(Path.of(System.getProperty("classes"), "tapproof", "helper"))) {
            for (Path file : files.toList()) {
                classes.add(ClassFile.of().parse(file));
            }
        }
        return classes;
    }
}
