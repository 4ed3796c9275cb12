package tapproof.helper;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.UiAutomation;
import android.app.UiAutomationConnection;
import android.os.Build;
import android.os.HandlerThread;
import android.os.SystemClock;

/** Takes the device's one UiAutomation slot, through the hidden calls that the stock tool uses. */
final class Automation {
    /** The slot frees up about 200 ms after its holder dies, and that may be our own predecessor. */
    private static final long SLOT_WAIT_MS = 2000;

    private Automation() {}

    @SuppressWarnings("deprecation") // The newer constructor needs a Context, which app_process lacks.
    static UiAutomation connect() throws Failure {
        HandlerThread callbacks = new HandlerThread("callbacks");
        callbacks.start();
        long end = SystemClock.uptimeMillis() + SLOT_WAIT_MS;
        while (true) {
            // A failed attempt leaves the object "connecting" for good, so each try makes a new one.
            UiAutomation automation = new UiAutomation(callbacks.getLooper(), new UiAutomationConnection());
            try {
                automation.connect(UiAutomation.FLAG_DONT_SUPPRESS_ACCESSIBILITY_SERVICES);
                askForWindows(automation);
                return automation;
            } catch (IllegalStateException refused) {
                if (!String.valueOf(refused.getMessage()).contains("already registered")) {
                    throw Failure.of(refused);
                }
                if (SystemClock.uptimeMillis() >= end) {
                    throw new Failure("automation_held", refused.getMessage());
                }
                SystemClock.sleep(100);
            }
        }
    }

    /** Compose and web content change without events, so a cached node proves nothing. */
    static void forgetCachedNodes(UiAutomation automation) throws Failure {
        if (Build.VERSION.SDK_INT >= 34) {
            automation.clearCache();
        } else {
            // Setting the service's info clears the cache.
            askForWindows(automation);
        }
    }

    private static void askForWindows(UiAutomation automation) throws Failure {
        AccessibilityServiceInfo info = automation.getServiceInfo();
        if (info == null) {
            throw new Failure("internal", "the accessibility service does not answer");
        }
        info.flags |= AccessibilityServiceInfo.FLAG_RETRIEVE_INTERACTIVE_WINDOWS;
        automation.setServiceInfo(info);
    }
}
