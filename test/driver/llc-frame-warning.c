// Stopping after fold warns about a function whose frame llc would get wrong, and about no other.
// RUN: clang --target=i686-linux-gnu -O2 -fno-pic -S -emit-llvm %s -o - | llc -stop-before=greedy -o %t.mir
// RUN: mcrewrite -stop-after=fold %t.mir -o %t.fold.mir 2>&1 | FileCheck %s --implicit-check-not=warning:
// CHECK: warning: llc cannot lower the frame of 'pushes' correctly, as {{.*}}push{{.*}}-start-after=fold
// RUN: mcrewrite -start-after=fold %t.fold.mir -o %t.out 2>&1 | count 0
// RUN: mcrewrite %t.mir -o %t.out 2>&1 | count 0

int take(int, int, int);
int pushes(int x) { return take(x, 2, 3) + 1; }
int leaf(int x) { return x + 1; }
