package tapproof.helper;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.classfile.AccessFlags;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.reflect.AccessFlag;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.ZipFile;

/** The classes of one API level, as Robolectric's android-all jar has them. */
final class Framework implements AutoCloseable {
    private final ZipFile jar;

    Framework(int level) throws IOException {
        jar = new ZipFile(Path.of(System.getProperty("levels"), level + ".jar").toFile());
    }

    List<Uses.Use> missing(Collection<Uses.Use> uses) {
        return uses.stream().filter(use -> !has(use.owner(), use)).toList();
    }

    private boolean has(String owner, Uses.Use use) {
        ClassModel type = load(owner);
        if (type == null || use.name().isEmpty()) {
            return type != null;
        }
        boolean declared = type.methods().stream().anyMatch(method -> method.methodName().equalsString(use.name())
                        && method.methodType().equalsString(use.descriptor()) && fits(method.flags(), use))
                || type.fields().stream().anyMatch(field -> field.fieldName().equalsString(use.name())
                        && field.fieldType().equalsString(use.descriptor()) && fits(field.flags(), use));
        return declared || !use.name().equals("<init>") && Stream.concat(type.superclass().stream(), type.interfaces().stream())
                .anyMatch(parent -> has(parent.asInternalName(), use));
    }

    private static boolean fits(AccessFlags flags, Uses.Use use) {
        return flags.has(AccessFlag.STATIC) == use.isStatic() && (use.reflected() || flags.has(AccessFlag.PUBLIC));
    }

    private ClassModel load(String name) {
        var entry = jar.getEntry(name + ".class");
        try (var bytes = name.startsWith("java/") ? Object.class.getResourceAsStream("/" + name + ".class")
                : entry == null ? null : jar.getInputStream(entry)) {
            return bytes == null ? null : ClassFile.of().parse(bytes.readAllBytes());
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    @Override
    public void close() throws IOException {
        jar.close();
    }
}
