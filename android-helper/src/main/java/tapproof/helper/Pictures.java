package tapproof.helper;

import android.app.UiAutomation;
import android.graphics.Bitmap;
import java.io.ByteArrayOutputStream;

/** Screenshots, upright in every rotation. */
final class Pictures {
    private static final int JPEG_QUALITY = 80;

    private Pictures() {}

    static byte[] take(UiAutomation automation, boolean jpeg) throws Failure {
        Bitmap bitmap = automation.takeScreenshot();
        if (bitmap == null) {
            throw new Failure("no_picture", "the system gave no screenshot");
        }
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            if (!bitmap.compress(jpeg ? Bitmap.CompressFormat.JPEG : Bitmap.CompressFormat.PNG, JPEG_QUALITY, bytes)) {
                throw new Failure("no_picture", "the screenshot could not be compressed");
            }
            return bytes.toByteArray();
        } finally {
            bitmap.recycle();
        }
    }
}
