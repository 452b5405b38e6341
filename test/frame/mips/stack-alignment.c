// A module's own stack alignment rounds the frame, and spares it realignment.
// DEFINE: %{rewrite} = -O2 -fno-pic -S -emit-llvm %s -o - | llc -stop-before=greedy -o - | mcrewrite
// RUN: clang --target=mipsel-linux-gnu -mstack-alignment=32 %{rewrite} | FileCheck %s
// CHECK:     $sp = frame-setup ADDiu $sp, -64
// CHECK-NOT: AND
// RUN: clang --target=mipsel-linux-gnu %{rewrite} | grep 'frame-setup AND'
// RUN: clang --target=mipsel-linux-gnu -mstack-alignment=4 -O2 -fno-pic -S -emit-llvm %s -o - \
// RUN:   | llc -stop-before=greedy -o - | %exits 1 mcrewrite 2>&1 | grep 'error: a stack alignment below 8'
void use(void*);
void f(void) {
  _Alignas(32) char bytes[8];
  use(bytes);
}
