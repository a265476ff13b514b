//! The target-independent intrinsics that mean nothing on a device, each with the reason.

use super::stem;

/// Names between spaces, then why. A name that ends in a dot stands for all that start with it.
const ROWS: &[(&str, &str)] = &[
    ("coro.", "belongs to a coroutine, which LLVM's passes must split before code is generated"),
    ("eh. seh.", "handles exceptions, and a device cannot unwind its stack"),
    ("objc. swift.async.context.addr", "needs the runtime of Objective-C or Swift"),
    (
        "gcread gcroot gcwrite experimental.gc. experimental.deoptimize experimental.guard \
         experimental.patchpoint experimental.patchpoint.void experimental.stackmap",
        "needs a managed runtime that inspects or patches running code",
    ),
    ("asan. hwasan. stackguard stackprotector", "needs the runtime of a sanitizer or of the stack protector"),
    ("va_start va_copy va_end", "belongs to a variadic function, which SPIR-V does not have"),
    (
        "addressofreturnaddress localaddress localescape localrecover sponentry stackaddress \
         call.preallocated.",
        "depends on the layout of stack frames, which SPIR-V hides",
    ),
    (
        "read_register read_volatile_register write_register thread.pointer loop.decrement \
         callbr.landingpad",
        "uses a register of a processor, which SPIR-V cannot name",
    ),
    (
        "init.trampoline adjust.trampoline icall.branch.funnel",
        "stands for machine code, which SPIR-V cannot hold",
    ),
    ("ptrauth. protected.field.ptr", "signs pointers with a key of the processor, which a device lacks"),
    (
        "type.test public.type.test type.checked.load type.checked.load.relative alloc.token.id",
        "is resolved by a pass of LLVM that knows the types of the whole program",
    ),
    (
        "preserve.array.access.index preserve.struct.access.index",
        "is a relocation that only the loader of BPF programs resolves",
    ),
    ("vscale", "is the size of scalable vectors, which SPIR-V does not have"),
    (
        "get.fpenv set.fpenv get.fpmode set.fpmode",
        "accesses the floating-point environment, which SPIR-V does not expose",
    ),
    ("set.rounding", "sets a mode other than to nearest, and SPIR-V cannot change how arithmetic rounds"),
    (
        "fptrunc.round experimental.constrained.",
        "asks for a rounding mode that SPIR-V lacks: only conversions round up, down or toward zero, and \
         nothing rounds ties away from zero",
    ),
];

/// Why a call of the function `name` was left a call, if that is a target-independent intrinsic. The
/// text completes a sentence that starts with the name.
pub fn why_unavailable(name: &str) -> Option<&'static str> {
    let stem = stem(name)?;
    let is_named = |pattern: &str| stem == pattern || pattern.ends_with('.') && stem.starts_with(pattern);
    ROWS.iter().find(|(patterns, _)| patterns.split_whitespace().any(is_named)).map(|row| row.1)
}
