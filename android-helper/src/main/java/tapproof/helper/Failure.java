package tapproof.helper;

/** A request that could not be carried out, with a code that the host acts on. */
final class Failure extends Exception {
    private static final long serialVersionUID = 1;

    final String code;

    Failure(String code, String message) {
        super(message);
        this.code = code;
    }

    static Failure of(Throwable error) {
        if (error instanceof Failure) {
            return (Failure) error;
        }
        StackTraceElement[] stack = error.getStackTrace();
        String where = stack.length == 0 ? "" : " at " + stack[0];
        boolean injection = error instanceof SecurityException && String.valueOf(error.getMessage()).contains("INJECT_EVENTS");
        return new Failure(injection ? "injection_denied" : "internal", error + where);
    }
}
