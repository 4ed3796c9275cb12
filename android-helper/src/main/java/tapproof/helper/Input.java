package tapproof.helper;

import android.hardware.input.IInputManager;
import android.os.Build;
import android.os.RemoteException;
import android.os.SystemClock;
import android.view.IWindowManager;
import android.view.InputDevice;
import android.view.InputEvent;
import android.view.KeyCharacterMap;
import android.view.KeyEvent;
import android.view.MotionEvent;
import org.json.JSONArray;
import org.json.JSONException;

/**
 * Injects touches and keys. It calls the input service itself, since the class in front of that
 * service changed in Android 14, and UiAutomation's own call either waits for a busy app or always
 * reports success.
 */
final class Input {
    /** Returns once a window has been found for the event, without waiting for a busy app. */
    private static final int WAIT_FOR_RESULT = 1;

    private final IInputManager input;
    private final IWindowManager windows;
    private MotionEvent.PointerCoords finger;
    private long downTime;

    Input(IInputManager input, IWindowManager windows) {
        this.input = input;
        this.windows = windows;
    }

    /** Plays steps of the form [action, x, y, milliseconds from the start]. */
    synchronized void touch(JSONArray steps) throws Failure, JSONException, RemoteException {
        if (Build.VERSION.SDK_INT >= 31 && steps.getJSONArray(0).getInt(0) == MotionEvent.ACTION_DOWN) {
            // A window's tree is final while the window still slides in and takes no touches where the tree says.
            windows.syncInputTransactions(true);
        }
        long start = SystemClock.uptimeMillis();
        boolean played = false;
        try {
            for (int i = 0; i < steps.length(); i++) {
                JSONArray step = steps.getJSONArray(i);
                long early = start + step.getLong(3) - SystemClock.uptimeMillis();
                if (early > 0) {
                    SystemClock.sleep(early);
                }
                move(step.getInt(0), (float) step.getDouble(1), (float) step.getDouble(2));
            }
            played = true;
        } finally {
            if (!played) {
                cancel();
            }
        }
    }

    /** Takes back a finger that is still down, without a click. */
    synchronized void cancel() {
        if (finger == null) {
            return;
        }
        try {
            move(MotionEvent.ACTION_CANCEL, finger.x, finger.y);
        } catch (Failure | RemoteException | RuntimeException refused) {
            finger = null;
        }
    }

    synchronized void key(int code) throws Failure, RemoteException {
        long now = SystemClock.uptimeMillis();
        require(inject(key(now, KeyEvent.ACTION_DOWN, code, 0)));
        // The press may already have closed the window that would take the release.
        inject(key(now, KeyEvent.ACTION_UP, code, 0));
    }

    /** Types text as keys, or returns false, having sent nothing, if some character has no key. */
    synchronized boolean type(String text) throws Failure, RemoteException {
        // The map also has a few letters beyond ASCII, but as Alt chords that apps take for shortcuts.
        if (!text.chars().allMatch(c -> c == '\n' || c >= ' ' && c <= '~')) {
            return false;
        }
        KeyEvent[] events = KeyCharacterMap.load(KeyCharacterMap.VIRTUAL_KEYBOARD).getEvents(text.toCharArray());
        if (events == null) {
            return false;
        }
        for (KeyEvent event : events) {
            // Stamped anew, because the dispatcher drops events that are seconds old.
            boolean taken = inject(key(SystemClock.uptimeMillis(), event.getAction(), event.getKeyCode(), event.getMetaState()));
            require(taken || event.getAction() == KeyEvent.ACTION_UP);
        }
        return true;
    }

    private static KeyEvent key(long down, int action, int code, int meta) {
        return new KeyEvent(down, SystemClock.uptimeMillis(), action, code, 0, meta,
                KeyCharacterMap.VIRTUAL_KEYBOARD, 0, 0, InputDevice.SOURCE_KEYBOARD);
    }

    private void move(int action, float x, float y) throws Failure, RemoteException {
        long now = SystemClock.uptimeMillis();
        if (action == MotionEvent.ACTION_DOWN) {
            cancel();
            downTime = now;
        }
        MotionEvent.PointerProperties pointer = new MotionEvent.PointerProperties();
        pointer.id = 0;
        pointer.toolType = MotionEvent.TOOL_TYPE_FINGER;
        MotionEvent.PointerCoords at = new MotionEvent.PointerCoords();
        at.x = x;
        at.y = y;
        at.pressure = 1;
        at.size = 1;
        // This overload aims at the default display on every level.
        MotionEvent event = MotionEvent.obtain(downTime, now, action, 1, new MotionEvent.PointerProperties[] {pointer},
                new MotionEvent.PointerCoords[] {at}, 0, 0, 1, 1, 0, 0, InputDevice.SOURCE_TOUCHSCREEN, 0);
        boolean taken = inject(event);
        // A long press may have opened another window, and then the rest of the gesture has no taker.
        require(taken || action != MotionEvent.ACTION_DOWN);
        finger = action == MotionEvent.ACTION_DOWN || action == MotionEvent.ACTION_MOVE ? at : null;
    }

    private boolean inject(InputEvent event) throws RemoteException {
        return input.injectInputEvent(event, WAIT_FOR_RESULT);
    }

    private static void require(boolean taken) throws Failure {
        if (!taken) {
            throw new Failure("input_refused", "no window took the input");
        }
    }
}
