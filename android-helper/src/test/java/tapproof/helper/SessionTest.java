package tapproof.helper;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.Assert.assertArrayEquals;
import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import android.app.Activity;
import android.app.UiAutomation;
import android.hardware.input.IInputManager;
import android.os.Build;
import android.os.SystemClock;
import android.text.InputType;
import android.view.IWindowManager;
import android.view.InputEvent;
import android.view.KeyEvent;
import android.view.MotionEvent;
import android.view.View;
import android.view.accessibility.AccessibilityEvent;
import android.widget.Button;
import android.widget.EditText;
import android.widget.FrameLayout;
import android.widget.SeekBar;
import android.widget.Switch;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.junit.Before;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.robolectric.Robolectric;
import org.robolectric.RobolectricTestRunner;
import org.robolectric.annotation.Config;
import org.robolectric.shadows.ShadowLooper;

/** Runs the helper against real widgets, on the oldest and the newest Android. */
@RunWith(RobolectricTestRunner.class)
@Config(sdk = {26, 37}, shadows = ShadowAutomation.class)
public class SessionTest {
    private final List<String> injected = new ArrayList<>();
    private final List<String> synced = new ArrayList<>();
    private Predicate<InputEvent> dispatcher = _ -> true;
    private EditText note;
    private SeekBar volume;

    public SessionTest() {}

    @Before
    public void showAForm() {
        var controller = Robolectric.buildActivity(Activity.class);
        Activity activity = controller.get();
        activity.setTheme(android.R.style.Theme_Material_NoActionBar_Fullscreen);
        controller.create();
        note = new EditText(activity);
        note.setHint("Note");
        var password = new EditText(activity);
        password.setHint("Password");
        password.setInputType(InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_VISIBLE_PASSWORD);
        password.setText("hunter2");
        var wifi = new Switch(activity);
        wifi.setText("Wi-Fi");
        wifi.setChecked(true);
        volume = new SeekBar(activity);
        volume.setContentDescription("Volume");
        var save = new Button(activity);
        save.setAllCaps(false);
        save.setText("Save \"\u0001\ud83d");
        save.setEnabled(false);

        List<View> views = List.of(note, password, wifi, volume, save);
        var form = new FrameLayout(activity);
        for (View view : views) {
            var place = new FrameLayout.LayoutParams(300, 50);
            place.setMargins(10, 60 * views.indexOf(view), 0, 0);
            form.addView(view, place);
        }
        activity.setContentView(form);
        controller.start().resume().visible();
        ShadowLooper.idleMainLooper();
        ShadowAutomation.reset(views);
    }

    /** The Rust tests write the requests, and parse these replies. */
    @Test
    public void answersTheHostsOwnBytesAsRecorded() throws Exception {
        Path recordings = Path.of(System.getProperty("recordings"));
        byte[] replies = serve(Files.readAllBytes(recordings.resolve("requests.bin")));

        assertEquals("牛乳 🥛\n'two' é", note.getText().toString());
        assertEquals(40, volume.getProgress());
        assertEquals(List.of("touch 0 at 15,25", "touch 1 at 15,25", "key 0 of 4", "key 1 of 4"), injected);
        assertFalse(new String(replies, UTF_8).contains("hunter2"));
        Path recorded = recordings.resolve("replies-api" + Build.VERSION.SDK_INT + ".bin");
        if (Boolean.getBoolean("update")) {
            Files.write(recorded, replies);
        }
        assertArrayEquals("run with -Dupdate=true if this is meant", Files.readAllBytes(recorded), replies);
    }

    @Test
    public void leavesOtherAccessibilityServicesRunning() throws Failure {
        Automation.connect();
        assertEquals(UiAutomation.FLAG_DONT_SUPPRESS_ACCESSIBILITY_SERVICES, ShadowAutomation.connectFlags);
    }

    @Test
    public void waitsBrieflyForTheSlotThenNamesTheHold() throws Failure {
        ShadowAutomation.refusals = 3;
        Automation.connect();
        ShadowAutomation.refusals = 1000;
        assertEquals("automation_held", assertThrows(Failure.class, Automation::connect).code);
    }

    @Test
    public void clearsTheNodeCacheBeforeEveryRead() throws Failure {
        ask("{op:tree}", "{op:tree}");
        assertEquals("once for connecting, and once for each read", 3, ShadowAutomation.cacheClears);
    }

    @Test
    public void readsTheActiveWindowWhileTheListIsEmpty() throws Failure {
        ShadowAutomation.listsWindows = false;
        assertTrue(ask("{op:tree}").contains("Wi-Fi"));
    }

