package tapproof.helper;

import android.app.UiAutomation;
import android.graphics.Rect;
import android.hardware.display.DisplayManagerGlobal;
import android.os.RemoteException;
import android.util.JsonWriter;
import android.view.Display;
import android.view.DisplayInfo;
import android.view.IWindowManager;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityWindowInfo;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the display and the trees of all its windows, topmost first, always afresh. */
final class Trees {
    private static final int MAX_NODES = 50_000;
    private static final int MAX_DEPTH = 500;

    private final UiAutomation automation;
    private final IWindowManager windowManager;
    /** The nodes of the last read that take a value. */
    private volatile Map<Long, AccessibilityNodeInfo> settable = new HashMap<>();

    Trees(UiAutomation automation, IWindowManager windowManager) {
        this.automation = automation;
        this.windowManager = windowManager;
    }

    /** A field or slider of the last read, or null. */
    AccessibilityNodeInfo settable(long handle) {
        return settable.get(handle);
    }

    void read(JsonWriter json) throws Failure, IOException, RemoteException {
        DisplayInfo display = DisplayManagerGlobal.getInstance().getDisplayInfo(Display.DEFAULT_DISPLAY);
        // The logical size follows rotation and `wm size`, as nodes and touches do.
        json.name("width").value(display.logicalWidth).name("height").value(display.logicalHeight);
        json.name("awake").value(display.state == Display.STATE_ON || display.state == Display.STATE_UNKNOWN);
        json.name("keyguard").value(windowManager.isKeyguardLocked());

        Automation.forgetCachedNodes(automation);
        Walk walk = new Walk(json);
        json.name("windows").beginArray();
        boolean active = false;
        boolean lostWindow = false;
        List<AccessibilityWindowInfo> windows = automation.getWindows();
        for (int i = 0; windows != null && i < windows.size(); i++) {
            AccessibilityWindowInfo window = windows.get(i);
            AccessibilityNodeInfo root = window.getRoot();
            if (root != null) {
                Rect bounds = new Rect();
                window.getBoundsInScreen(bounds);
                walk.window(window.getId(), window.getType(), window.isActive(), bounds, root);
                active |= window.getType() == AccessibilityWindowInfo.TYPE_APPLICATION || window.isActive();
            } else if (window.getType() == AccessibilityWindowInfo.TYPE_APPLICATION) {
                lostWindow = true;
            }
        }
        // The list is empty or partial for a moment after connecting, and around a launch.
        AccessibilityNodeInfo root = active ? null : automation.getRootInActiveWindow();
        if (root != null) {
            Rect bounds = new Rect();
            root.getBoundsInScreen(bounds);
            walk.window(root.getWindowId(), AccessibilityWindowInfo.TYPE_APPLICATION, true, bounds, root);
        }
        json.endArray().name("partial").value(walk.partial || lostWindow);
        if (lostWindow) {
            json.name("lostWindow").value(true);
        }
        settable = walk.found;
    }

    private static final class Walk {
        private final JsonWriter json;
        private final Map<Long, AccessibilityNodeInfo> found = new HashMap<>();
        /** Some apps list a node as its own descendant. */
        private final Set<Long> ancestors = new HashSet<>();
        private int count;
        /** Whether a child went away, or did not answer, during the read. */
        private boolean partial;

        Walk(JsonWriter json) {
            this.json = json;
        }

        void window(int id, int type, boolean active, Rect bounds, AccessibilityNodeInfo root)
                throws Failure, IOException {
            json.beginObject().name("kind").value(type).name("active").value(active);
            Nodes.text(json, "package", root.getPackageName());
            Nodes.write(json.name("bounds"), bounds);
            json.name("nodes").beginArray();
            node(id, root, 0);
            json.endArray().endObject();
        }

        private void node(int window, AccessibilityNodeInfo node, int depth) throws Failure, IOException {
            if (!ancestors.add(node.getSourceNodeId())) {
                return;
            }
            if (++count > MAX_NODES || depth > MAX_DEPTH) {
                throw new Failure("too_large", "the screen has over " + MAX_NODES + " nodes or " + MAX_DEPTH + " levels");
            }
            // A source id is unique only within its window.
            long handle = node.getSourceNodeId() ^ window * 0x9E3779B97F4A7C15L;
            Nodes.write(json, node, handle, depth);
            if (node.isEditable() || node.getRangeInfo() != null || String.valueOf(node.getClassName()).endsWith("EditText")) {
                found.put(handle, node);
            }
            for (int i = 0; i < node.getChildCount(); i++) {
                AccessibilityNodeInfo child = node.getChild(i);
                if (child == null) {
                    partial = true;
                } else {
                    node(window, child, depth + 1);
                }
            }
            ancestors.remove(node.getSourceNodeId());
        }
    }
}
