package tapproof.helper;

import android.os.Bundle;
import android.os.SystemClock;
import android.view.accessibility.AccessibilityNodeInfo;
import android.view.accessibility.AccessibilityNodeInfo.AccessibilityAction;

/** Sets the values of text fields and sliders. The host reads them back. */
final class Fields {
    private static final long FOCUS_WAIT_MS = 1500;

    private Fields() {}

    static void setText(AccessibilityNodeInfo field, String text) throws Failure {
        refresh(field);
        if (!field.isFocused()) {
            field.performAction(AccessibilityNodeInfo.ACTION_FOCUS);
        }
        if (!offers(field, AccessibilityAction.ACTION_SET_TEXT)) {
            // Flutter offers the action only once a click has given the field the focus.
            field.performAction(AccessibilityNodeInfo.ACTION_CLICK);
            long end = SystemClock.uptimeMillis() + FOCUS_WAIT_MS;
            while (!offers(field, AccessibilityAction.ACTION_SET_TEXT) && SystemClock.uptimeMillis() < end) {
                SystemClock.sleep(25);
                refresh(field);
            }
        }
        Bundle arguments = new Bundle();
        // A String, since Flutter reads no other kind of CharSequence.
        arguments.putString(AccessibilityNodeInfo.ACTION_ARGUMENT_SET_TEXT_CHARSEQUENCE, text);
        perform(field, AccessibilityAction.ACTION_SET_TEXT, arguments);
    }

    /** Puts text that has no keys where the cursor is. */
    static void insert(AccessibilityNodeInfo field, String text) throws Failure {
        if (field == null || !field.refresh() || !field.isEditable()) {
            throw new Failure("no_focus", "no text field has the focus");
        }
        CharSequence shown = field.getText();
        String old = shown == null || field.isShowingHintText() ? "" : shown.toString();
        if (field.isPassword() && !old.isEmpty()) {
            throw new Failure("action_refused", "a password field shows only bullets, so text cannot be added to it");
        }
        int start = Math.min(field.getTextSelectionStart(), field.getTextSelectionEnd());
        int end = Math.max(field.getTextSelectionStart(), field.getTextSelectionEnd());
        if (start < 0 || end > old.length()) {
            start = end = old.length();
        }
        setText(field, old.substring(0, start) + text + old.substring(end));
        Bundle cursor = new Bundle();
        cursor.putInt(AccessibilityNodeInfo.ACTION_ARGUMENT_SELECTION_START_INT, start + text.length());
        cursor.putInt(AccessibilityNodeInfo.ACTION_ARGUMENT_SELECTION_END_INT, start + text.length());
        field.performAction(AccessibilityNodeInfo.ACTION_SET_SELECTION, cursor);
    }

    static void setProgress(AccessibilityNodeInfo slider, float value) throws Failure {
        refresh(slider);
        AccessibilityNodeInfo.RangeInfo range = slider.getRangeInfo();
        if (range != null && (value < range.getMin() || value > range.getMax())) {
            throw new Failure("out_of_range", "the slider goes from " + range.getMin() + " to " + range.getMax());
        }
        Bundle arguments = new Bundle();
        arguments.putFloat(AccessibilityNodeInfo.ACTION_ARGUMENT_PROGRESS_VALUE, value);
        perform(slider, AccessibilityAction.ACTION_SET_PROGRESS, arguments);
    }

    private static void refresh(AccessibilityNodeInfo node) throws Failure {
        if (node == null || !node.refresh()) {
            throw new Failure("node_gone", "the element is no longer on the screen");
        }
    }

    private static boolean offers(AccessibilityNodeInfo node, AccessibilityAction action) {
        return node.getActionList().contains(action);
    }

    private static void perform(AccessibilityNodeInfo node, AccessibilityAction action, Bundle arguments) throws Failure {
        if (!offers(node, action) || !node.performAction(action.getId(), arguments)) {
            throw new Failure("action_refused", "the element does not take a value through accessibility");
        }
    }
}
