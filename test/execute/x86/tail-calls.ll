; Guaranteed tail calls that pass more, and then less, on the stack run in constant space.
; RUN: %execute x86-64 %s | FileCheck %s
; RUN: %execute x86 %s --llc=-mtriple=i686-linux-gnu --args=-mtriple=i686-linux-gnu | FileCheck %s
; CHECK: 42000000

@format = constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define weak i32 @same(i32 %x) noinline {
  ret i32 %x
}

define tailcc i32 @few(i32 %count, i32 %sum) noinline {
  %done = icmp eq i32 %count, 0
  br i1 %done, label %out, label %more
out:
  ret i32 %sum
more:
  %kept = call i32 @same(i32 %sum)
  %result = tail call tailcc i32 @many(i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 %count, i32 %kept, i32 35)
  ret i32 %result
}

define tailcc i32 @many(i32, i32, i32, i32, i32, i32, i32 %seven, i32 %count, i32 %sum, i32 %last) noinline {
  %step = add i32 %seven, %last
  %kept = call i32 @same(i32 %step)
  %total = add i32 %sum, %kept
  %left = sub i32 %count, 1
  %result = tail call tailcc i32 @few(i32 %left, i32 %total)
  ret i32 %result
}

define i32 @main() {
  %sum = call tailcc i32 @few(i32 1000000, i32 0)
  call i32 (ptr, ...) @printf(ptr @format, i32 %sum)
  ret i32 0
}
