"""Prints a function of 5,000 instructions and 1,200 short ones."""

for name, length in [("long", 5000)] + [(f"short{at}", 1) for at in range(1200)]:
    print(f"---\nname: {name}\nbody: |\n  bb.0:\n    liveins: $edi\n    %0:gr32 = COPY $edi")
    print("    %0 = NOT32r %0\n" * length + "    $eax = COPY %0\n    RET 0, $eax\n...")
