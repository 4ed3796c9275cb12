package tapproof.helper;

import android.app.UiAutomation;
import android.hardware.input.IInputManager;
import android.os.Looper;
import android.os.Process;
import android.os.ServiceManager;
import android.view.IWindowManager;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;

/** Started by {@code app_process}. Serves one adb stream and exits with it. */
public final class Main {
    private Main() {}

    @SuppressWarnings("deprecation") // Android prepares the main looper only for apps.
    public static void main(String[] args) {
        Wire wire = new Wire(new FileInputStream(FileDescriptor.in), new FileOutputStream(FileDescriptor.out));
        // Vendors' frameworks print, which would corrupt the stream.
        System.setOut(System.err);
        // The default handler kills the process without a word.
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            wire.fatal(Failure.of(error));
            System.exit(1);
        });
        // The name by which a person finds the holder of UiAutomation in `ps`.
        Process.setArgV0("tapproof-helper");
        // The dex is loaded, so nothing needs to stay on the device.
        new File(System.getProperty("java.class.path", "")).delete();

        // AccessibilityInteractionClient needs a main looper, and connecting waits for a callback,
        // so this thread loops and another one works.
        Looper.prepareMainLooper();
        Samsung.prepare();
        new Thread(() -> System.exit(serve(wire)), "session").start();
        Looper.loop();
    }

    private static int serve(Wire wire) {
        UiAutomation automation;
        try {
            automation = Automation.connect();
        } catch (Failure failure) {
            wire.fatal(failure);
            return 1;
        }
        IInputManager input = IInputManager.Stub.asInterface(ServiceManager.getService("input"));
        IWindowManager windows = IWindowManager.Stub.asInterface(ServiceManager.getService("window"));
        new Session(wire, automation, input, windows).run();
        // No disconnect(): it would undo a change that the person made to the rotation lock.
        return 0;
    }
}
