package tapproof.helper;

import android.graphics.Rect;
import android.os.Build;
import android.os.Bundle;
import android.text.InputType;
import android.util.JsonWriter;
import android.view.accessibility.AccessibilityNodeInfo;
import java.io.IOException;

/** Writes what Android says about one node. The host decides what it means. */
final class Nodes {
    private Nodes() {}

    static void write(JsonWriter json, AccessibilityNodeInfo node, long handle, int depth) throws IOException {
        json.beginObject().name("depth").value(depth).name("handle").value(handle);
        Rect bounds = new Rect();
        node.getBoundsInScreen(bounds);
        write(json.name("bounds"), bounds);
        json.name("flags").value(flags(node));
        if (node.getDrawingOrder() != 0) {
            json.name("order").value(node.getDrawingOrder());
        }
        text(json, "class", node.getClassName());
        text(json, "id", node.getViewIdResourceName());
        CharSequence text = node.getText();
        // A password never leaves the device, and neither does its length.
        boolean masked = isSecure(node) && !node.isShowingHintText() && text != null && text.length() > 0;
        text(json, "text", masked ? "\u2022" : text);
        text(json, "description", node.getContentDescription());
        text(json, "hint", node.getHintText());
        text(json, "error", node.getError());
        if (Build.VERSION.SDK_INT >= 28) {
            text(json, "tooltip", node.getTooltipText());
        }
        if (Build.VERSION.SDK_INT >= 30) {
            text(json, "state", node.getStateDescription());
        }
        Bundle extras = node.getExtras();
        text(json, "roleDescription", extras.getCharSequence("AccessibilityNodeInfo.roleDescription"));
        text(json, "chromeRole", extras.getCharSequence("AccessibilityNodeInfo.chromeRole"));
        AccessibilityNodeInfo.RangeInfo range = node.getRangeInfo();
        // JSON has no infinity, which stands for a range without an end.
        if (range != null && Float.isFinite(range.getMin() + range.getMax() + range.getCurrent())) {
            json.name("range").beginArray().value(range.getMin()).value(range.getMax()).value(range.getCurrent()).endArray();
        }
        if (node.isEditable() || node.isCheckable() || range != null) {
            text(json, "labelledBy", label(node));
        }
        json.endObject();
    }

    static void write(JsonWriter json, Rect rect) throws IOException {
        json.beginArray().value(rect.left).value(rect.top).value(rect.right).value(rect.bottom).endArray();
    }

    static void text(JsonWriter json, String name, CharSequence text) throws IOException {
        if (text != null && text.length() > 0) {
            json.name(name).value(text.toString());
        }
    }

    @SuppressWarnings("deprecation") // Its successor came with Android 16, and it still answers there.
    private static CharSequence label(AccessibilityNodeInfo node) {
        AccessibilityNodeInfo label = node.getLabeledBy();
        return label == null || isSecure(label) ? null : label.getText();
    }

    /** One bit each, in the order of the host's `Flags`. */
    @SuppressWarnings("deprecation") // isChecked, as above.
    private static int flags(AccessibilityNodeInfo node) {
        boolean[] flags = {
            node.isCheckable(), node.isChecked(), node.isClickable(), node.isLongClickable(), node.isEnabled(),
            node.isFocused(), node.isScrollable(), isSecure(node), node.isSelected(), node.isVisibleToUser(),
            node.isEditable(), node.isShowingHintText(), Build.VERSION.SDK_INT >= 28 && node.isHeading(),
            node.getCollectionInfo() != null,
            inputType(node) == (InputType.TYPE_CLASS_DATETIME | InputType.TYPE_DATETIME_VARIATION_DATE), node.isMultiLine(),
        };
        int bits = 0;
        for (int i = 0; i < flags.length; i++) {
            bits |= flags[i] ? 1 << i : 0;
        }
        return bits;
    }

    private static int inputType(AccessibilityNodeInfo node) {
        return node.getInputType() & (InputType.TYPE_MASK_CLASS | InputType.TYPE_MASK_VARIATION);
    }

    /** "Show password" clears isPassword, but the input type still tells. */
    private static boolean isSecure(AccessibilityNodeInfo node) {
        int type = inputType(node);
        return node.isPassword()
                || type == (InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_PASSWORD)
                || type == (InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_VISIBLE_PASSWORD)
                || type == (InputType.TYPE_CLASS_TEXT | InputType.TYPE_TEXT_VARIATION_WEB_PASSWORD)
                || type == (InputType.TYPE_CLASS_NUMBER | InputType.TYPE_NUMBER_VARIATION_PASSWORD);
    }
}
