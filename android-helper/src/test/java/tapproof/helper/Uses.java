package tapproof.helper;

import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.NewReferenceArrayInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.lang.classfile.instruction.TypeCheckInstruction;
import java.lang.constant.DirectMethodHandleDesc;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Finds the framework members that compiled code uses on one API level. It follows each method's
 * branches and decides those that compare {@code SDK_INT} with a constant, so a guard counts only
 * if it really keeps a call from running.
 */
final class Uses {
    /** A member, or with an empty name just the class. */
    record Use(String owner, String name, String descriptor, boolean isStatic, boolean reflected) {
        Use(String owner, String name, String descriptor, boolean isStatic) {
            this(owner, name, descriptor, isStatic, false);
        }
    }

    private Uses() {}

    static Set<Use> reachable(List<ClassModel> classes, int level) {
        var uses = new LinkedHashSet<Use>();
        for (ClassModel type : classes) {
            type.interfaces().forEach(entry -> uses.add(use(entry)));
            type.superclass().ifPresent(entry -> uses.add(use(entry)));
            for (Instruction instruction : instructions(type, level)) {
                switch (instruction) {
                    case InvokeInstruction call -> uses.add(new Use(call.owner().asInternalName(), call.name().stringValue(),
                            call.type().stringValue(), call.opcode() == Opcode.INVOKESTATIC));
                    case FieldInstruction field -> uses.add(new Use(field.owner().asInternalName(), field.name().stringValue(),
                            field.type().stringValue(), field.opcode() == Opcode.GETSTATIC || field.opcode() == Opcode.PUTSTATIC));
                    case TypeCheckInstruction check -> uses.add(use(check.type()));
                    case NewReferenceArrayInstruction array -> uses.add(use(array.componentType()));
                    case InvokeDynamicInstruction lambda -> lambda.bootstrapArgs().forEach(argument -> {
                        if (argument instanceof DirectMethodHandleDesc target) {
                            String owner = target.owner().descriptorString();
                            uses.add(new Use(owner.substring(1, owner.length() - 1), target.methodName(),
                                    target.lookupDescriptor(), target.kind() == DirectMethodHandleDesc.Kind.STATIC));
                        }
                    });
                    default -> {}
                }
            }
        }
        uses.removeIf(use -> use.owner().startsWith("java/") || use.owner().startsWith("tapproof/"));
        return uses;
    }

    static boolean reflects(ClassModel type) {
        return instructions(type, Integer.MAX_VALUE).stream().anyMatch(instruction -> instruction instanceof InvokeInstruction call
                && (call.owner().asInternalName().startsWith("java/lang/reflect/") || call.name().equalsString("forName")));
    }

    static List<String> strings(ClassModel type, int level) {
        return instructions(type, level).stream().<String>mapMulti((instruction, out) -> {
            if (instruction instanceof ConstantInstruction constant && constant.constantValue() instanceof String text) {
                out.accept(text);
            }
        }).toList();
    }

    private static Use use(ClassEntry type) {
        return new Use(type.asInternalName(), "", "", false);
    }

    private static List<Instruction> instructions(ClassModel type, int level) {
        return type.methods().stream().map(MethodModel::code).flatMap(Optional::stream)
                .flatMap(code -> instructions(code, level).stream()).toList();
    }

    private static List<Instruction> instructions(CodeModel code, int level) {
        var all = new ArrayList<Instruction>();
        var labels = new HashMap<Label, Integer>();
        for (CodeElement element : code) {
            switch (element) {
                case Instruction instruction -> all.add(instruction);
                case LabelTarget target -> labels.put(target.label(), all.size());
                default -> {}
            }
        }
        var reached = new BitSet();
        var next = new ArrayDeque<>(List.of(0));
        code.exceptionHandlers().forEach(handler -> next.add(labels.get(handler.handler())));
        while (!next.isEmpty()) {
            int at = next.pop();
            if (reached.get(at)) {
                continue;
            }
            reached.set(at);
            switch (all.get(at)) {
                case BranchInstruction branch -> {
                    Boolean taken = taken(all, at, level);
                    if (!Boolean.FALSE.equals(taken)) {
                        next.add(labels.get(branch.target()));
                    }
                    if (!Boolean.TRUE.equals(taken)) {
                        next.add(at + 1);
                    }
                }
                case LookupSwitchInstruction choice -> {
                    next.add(labels.get(choice.defaultTarget()));
                    choice.cases().forEach(each -> next.add(labels.get(each.target())));
                }
                case TableSwitchInstruction choice -> {
                    next.add(labels.get(choice.defaultTarget()));
                    choice.cases().forEach(each -> next.add(labels.get(each.target())));
                }
                case ReturnInstruction _, ThrowInstruction _ -> {}
                default -> next.add(at + 1);
            }
        }
        return reached.stream().mapToObj(all::get).toList();
    }

    /** Whether a branch is taken on this level, or null if that does not follow from the level. */
    private static Boolean taken(List<Instruction> all, int at, int level) {
        Opcode opcode = all.get(at).opcode();
        if (opcode == Opcode.GOTO) {
            return true;
        }
        if (at >= 2 && all.get(at - 2) instanceof FieldInstruction field && field.name().equalsString("SDK_INT")
                && all.get(at - 1) instanceof ConstantInstruction constant && constant.constantValue() instanceof Integer bound) {
            return switch (opcode) {
                case IF_ICMPLT -> level < bound;
                case IF_ICMPGE -> level >= bound;
                default -> null;
            };
        }
        return null;
    }
}
