package tapproof.helper;

import static org.robolectric.Shadows.shadowOf;

import android.accessibilityservice.AccessibilityServiceInfo;
import android.app.UiAutomation;
import android.graphics.Bitmap;
import android.graphics.Color;
import android.graphics.Rect;
import android.view.View;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.util.ArrayList;
import java.util.List;
import org.robolectric.annotation.Implementation;
import org.robolectric.annotation.Implements;

/** Stands in for the system's side of UiAutomation. Its nodes come from the framework's real widgets. */
@Implements(UiAutomation.class)
public class ShadowAutomation {
    static final int APP_WINDOW = 7;

    static List<View> views;
    static boolean listsWindows;
    static boolean keyboard;
    static int refusals;
    static int connectFlags;
    static int cacheClears;
    static AccessibilityServiceInfo info;
    static UiAutomation.OnAccessibilityEventListener listener;

    public ShadowAutomation() {}

    static void reset(List<View> shown) {
        views = shown;
        listsWindows = true;
        keyboard = true;
        refusals = connectFlags = cacheClears = 0;
        info = new AccessibilityServiceInfo();
    }

    @Implementation
    protected void connect(int flags) {
        if (refusals-- > 0) {
            throw new IllegalStateException("UiAutomationService android.accessibilityservice.IAccessibilityServiceClient$Stub$Proxy@1already registered!");
        }
        connectFlags = flags;
    }

    @Implementation
    protected AccessibilityServiceInfo getServiceInfo() {
        return info;
    }

    @Implementation
    protected void setServiceInfo(AccessibilityServiceInfo updated) {
        info = updated;
        cacheClears++;
    }

    @Implementation(minSdk = 34)
    protected boolean clearCache() {
        cacheClears++;
        return true;
    }

    @Implementation
    protected void setOnAccessibilityEventListener(UiAutomation.OnAccessibilityEventListener added) {
        listener = added;
    }

    @Implementation
    protected List<AccessibilityWindowInfo> getWindows() {
        var windows = new ArrayList<AccessibilityWindowInfo>();
        if (!listsWindows || (info.flags & AccessibilityServiceInfo.FLAG_RETRIEVE_INTERACTIVE_WINDOWS) == 0) {
            return windows;
        }
        if (keyboard) {
            AccessibilityNodeInfo keys = group(9, "com.android.inputmethod.latin", new Rect(0, 400, 320, 470));
            AccessibilityNodeInfo key = group(9, "com.android.inputmethod.latin", new Rect(0, 400, 32, 440));
            key.setSourceNodeId(1, 9);
            key.setContentDescription("q");
            key.setClickable(true);
            shadowOf(keys).addChild(key);
            windows.add(window(9, AccessibilityWindowInfo.TYPE_INPUT_METHOD, keys));
        }
        windows.add(window(APP_WINDOW, AccessibilityWindowInfo.TYPE_APPLICATION, getRootInActiveWindow()));
        return windows;
    }

    @Implementation
    protected AccessibilityNodeInfo getRootInActiveWindow() {
        AccessibilityNodeInfo root = group(APP_WINDOW, "dev.example.form", new Rect(0, 0, 320, 470));
        views.forEach(view -> shadowOf(root).addChild(node(view)));
        return root;
    }

    @Implementation
    protected AccessibilityNodeInfo findFocus(int focus) {
        return views.stream().filter(View::isFocused).map(ShadowAutomation::node).findFirst().orElse(null);
    }

    @Implementation
    protected Bitmap takeScreenshot() {
        Bitmap bitmap = Bitmap.createBitmap(32, 47, Bitmap.Config.ARGB_8888);
        bitmap.eraseColor(Color.BLUE);
        return bitmap;
    }

    private static AccessibilityNodeInfo node(View view) {
        AccessibilityNodeInfo node = view.createAccessibilityNodeInfo();
        node.setSourceNodeId(views.indexOf(view) + 1, APP_WINDOW);
        // The window manager and its visibility reports are not simulated.
        node.setVisibleToUser(true);
        shadowOf(node).setOnPerformActionListener(view::performAccessibilityAction);
        return node;
    }

    @SuppressWarnings("deprecation") // The constructor is public only from Android 11.
    private static AccessibilityNodeInfo group(int window, String app, Rect bounds) {
        AccessibilityNodeInfo node = AccessibilityNodeInfo.obtain();
        node.setSourceNodeId(0, window);
        node.setClassName("android.widget.FrameLayout");
        node.setPackageName(app);
        node.setBoundsInScreen(bounds);
        node.setEnabled(true);
        node.setVisibleToUser(true);
        return node;
    }

    @SuppressWarnings("deprecation") // As above.
    private static AccessibilityWindowInfo window(int id, int type, AccessibilityNodeInfo root) {
        AccessibilityWindowInfo window = AccessibilityWindowInfo.obtain();
        Rect bounds = new Rect();
        root.getBoundsInScreen(bounds);
        shadowOf(window).setId(id);
        shadowOf(window).setType(type);
        shadowOf(window).setActive(id == APP_WINDOW);
        shadowOf(window).setBoundsInScreen(bounds);
        shadowOf(window).setRoot(root);
        return window;
    }
}
