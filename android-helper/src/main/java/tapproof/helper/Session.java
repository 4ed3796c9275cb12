package tapproof.helper;

import android.app.UiAutomation;
import android.hardware.input.IInputManager;
import android.view.IWindowManager;
import android.view.accessibility.AccessibilityNodeInfo;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.json.JSONException;
import org.json.JSONObject;

/** Answers the host's requests until the stream closes. */
final class Session {
    private final Wire wire;
    private final UiAutomation automation;
    private final Events events;
    private final Trees trees;
    private final Input input;

    Session(Wire wire, UiAutomation automation, IInputManager inputManager, IWindowManager windows) {
        this.wire = wire;
        this.automation = automation;
        events = new Events(wire);
        trees = new Trees(automation, windows);
        input = new Input(inputManager, windows);
    }

    /** A hung app can block a read for seconds. That must delay neither input, the mirror nor the exit. */
    void run() {
        run(Executors.newSingleThreadExecutor(), Executors.newSingleThreadExecutor(), Executors.newSingleThreadExecutor());
    }

    void run(Executor reads, Executor pictures, Executor inputs) {
        automation.setOnAccessibilityEventListener(events);
        wire.send("ready", 0);
        for (JSONObject next = wire.receive(); next != null; next = wire.receive()) {
            JSONObject request = next;
            String op = request.optString("op");
            Executor lane = op.equals("tree") ? reads : op.equals("picture") ? pictures : inputs;
            lane.execute(() -> answer(op, request));
        }
        input.cancel();
    }

    private void answer(String op, JSONObject request) {
        long id = request.optLong("id");
        try {
            switch (op) {
                case "tree":
                    events.rearm();
                    wire.send("tree", id, json -> {
                        trees.read(json);
                        Nodes.text(json, "toast", events.toast());
                        Nodes.text(json, "toastPackage", events.toastPackage());
                    }, Wire.NO_BLOB);
                    return;
                case "picture":
                    wire.send("picture", id, json -> {}, Pictures.take(automation, request.getBoolean("jpeg")));
                    return;
                case "touch":
                    input.touch(request.getJSONArray("steps"));
                    break;
                case "key":
                    input.key(request.getInt("code"));
                    break;
                case "type":
                    if (!input.type(request.getString("text"))) {
                        Fields.insert(automation.findFocus(AccessibilityNodeInfo.FOCUS_INPUT), request.getString("text"));
                    }
                    break;
                case "setText":
                    Fields.setText(node(request), request.getString("text"));
                    break;
                case "setProgress":
                    Fields.setProgress(node(request), (float) request.getDouble("value"));
                    break;
                default:
                    throw new Failure("internal", "unknown request " + op);
            }
            wire.send("done", id);
        } catch (Exception | LinkageError error) {
            // A vendor's framework may lack a call. That loses one capability, not the session.
            wire.fail(id, Failure.of(error));
        }
    }

    private AccessibilityNodeInfo node(JSONObject request) throws JSONException {
        return trees.settable(request.getLong("handle"));
    }
}
