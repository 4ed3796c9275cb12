package tapproof.helper;

import android.os.Build;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;

/**
 * From Android 12, Samsung's DisplayManagerGlobal asks the current ActivityThread for its
 * configuration. A process that is no app has none, so this makes one. The members are private,
 * which is why this class, and no other, uses reflection.
 */
final class Samsung {
    private Samsung() {}

    static void prepare() {
        if (Build.VERSION.SDK_INT < 31 || !"samsung".equalsIgnoreCase(Build.MANUFACTURER)) {
            return;
        }
        try {
            Class<?> type = Class.forName("android.app.ActivityThread");
            Constructor<?> newThread = type.getDeclaredConstructor();
            newThread.setAccessible(true);
            Object thread = newThread.newInstance();
            set(type, thread, "sCurrentActivityThread", thread);
            set(type, thread, "mSystemThread", true);

            Constructor<?> newController = Class.forName("android.app.ConfigurationController")
                    .getDeclaredConstructor(Class.forName("android.app.ActivityThreadInternal"));
            newController.setAccessible(true);
            set(type, thread, "mConfigurationController", newController.newInstance(thread));
        } catch (ReflectiveOperationException | RuntimeException error) {
            // Not every model needs it. One that does reports the lost capability when it is used.
            error.printStackTrace();
        }
    }

    private static void set(Class<?> type, Object owner, String name, Object value) throws ReflectiveOperationException {
        Field field = type.getDeclaredField(name);
        field.setAccessible(true);
        field.set(owner, value);
    }
}
