package tapproof.helper;

import android.app.UiAutomation;
import android.os.SystemClock;
import android.view.accessibility.AccessibilityEvent;
import java.util.concurrent.atomic.AtomicBoolean;

/** Tells the host that the screen changed, once between two reads, and remembers toasts. */
final class Events implements UiAutomation.OnAccessibilityEventListener {
    /** How long the shorter of Android's two toasts stays. Nothing says when one has gone. */
    private static final long TOAST_MS = 2000;

    private final Wire wire;
    private final AtomicBoolean told = new AtomicBoolean();
    private String toast;
    private CharSequence toastPackage;
    private long toastEnd;

    Events(Wire wire) {
        this.wire = wire;
    }

    @Override
    public void onAccessibilityEvent(AccessibilityEvent event) {
        boolean isToast = event.getEventType() == AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED
                && String.valueOf(event.getClassName()).startsWith("android.widget.Toast");
        if (isToast) {
            remember(String.join("\n", event.getText()), event.getPackageName());
        }
        if (!told.getAndSet(true)) {
            wire.send("changed", 0);
        }
    }

    /** Called before a read starts, so that a change during the read is told too. */
    void rearm() {
        told.set(false);
    }

    /** The toast on screen, or null. A toast is in no window that accessibility lists. */
    synchronized String toast() {
        return SystemClock.uptimeMillis() < toastEnd ? toast : null;
    }

    /** The app that showed it, or null. */
    synchronized CharSequence toastPackage() {
        return toast() == null ? null : toastPackage;
    }

    private synchronized void remember(String text, CharSequence from) {
        toast = text;
        toastPackage = from;
        toastEnd = SystemClock.uptimeMillis() + TOAST_MS;
    }
}
