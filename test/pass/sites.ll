; Which calls are rewritten, on every LLVM that has a plugin.
; RUN: opt -load-pass-plugin %plugin -passes=instr,verify -S %s | FileCheck %s
; RUN: %if llvm22 %{ %llvm22/opt -load-pass-plugin %plugin22 -passes=instr,verify -S %s | FileCheck %s %}
target triple = "x86_64-pc-linux-gnu"

; Only code refers to the real symbol, so the link has the same result.
; CHECK: @__instr_site = {{.*}} { ptr null, ptr null, ptr null, {{.*}} section "instr_sites_v1"

; CHECK-LABEL: define void @calls
define void @calls(ptr %p) personality ptr @__gxx_personality_v0 {
; CHECK: [[TARGET:%.*]] = select {{.*}}, ptr @__instr_call.MPI_Barrier,
; CHECK-NEXT: %open_mpi = call i32 [[TARGET]](ptr nest @__instr_site, ptr noundef %p)
  %open_mpi = call i32 @MPI_Barrier(ptr noundef %p)
; CHECK: %mpich = call i32 %{{.*}}(ptr nest @__instr_site{{.*}}, i32 7)
  %mpich = call i32 @MPI_Barrier(i32 7)
; CHECK: call void (ptr, ptr, i32, ptr, ...) %{{.*}}(ptr nest @__instr_site{{.*}}, ptr %p, i32 1, ptr %p, i64 5)
  call void (ptr, i32, ptr, ...) @__kmpc_fork_call(ptr %p, i32 1, ptr %p, i64 5)
; CHECK: call void %{{.*}}(ptr nest @__instr_site{{[.0-9]*}})
  call void @GOMP_barrier()
; CHECK: %launch = call i32 %{{.*}}(ptr nest @__instr_site
  %launch = call i32 @cudaLaunchKernel(ptr %p, i64 1, i32 1, i64 1, i32 1, ptr %p, i64 0, ptr null)
; A configure script's probe.
; CHECK: %probe = call i8 @MPI_Init()
  %probe = call i8 @MPI_Init()
; A call inside the library that implements it.
; CHECK: %own = call i32 @MPI_Finalize()
  %own = call i32 @MPI_Finalize()
; CHECK: %thrown = invoke i32 %{{.*}}(ptr nest @__instr_site
  %thrown = invoke i32 @MPI_Barrier(ptr %p) to label %done unwind label %caught
done:
  ret void
caught:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}

define i32 @MPI_Finalize() {
  ret i32 0
}

; CHECK: define internal void @__instr_call.MPI_Barrier(...)
; CHECK-NEXT: musttail call void (...) @MPI_Barrier(...)
declare i32 @MPI_Barrier(ptr)
declare i8 @MPI_Init()
declare void @GOMP_barrier()
declare void @__kmpc_fork_call(ptr, i32, ptr, ...)
declare i32 @cudaLaunchKernel(ptr, i64, i32, i64, i32, ptr, i64, ptr)
declare i32 @__gxx_personality_v0(...)