    @Test
    public void takesBackAFingerWhenTheStreamCloses() throws Failure {
        ask("{op:touch,steps:[[0,5,6,0],[2,7,8,8]]}");
        assertEquals(List.of("touch 0 at 5,6", "touch 2 at 7,8", "touch 3 at 7,8"), injected);
    }

    @Test
    @Config(sdk = 37)
    public void letsWindowAnimationsEndBeforeAFingerGoesDown() throws Failure {
        ask("{op:touch,steps:[[0,5,6,0],[1,5,6,20]]}");
        assertEquals(List.of("animations true after 0"), synced);
    }

    @Test
    public void holdsALongPressForItsTime() throws Failure {
        long start = SystemClock.uptimeMillis();
        ask("{op:touch,steps:[[0,5,6,0],[1,5,6,800]]}");
        assertEquals(800, SystemClock.uptimeMillis() - start);
    }

    @Test
    public void typesAsciiAsKeys() throws Failure {
        ask("{op:type,text:'a1'}");
        assertEquals(List.of("key 0 of 29", "key 1 of 29", "key 0 of 8", "key 1 of 8"), injected);
    }

    @Test
    public void putsOtherTextAtTheCursor() throws Failure {
        note.requestFocus();
        note.setText("ab");
        note.setSelection(1);
        ask("{op:type,text:'語'}");
        assertEquals("a語b", note.getText().toString());
        assertEquals(2, note.getSelectionStart());
        assertEquals(List.of(), injected);
    }

    @Test
    public void doesNotTakeAHintForTextWhenTyping() throws Failure {
        note.requestFocus();
        ask("{op:type,text:'語'}");
        assertEquals("語", note.getText().toString());
    }

    @Test
    public void reportsRefusedInputAndGoesOn() throws Failure {
        dispatcher = _ -> false;
        assertTrue(ask("{op:key,code:4}").contains("input_refused"));
        dispatcher = _ -> {
            throw new SecurityException("Injecting to another application requires INJECT_EVENTS permission");
        };
        String replies = ask("{op:touch,steps:[[0,1,1,0]]}", "{op:tree}");
        assertTrue(replies, replies.contains("injection_denied") && replies.contains("Wi-Fi"));
    }

    @Test
    @SuppressWarnings("deprecation") // The constructor is public only from Android 11.
    public void tellsOfChangesOnceAndShowsAToastForItsTime() {
        var out = new ByteArrayOutputStream();
        var events = new Events(new Wire(new ByteArrayInputStream(new byte[0]), out));
        var toast = AccessibilityEvent.obtain(AccessibilityEvent.TYPE_NOTIFICATION_STATE_CHANGED);
        toast.setClassName("android.widget.Toast$TN");
        toast.getText().add("Saved");
        toast.setPackageName("dev.notes");
        events.onAccessibilityEvent(toast);
        events.onAccessibilityEvent(toast);
        events.rearm();
        events.onAccessibilityEvent(AccessibilityEvent.obtain(AccessibilityEvent.TYPE_WINDOW_CONTENT_CHANGED));
        assertEquals(2, out.toString(UTF_8).split("changed", -1).length - 1);
        assertEquals("Saved", events.toast());
        assertEquals("dev.notes", events.toastPackage());
        SystemClock.sleep(2000);
        assertEquals(null, events.toast());
    }

    private String ask(String... requests) throws Failure {
        var frames = new ByteArrayOutputStream();
        for (String request : requests) {
            byte[] text = request.getBytes(UTF_8);
            frames.writeBytes(ByteBuffer.allocate(8 + text.length).putInt(text.length).putInt(0).put(text).array());
        }
        return new String(serve(frames.toByteArray()), UTF_8);
    }

    private byte[] serve(byte[] requests) throws Failure {
        var replies = new ByteArrayOutputStream();
        IInputManager input = service(IInputManager.class, (_, _, arguments) -> {
            injected.add(switch (arguments[0]) {
                case MotionEvent touch -> "touch " + touch.getAction() + " at " + (int) touch.getX() + "," + (int) touch.getY();
                case KeyEvent key -> "key " + key.getAction() + " of " + key.getKeyCode();
                default -> throw new AssertionError(arguments[0]);
            });
            return dispatcher.test((InputEvent) arguments[0]);
        });
        IWindowManager windows = service(IWindowManager.class, (_, method, arguments) -> {
            if (method.getName().equals("syncInputTransactions")) {
                synced.add("animations " + arguments[0] + " after " + injected.size());
            }
            return false;
        });
        new Session(new Wire(new ByteArrayInputStream(requests), replies), Automation.connect(), input, windows)
                .run(Runnable::run, Runnable::run, Runnable::run);
        return replies.toByteArray();
    }

    private static <T> T service(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
