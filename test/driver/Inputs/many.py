"""usage: many.py COUNT [BAD...]  Prints COUNT functions that call each other in cycles; those in BAD are malformed."""

import sys

count, bad = int(sys.argv[1]), {int(word) for word in sys.argv[2:]}
STACK = "implicit-def dead $rsp, implicit-def dead $eflags, implicit-def dead $ssp, implicit $rsp, implicit $ssp"
print('--- |\n  target triple = "x86_64-unknown-linux-gnu"')
for n in range(count):
    print(f"  define internal void @f{n}() nounwind {{ unreachable }}")
print("...")
for n in range(count):
    print(f"---\nname: f{n}\ntracksRegLiveness: true\nframeInfo: {{adjustsStack: true, hasCalls: true}}")
    print("body: |\n  bb.0:\n    liveins: $rdi\n    %0:gr64 = COPY $rdi")
    for callee in [] if n % 3 == 0 else [(n * 7 + 1) % count, (n + 1) % count]:
        print(f"    ADJCALLSTACKDOWN64 0, 0, 0, {STACK}\n    $rdi = COPY %0")
        print(f"    CALL64pcrel32 @f{callee}, csr_64, implicit $rsp, implicit $ssp, implicit $rdi, implicit-def $rsp")
        print(f"    ADJCALLSTACKUP64 0, 0, {STACK}")
    print(f"    BAD{n}" if n in bad else "    $rax = COPY %0")
    print("    RET 0, $rax\n...")
