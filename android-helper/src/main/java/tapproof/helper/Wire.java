package tapproof.helper;

import android.util.JsonWriter;
import java.io.BufferedInputStream;
import java.io.BufferedWriter;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import org.json.JSONException;
import org.json.JSONObject;

/**
 * The framing of the stream. A frame is two big-endian lengths, a JSON object and a blob. The
 * helper's output starts with a marker, so that the host can skip whatever the runtime printed first.
 */
final class Wire {
    /** Writes the members of a frame's object. */
    interface Members {
        void write(JsonWriter json) throws Exception;
    }

    static final byte[] NO_BLOB = {};

    private static final byte[] MARKER = "\0tapproof-helper 1\0".getBytes(StandardCharsets.US_ASCII);
    private static final int MAX_REQUEST = 16 << 20;

    private final DataInputStream in;
    private final OutputStream out;
    private boolean marked;

    Wire(InputStream in, OutputStream out) {
        this.in = new DataInputStream(new BufferedInputStream(in));
        this.out = out;
    }

    /** The next request, or null once the stream has closed or lost its framing. */
    JSONObject receive() {
        try {
            int length = in.readInt();
            if (in.readInt() != 0 || length < 0 || length > MAX_REQUEST) {
                return null;
            }
            byte[] text = new byte[length];
            in.readFully(text);
            return new JSONObject(new String(text, StandardCharsets.UTF_8));
        } catch (IOException | JSONException closed) {
            return null;
        }
    }

    /** Sends a frame. If {@code members} throws, the frame holds that failure and nothing else. */
    void send(String type, long id, Members members, byte[] blob) {
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        try {
            JsonWriter json = new JsonWriter(new BufferedWriter(new OutputStreamWriter(text, StandardCharsets.UTF_8)));
            json.beginObject().name("type").value(type).name("id").value(id);
            members.write(json);
            json.endObject().close();
        } catch (Exception | LinkageError error) {
            fail(id, Failure.of(error));
            return;
        }
        write(text.toByteArray(), blob);
    }

    void send(String type, long id) {
        send(type, id, json -> {}, NO_BLOB);
    }

    void fail(long id, Failure failure) {
        send("failed", id, json -> json.name("code").value(failure.code).name("message").value(failure.getMessage()), NO_BLOB);
    }

    /** Reports why the helper is about to exit. Id 0 answers no request. */
    void fatal(Failure failure) {
        fail(0, failure);
    }

    private synchronized void write(byte[] text, byte[] blob) {
        // One write, since adb sends each as a packet and waits for its acknowledgement.
        ByteBuffer frame = ByteBuffer.allocate((marked ? 0 : MARKER.length) + 8 + text.length + blob.length);
        if (!marked) {
            frame.put(MARKER);
            marked = true;
        }
        frame.putInt(text.length).putInt(blob.length).put(text).put(blob);
        try {
            out.write(frame.array());
            out.flush();
        } catch (IOException closed) {
            // The reading side sees the same end of the stream, and ends the session.
        }
    }
}
