; ModuleID = 'object.c'
source_filename = "object.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%struct.ident_t = type { i32, i32, i32, i32, ptr }
%struct.ompi_predefined_datatype_t = type opaque
%struct.ompi_predefined_op_t = type opaque
%struct.ompi_predefined_communicator_t = type opaque
%struct.__va_list_tag = type { i32, i32, ptr, ptr }

$__instr_register_v1.caller = comdat any

$__instr_unregister_v1.caller = comdat any

@0 = private unnamed_addr constant [22 x i8] c";object.c;main;28;1;;\00", align 1
@1 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 21, ptr @0 }, align 8
@.gomp_critical_user_.reduction.var = common global [8 x i32] zeroinitializer, align 8
@2 = private unnamed_addr constant [23 x i8] c";object.c;main;28;77;;\00", align 1
@3 = private unnamed_addr constant %struct.ident_t { i32 0, i32 18, i32 0, i32 22, ptr @2 }, align 8
@4 = private unnamed_addr constant [23 x i8] c";object.c;main;28;26;;\00", align 1
@5 = private unnamed_addr constant %struct.ident_t { i32 0, i32 2, i32 0, i32 22, ptr @4 }, align 8
@ompi_mpi_int = external global %struct.ompi_predefined_datatype_t, align 1
@ompi_mpi_op_sum = external global %struct.ompi_predefined_op_t, align 1
@ompi_mpi_comm_world = external global %struct.ompi_predefined_communicator_t, align 1
@.str = private unnamed_addr constant [8 x i8] c"sum %d\0A\00", align 1
@__instr_function.2.0.brief = private externally_initialized global { ptr, i32, i8, i8, i16, i32, i32, i32, i32 } { ptr null, i32 0, i8 0, i8 2, i16 0, i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string to i64), i64 ptrtoint (ptr @__instr_function.2.0.brief to i64)), i64 -16) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.1 to i64), i64 ptrtoint (ptr @__instr_function.2.0.brief to i64)), i64 -20) to i32), i32 9, i32 9 }, section "instr_functions_v1", no_sanitize_address, no_sanitize_hwaddress, align 8
@__instr_string = private unnamed_addr constant [6 x i8] c"brief\00", no_sanitize_address, no_sanitize_hwaddress, align 1
@__instr_string.1 = private unnamed_addr constant [19 x i8] c"/srv/demo/object.c\00", no_sanitize_address, no_sanitize_hwaddress, align 1
@__instr_function.0.2.stacked = private externally_initialized global { ptr, i32, i8, i8, i16, i32, i32, i32, i32 } { ptr null, i32 0, i8 0, i8 0, i16 2, i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.2 to i64), i64 ptrtoint (ptr @__instr_function.0.2.stacked to i64)), i64 -16) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.1 to i64), i64 ptrtoint (ptr @__instr_function.0.2.stacked to i64)), i64 -20) to i32), i32 10, i32 11 }, section "instr_functions_v1", no_sanitize_address, no_sanitize_hwaddress, align 8
@__instr_string.2 = private unnamed_addr constant [8 x i8] c"stacked\00", no_sanitize_address, no_sanitize_hwaddress, align 1
@__instr_function.1.0.variadic = private externally_initialized global { ptr, i32, i8, i8, i16, i32, i32, i32, i32 } { ptr null, i32 0, i8 0, i8 1, i16 0, i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.3 to i64), i64 ptrtoint (ptr @__instr_function.1.0.variadic to i64)), i64 -16) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.1 to i64), i64 ptrtoint (ptr @__instr_function.1.0.variadic to i64)), i64 -20) to i32), i32 15, i32 23 }, section "instr_functions_v1", no_sanitize_address, no_sanitize_hwaddress, align 8
@__instr_string.3 = private unnamed_addr constant [9 x i8] c"variadic\00", no_sanitize_address, no_sanitize_hwaddress, align 1
@__instr_site = private externally_initialized global { ptr, ptr, ptr, i32, i32, i32, i32 } { ptr null, ptr null, ptr null, i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.4 to i64), i64 ptrtoint (ptr @__instr_site to i64)), i64 -24) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.1 to i64), i64 ptrtoint (ptr @__instr_site to i64)), i64 -28) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.5 to i64), i64 ptrtoint (ptr @__instr_site to i64)), i64 -32) to i32), i32 27 }, section "instr_sites_v1", no_sanitize_address, no_sanitize_hwaddress, align 8
@__instr_string.4 = private unnamed_addr constant [9 x i8] c"MPI_Init\00", no_sanitize_address, no_sanitize_hwaddress, align 1
@__instr_string.5 = private unnamed_addr constant [5 x i8] c"main\00", no_sanitize_address, no_sanitize_hwaddress, align 1
@__instr_site.6 = private externally_initialized global { ptr, ptr, ptr, i32, i32, i32, i32 } { ptr null, ptr null, ptr null, i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.7 to i64), i64 ptrtoint (ptr @__instr_site.6 to i64)), i64 -24) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.1 to i64), i64 ptrtoint (ptr @__instr_site.6 to i64)), i64 -28) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.5 to i64), i64 ptrtoint (ptr @__instr_site.6 to i64)), i64 -32) to i32), i32 28 }, section "instr_sites_v1", no_sanitize_address, no_sanitize_hwaddress, align 8
@__instr_string.7 = private unnamed_addr constant [17 x i8] c"__kmpc_fork_call\00", no_sanitize_address, no_sanitize_hwaddress, align 1
@__instr_site.8 = private externally_initialized global { ptr, ptr, ptr, i32, i32, i32, i32 } { ptr null, ptr null, ptr null, i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.9 to i64), i64 ptrtoint (ptr @__instr_site.8 to i64)), i64 -24) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.1 to i64), i64 ptrtoint (ptr @__instr_site.8 to i64)), i64 -28) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.5 to i64), i64 ptrtoint (ptr @__instr_site.8 to i64)), i64 -32) to i32), i32 31 }, section "instr_sites_v1", no_sanitize_address, no_sanitize_hwaddress, align 8
@__instr_string.9 = private unnamed_addr constant [14 x i8] c"MPI_Allreduce\00", no_sanitize_address, no_sanitize_hwaddress, align 1
@__instr_site.10 = private externally_initialized global { ptr, ptr, ptr, i32, i32, i32, i32 } { ptr null, ptr null, ptr null, i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.11 to i64), i64 ptrtoint (ptr @__instr_site.10 to i64)), i64 -24) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.1 to i64), i64 ptrtoint (ptr @__instr_site.10 to i64)), i64 -28) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.5 to i64), i64 ptrtoint (ptr @__instr_site.10 to i64)), i64 -32) to i32), i32 33 }, section "instr_sites_v1", no_sanitize_address, no_sanitize_hwaddress, align 8
@__instr_string.11 = private unnamed_addr constant [13 x i8] c"MPI_Finalize\00", no_sanitize_address, no_sanitize_hwaddress, align 1
@__instr_function.0.0.main = private externally_initialized global { ptr, i32, i8, i8, i16, i32, i32, i32, i32 } { ptr null, i32 0, i8 0, i8 0, i16 0, i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.5 to i64), i64 ptrtoint (ptr @__instr_function.0.0.main to i64)), i64 -16) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.1 to i64), i64 ptrtoint (ptr @__instr_function.0.0.main to i64)), i64 -20) to i32), i32 25, i32 34 }, section "instr_functions_v1", no_sanitize_address, no_sanitize_hwaddress, align 8
@__instr_site.12 = private externally_initialized global { ptr, ptr, ptr, i32, i32, i32, i32 } { ptr null, ptr null, ptr null, i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.13 to i64), i64 ptrtoint (ptr @__instr_site.12 to i64)), i64 -24) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.1 to i64), i64 ptrtoint (ptr @__instr_site.12 to i64)), i64 -28) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.14 to i64), i64 ptrtoint (ptr @__instr_site.12 to i64)), i64 -32) to i32), i32 28 }, section "instr_sites_v1", no_sanitize_address, no_sanitize_hwaddress, align 8
@__instr_string.13 = private unnamed_addr constant [23 x i8] c"__kmpc_dispatch_init_4\00", no_sanitize_address, no_sanitize_hwaddress, align 1
@__instr_string.14 = private unnamed_addr constant [18 x i8] c"main.omp_outlined\00", no_sanitize_address, no_sanitize_hwaddress, align 1
@__instr_site.15 = private externally_initialized global { ptr, ptr, ptr, i32, i32, i32, i32 } { ptr null, ptr null, ptr null, i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.16 to i64), i64 ptrtoint (ptr @__instr_site.15 to i64)), i64 -24) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.1 to i64), i64 ptrtoint (ptr @__instr_site.15 to i64)), i64 -28) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.14 to i64), i64 ptrtoint (ptr @__instr_site.15 to i64)), i64 -32) to i32), i32 28 }, section "instr_sites_v1", no_sanitize_address, no_sanitize_hwaddress, align 8
@__instr_string.16 = private unnamed_addr constant [23 x i8] c"__kmpc_dispatch_next_4\00", no_sanitize_address, no_sanitize_hwaddress, align 1
@__instr_site.17 = private externally_initialized global { ptr, ptr, ptr, i32, i32, i32, i32 } { ptr null, ptr null, ptr null, i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.16 to i64), i64 ptrtoint (ptr @__instr_site.17 to i64)), i64 -24) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.1 to i64), i64 ptrtoint (ptr @__instr_site.17 to i64)), i64 -28) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.14 to i64), i64 ptrtoint (ptr @__instr_site.17 to i64)), i64 -32) to i32), i32 28 }, section "instr_sites_v1", no_sanitize_address, no_sanitize_hwaddress, align 8
@__instr_site.18 = private externally_initialized global { ptr, ptr, ptr, i32, i32, i32, i32 } { ptr null, ptr null, ptr null, i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.19 to i64), i64 ptrtoint (ptr @__instr_site.18 to i64)), i64 -24) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.1 to i64), i64 ptrtoint (ptr @__instr_site.18 to i64)), i64 -28) to i32), i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_string.14 to i64), i64 ptrtoint (ptr @__instr_site.18 to i64)), i64 -32) to i32), i32 28 }, section "instr_sites_v1", no_sanitize_address, no_sanitize_hwaddress, align 8
@__instr_string.19 = private unnamed_addr constant [21 x i8] c"__kmpc_reduce_nowait\00", no_sanitize_address, no_sanitize_hwaddress, align 1
@__start_instr_functions_v1 = extern_weak hidden global i8
@__stop_instr_functions_v1 = extern_weak hidden global i8
@__start_instr_sites_v1 = extern_weak hidden global i8
@__stop_instr_sites_v1 = extern_weak hidden global i8
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @__instr_register_v1.caller, ptr @__instr_register_v1.caller }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @__instr_unregister_v1.caller, ptr @__instr_unregister_v1.caller }]

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(none) uwtable
define dso_local i32 @brief(i32 noundef %0) local_unnamed_addr #0 prefix <{ [3 x i8], [9 x i8], i32 }> <{ [3 x i8] c"\CC\CC\CC", [9 x i8] c"L\8D\15\0F\00\00\00\FF%", i32 trunc (i64 sub (i64 ptrtoint (ptr @__instr_function.2.0.brief to i64), i64 ptrtoint (ptr @brief to i64)) to i32) }> prologue <{ [2 x i8], i32, [3 x i8] }> <{ [2 x i8] c"\80=", i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_function.2.0.brief to i64), i64 ptrtoint (ptr @brief to i64)), i64 5) to i32), [3 x i8] c"\00u\EA" }> !dbg !9 {
  call void @llvm.sideeffect() #15, !dbg !12
  %2 = mul nsw i32 %0, 3, !dbg !12
  ret i32 %2, !dbg !13
}

; Function Attrs: mustprogress nofree noinline norecurse nosync nounwind willreturn memory(none) uwtable
define dso_local i64 @stacked(i64 noundef %0, i64 noundef %1, i64 noundef %2, i64 noundef %3, i64 noundef %4, i64 noundef %5, i64 noundef %6, i64 noundef %7) local_unnamed_addr #0 prefix <{ [3 x i8], [9 x i8], i32 }> <{ [3 x i8] c"\CC\CC\CC", [9 x i8] c"L\8D\15\0F\00\00\00\FF%", i32 trunc (i64 sub (i64 ptrtoint (ptr @__instr_function.0.2.stacked to i64), i64 ptrtoint (ptr @stacked to i64)) to i32) }> prologue <{ [2 x i8], i32, [3 x i8] }> <{ [2 x i8] c"\80=", i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_function.0.2.stacked to i64), i64 ptrtoint (ptr @stacked to i64)), i64 5) to i32), [3 x i8] c"\00u\EA" }> !dbg !14 {
  call void @llvm.sideeffect() #15, !dbg !15
  %9 = add nsw i64 %1, %0, !dbg !15
  %10 = add nsw i64 %9, %2, !dbg !16
  %11 = add nsw i64 %10, %3, !dbg !17
  %12 = add nsw i64 %11, %4, !dbg !18
  %13 = add nsw i64 %12, %5, !dbg !19
  %14 = add nsw i64 %13, %6, !dbg !20
  %15 = trunc i64 %7 to i32, !dbg !21
  %16 = tail call i32 @brief(i32 noundef %15) #16, !dbg !22
  %17 = sext i32 %16 to i64, !dbg !22
  %18 = add nsw i64 %14, %17, !dbg !23
  ret i64 %18, !dbg !24
}

; Function Attrs: nofree noinline norecurse nosync nounwind uwtable
define dso_local i32 @variadic(i32 noundef %0, ...) local_unnamed_addr #1 !dbg !25 {
  %2 = alloca [1 x %struct.__va_list_tag], align 16
  %3 = load atomic i8, ptr getelementptr inbounds (i8, ptr @__instr_function.1.0.variadic, i32 12) monotonic, align 1, !dbg !26
  %4 = icmp ne i8 %3, 0, !dbg !26
  br i1 %4, label %5, label %7, !dbg !26, !prof !27

5:                                                ; preds = %1
  %6 = load ptr, ptr @__instr_function.1.0.variadic, align 8, !dbg !28
  notail call void %6(ptr @__instr_function.1.0.variadic, i32 0) #7, !dbg !28
  br label %7, !dbg !26

7:                                                ; preds = %1, %5
  call void @llvm.lifetime.start.p0(i64 24, ptr nonnull %2) #7, !dbg !26
  call void @llvm.va_start.p0(ptr nonnull %2), !dbg !29
  %8 = icmp eq i32 %0, 0, !dbg !30
  br i1 %8, label %36, label %9, !dbg !30

9:                                                ; preds = %7
  %10 = load i32, ptr %2, align 16
  %11 = getelementptr inbounds i8, ptr %2, i64 8
  %12 = getelementptr inbounds i8, ptr %2, i64 16
  %13 = load ptr, ptr %12, align 16
  %14 = load ptr, ptr %11, align 8
  br label %15, !dbg !30

15:                                               ; preds = %9, %28
  %16 = phi ptr [ %14, %9 ], [ %29, %28 ]
  %17 = phi i32 [ %0, %9 ], [ %20, %28 ]
  %18 = phi i32 [ 0, %9 ], [ %34, %28 ]
  %19 = phi i32 [ %10, %9 ], [ %30, %28 ]
  %20 = add nsw i32 %17, -1, !dbg !31
  %21 = icmp ult i32 %19, 41, !dbg !32
  br i1 %21, label %22, label %26, !dbg !32

22:                                               ; preds = %15
  %23 = zext nneg i32 %19 to i64, !dbg !32
  %24 = getelementptr i8, ptr %13, i64 %23, !dbg !32
  %25 = add nuw nsw i32 %19, 8, !dbg !32
  store i32 %25, ptr %2, align 16, !dbg !32
  br label %28, !dbg !32

26:                                               ; preds = %15
  %27 = getelementptr i8, ptr %16, i64 8, !dbg !32
  store ptr %27, ptr %11, align 8, !dbg !32
  br label %28, !dbg !32

28:                                               ; preds = %26, %22
  %29 = phi ptr [ %16, %22 ], [ %27, %26 ]
  %30 = phi i32 [ %25, %22 ], [ %19, %26 ]
  %31 = phi ptr [ %24, %22 ], [ %16, %26 ], !dbg !32
  %32 = load i32, ptr %31, align 4, !dbg !32, !tbaa !33
  %33 = call i32 @brief(i32 noundef %32) #16, !dbg !37
  %34 = add nsw i32 %33, %18, !dbg !38
  %35 = icmp eq i32 %20, 0, !dbg !30
  br i1 %35, label %36, label %15, !dbg !30, !llvm.loop !39

36:                                               ; preds = %28, %7
  %37 = phi i32 [ 0, %7 ], [ %34, %28 ], !dbg !28
  call void @llvm.va_end.p0(ptr %2), !dbg !43
  call void @llvm.lifetime.end.p0(i64 24, ptr nonnull %2) #7, !dbg !44
  br i1 %4, label %38, label %40, !dbg !45, !prof !27

38:                                               ; preds = %36
  %39 = load ptr, ptr @__instr_function.1.0.variadic, align 8, !dbg !28
  notail call void %39(ptr @__instr_function.1.0.variadic, i32 1) #7, !dbg !28
  br label %40, !dbg !45

40:                                               ; preds = %36, %38
  ret i32 %37, !dbg !45
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(i64 immarg, ptr nocapture) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.va_start.p0(ptr) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.va_end.p0(ptr) #3

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(i64 immarg, ptr nocapture) #2

; Function Attrs: nounwind uwtable
define dso_local i32 @main(i32 noundef %0, ptr noundef %1) local_unnamed_addr #4 prefix <{ [3 x i8], [9 x i8], i32 }> <{ [3 x i8] c"\CC\CC\CC", [9 x i8] c"L\8D\15\0F\00\00\00\FF%", i32 trunc (i64 sub (i64 ptrtoint (ptr @__instr_function.0.0.main to i64), i64 ptrtoint (ptr @main to i64)) to i32) }> prologue <{ [2 x i8], i32, [3 x i8] }> <{ [2 x i8] c"\80=", i32 trunc (i64 add (i64 sub (i64 ptrtoint (ptr @__instr_function.0.0.main to i64), i64 ptrtoint (ptr @main to i64)), i64 5) to i32), [3 x i8] c"\00u\EA" }> !dbg !46 {
  %3 = alloca i32, align 4
  %4 = alloca ptr, align 8
  %5 = alloca i32, align 4
  %6 = alloca i32, align 4
  %7 = tail call i32 @__kmpc_global_thread_num(ptr nonnull @5), !dbg !47
  store i32 %0, ptr %3, align 4, !tbaa !33
  store ptr %1, ptr %4, align 8, !tbaa !48
  call void @llvm.lifetime.start.p0(i64 4, ptr nonnull %5) #7, !dbg !50
  store i32 0, ptr %5, align 4, !dbg !51, !tbaa !33
  call void @llvm.lifetime.start.p0(i64 4, ptr nonnull %6) #7, !dbg !50
  store i32 0, ptr %6, align 4, !dbg !52, !tbaa !33
  %8 = load atomic ptr, ptr getelementptr inbounds (i8, ptr @__instr_site, i32 8) monotonic, align 8, !dbg !53
  %9 = icmp eq ptr %8, null, !dbg !53
  br i1 %9, label %10, label %11, !dbg !53

10:                                               ; preds = %2
  store atomic ptr @__instr_call.MPI_Init, ptr getelementptr inbounds (i8, ptr @__instr_site, i32 8) monotonic, align 8, !dbg !53
  br label %11, !dbg !53

11:                                               ; preds = %2, %10
  %12 = load ptr, ptr @__instr_site, align 8, !dbg !53
  %13 = icmp eq ptr %12, null, !dbg !53
  %14 = select i1 %13, ptr @__instr_call.MPI_Init, ptr %12, !dbg !53
  %15 = call i32 %14(ptr nest @__instr_site, ptr noundef nonnull %3, ptr noundef nonnull %4) #17, !dbg !53
  call void @__kmpc_push_num_threads(ptr nonnull @5, i32 %7, i32 2), !dbg !54
  %16 = load atomic ptr, ptr getelementptr inbounds (i8, ptr @__instr_site.6, i32 8) monotonic, align 8, !dbg !54
  %17 = icmp eq ptr %16, null, !dbg !54
  br i1 %17, label %18, label %19, !dbg !54

18:                                               ; preds = %11
  store atomic ptr @__instr_call.__kmpc_fork_call, ptr getelementptr inbounds (i8, ptr @__instr_site.6, i32 8) monotonic, align 8, !dbg !54
  br label %19, !dbg !54

19:                                               ; preds = %11, %18
  %20 = load ptr, ptr @__instr_site.6, align 8, !dbg !54
  %21 = icmp eq ptr %20, null, !dbg !54
  %22 = select i1 %21, ptr @__instr_call.__kmpc_fork_call, ptr %20, !dbg !54
  call void (ptr, ptr, i32, ptr, ...) %22(ptr nest @__instr_site.6, ptr nonnull @1, i32 2, ptr nonnull @main.omp_outlined, ptr nonnull %5, ptr nonnull %3) #7, !dbg !54
  %23 = load atomic ptr, ptr getelementptr inbounds (i8, ptr @__instr_site.8, i32 8) monotonic, align 8, !dbg !55
  %24 = icmp eq ptr %23, null, !dbg !55
  br i1 %24, label %25, label %26, !dbg !55

25:                                               ; preds = %19
  store atomic ptr @__instr_call.MPI_Allreduce, ptr getelementptr inbounds (i8, ptr @__instr_site.8, i32 8) monotonic, align 8, !dbg !55
  br label %26, !dbg !55

26:                                               ; preds = %19, %25
  %27 = load ptr, ptr @__instr_site.8, align 8, !dbg !55
  %28 = icmp eq ptr %27, null, !dbg !55
  %29 = select i1 %28, ptr @__instr_call.MPI_Allreduce, ptr %27, !dbg !55
  %30 = call i32 %29(ptr nest @__instr_site.8, ptr noundef nonnull %5, ptr noundef nonnull %6, i32 noundef 1, ptr noundef nonnull @ompi_mpi_int, ptr noundef nonnull @ompi_mpi_op_sum, ptr noundef nonnull @ompi_mpi_comm_world) #17, !dbg !55
  %31 = load i32, ptr %6, align 4, !dbg !56, !tbaa !33
  %32 = call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @.str, i32 noundef %31) #16, !dbg !57
  %33 = load atomic ptr, ptr getelementptr inbounds (i8, ptr @__instr_site.10, i32 8) monotonic, align 8, !dbg !58
  %34 = icmp eq ptr %33, null, !dbg !58
  br i1 %34, label %35, label %36, !dbg !58

35:                                               ; preds = %26
  store atomic ptr @__instr_call.MPI_Finalize, ptr getelementptr inbounds (i8, ptr @__instr_site.10, i32 8) monotonic, align 8, !dbg !58
  br label %36, !dbg !58

36:                                               ; preds = %26, %35
  %37 = load ptr, ptr @__instr_site.10, align 8, !dbg !58
  %38 = icmp eq ptr %37, null, !dbg !58
  %39 = select i1 %38, ptr @__instr_call.MPI_Finalize, ptr %37, !dbg !58
  %40 = call i32 %39(ptr nest @__instr_site.10) #17, !dbg !58
  call void @llvm.lifetime.end.p0(i64 4, ptr nonnull %6) #7, !dbg !59
  call void @llvm.lifetime.end.p0(i64 4, ptr nonnull %5) #7, !dbg !59
  ret i32 %40, !dbg !60
}

declare !dbg !61 i32 @MPI_Init(ptr noundef, ptr noundef) local_unnamed_addr #5

; Function Attrs: alwaysinline norecurse nounwind uwtable
define internal void @main.omp_outlined(ptr noalias nocapture noundef readonly %0, ptr noalias nocapture readnone %1, ptr nocapture noundef nonnull align 4 dereferenceable(4) %2, ptr nocapture noundef nonnull readonly align 4 dereferenceable(4) %3) #6 !dbg !63 {
  %5 = alloca i32, align 4
  %6 = alloca i32, align 4
  %7 = alloca i32, align 4
  %8 = alloca i32, align 4
  %9 = alloca i32, align 4
  %10 = alloca [1 x ptr], align 8
  call void @llvm.lifetime.start.p0(i64 4, ptr nonnull %5) #7, !dbg !64
  store i32 0, ptr %5, align 4, !dbg !65, !tbaa !33
  call void @llvm.lifetime.start.p0(i64 4, ptr nonnull %6) #7, !dbg !64
  store i32 9, ptr %6, align 4, !dbg !65, !tbaa !33
  call void @llvm.lifetime.start.p0(i64 4, ptr nonnull %7) #7, !dbg !64
  store i32 1, ptr %7, align 4, !dbg !65, !tbaa !33
  call void @llvm.lifetime.start.p0(i64 4, ptr nonnull %8) #7, !dbg !64
  store i32 0, ptr %8, align 4, !dbg !65, !tbaa !33
  call void @llvm.lifetime.start.p0(i64 4, ptr nonnull %9) #7, !dbg !64
  store i32 0, ptr %9, align 4, !dbg !66, !tbaa !33
  %11 = load i32, ptr %0, align 4, !dbg !64, !tbaa !33
  %12 = load atomic ptr, ptr getelementptr inbounds (i8, ptr @__instr_site.12, i32 8) monotonic, align 8, !dbg !64
  %13 = icmp eq ptr %12, null, !dbg !64
  br i1 %13, label %14, label %15, !dbg !64

14:                                               ; preds = %4
  store atomic ptr @__instr_call.__kmpc_dispatch_init_4, ptr getelementptr inbounds (i8, ptr @__instr_site.12, i32 8) monotonic, align 8, !dbg !64
  br label %15, !dbg !64

15:                                               ; preds = %4, %14
  %16 = load ptr, ptr @__instr_site.12, align 8, !dbg !64
  %17 = icmp eq ptr %16, null, !dbg !64
  %18 = select i1 %17, ptr @__instr_call.__kmpc_dispatch_init_4, ptr %16, !dbg !64
  tail call void %18(ptr nest @__instr_site.12, ptr nonnull @1, i32 %11, i32 1073741859, i32 0, i32 9, i32 1, i32 1) #7, !dbg !64
  %19 = load atomic ptr, ptr getelementptr inbounds (i8, ptr @__instr_site.15, i32 8) monotonic, align 8, !dbg !64
  %20 = icmp eq ptr %19, null, !dbg !64
  br i1 %20, label %21, label %22, !dbg !64

21:                                               ; preds = %15
  store atomic ptr @__instr_call.__kmpc_dispatch_next_4, ptr getelementptr inbounds (i8, ptr @__instr_site.15, i32 8) monotonic, align 8, !dbg !64
  br label %22, !dbg !64

22:                                               ; preds = %15, %21
  %23 = load ptr, ptr @__instr_site.15, align 8, !dbg !64
  %24 = icmp eq ptr %23, null, !dbg !64
  %25 = select i1 %24, ptr @__instr_call.__kmpc_dispatch_next_4, ptr %23, !dbg !64
  %26 = call i32 %25(ptr nest @__instr_site.15, ptr nonnull @1, i32 %11, ptr nonnull %8, ptr nonnull %5, ptr nonnull %6, ptr nonnull %7) #7, !dbg !64
  %27 = icmp eq i32 %26, 0, !dbg !64
  br i1 %27, label %58, label %38, !dbg !64

28:                                               ; preds = %44, %38
  %29 = load atomic ptr, ptr getelementptr inbounds (i8, ptr @__instr_site.17, i32 8) monotonic, align 8, !dbg !64
  %30 = icmp eq ptr %29, null, !dbg !64
  br i1 %30, label %31, label %32, !dbg !64

31:                                               ; preds = %28
  store atomic ptr @__instr_call.__kmpc_dispatch_next_4, ptr getelementptr inbounds (i8, ptr @__instr_site.17, i32 8) monotonic, align 8, !dbg !64
  br label %32, !dbg !64

32:                                               ; preds = %28, %31
  %33 = load ptr, ptr @__instr_site.17, align 8, !dbg !64
  %34 = icmp eq ptr %33, null, !dbg !64
  %35 = select i1 %34, ptr @__instr_call.__kmpc_dispatch_next_4, ptr %33, !dbg !64
  %36 = call i32 %35(ptr nest @__instr_site.17, ptr nonnull @1, i32 %11, ptr nonnull %8, ptr nonnull %5, ptr nonnull %6, ptr nonnull %7) #7, !dbg !64
  %37 = icmp eq i32 %36, 0, !dbg !64
  br i1 %37, label %58, label %38, !dbg !64, !llvm.loop !67

38:                                               ; preds = %22, %32
  %39 = load i32, ptr %5, align 4, !dbg !65, !tbaa !33
  %40 = load i32, ptr %6, align 4, !dbg !65, !tbaa !33, !llvm.access.group !69
  %41 = icmp sgt i32 %39, %40, !dbg !70
  br i1 %41, label %28, label %42, !dbg !64

42:                                               ; preds = %38
  %43 = sext i32 %39 to i64, !dbg !64
  br label %44, !dbg !64

44:                                               ; preds = %42, %44
  %45 = phi i64 [ %43, %42 ], [ %54, %44 ]
  %46 = load i32, ptr %3, align 4, !dbg !71, !tbaa !33, !llvm.access.group !69
  %47 = trunc nsw i64 %45 to i32, !dbg !72
  %48 = call i32 (i32, ...) @variadic(i32 noundef 2, i32 noundef %47, i32 noundef %46) #16, !dbg !72, !llvm.access.group !69
  %49 = call i64 @stacked(i64 noundef 1, i64 noundef 2, i64 noundef 3, i64 noundef 4, i64 noundef 5, i64 noundef 6, i64 noundef 7, i64 noundef %45) #16, !dbg !73, !llvm.access.group !69
  %50 = load i32, ptr %9, align 4, !dbg !74, !tbaa !33, !llvm.access.group !69
  %51 = trunc i64 %49 to i32, !dbg !74
  %52 = add i32 %48, %51, !dbg !74
  %53 = add i32 %52, %50, !dbg !74
  store i32 %53, ptr %9, align 4, !dbg !74, !tbaa !33, !llvm.access.group !69
  %54 = add nsw i64 %45, 1, !dbg !70
  %55 = load i32, ptr %6, align 4, !dbg !65, !tbaa !33, !llvm.access.group !69
  %56 = sext i32 %55 to i64, !dbg !70
  %57 = icmp slt i64 %45, %56, !dbg !70
  br i1 %57, label %44, label %28, !dbg !64, !llvm.loop !75

58:                                               ; preds = %32, %22
  call void @__kmpc_dispatch_deinit(ptr nonnull @1, i32 %11), !dbg !64
  store ptr %9, ptr %10, align 8, !dbg !64
  %59 = load atomic ptr, ptr getelementptr inbounds (i8, ptr @__instr_site.18, i32 8) monotonic, align 8, !dbg !64
  %60 = icmp eq ptr %59, null, !dbg !64
  br i1 %60, label %61, label %62, !dbg !64

61:                                               ; preds = %58
  store atomic ptr @__instr_call.__kmpc_reduce_nowait, ptr getelementptr inbounds (i8, ptr @__instr_site.18, i32 8) monotonic, align 8, !dbg !64
  br label %62, !dbg !64

62:                                               ; preds = %58, %61
  %63 = load ptr, ptr @__instr_site.18, align 8, !dbg !64
  %64 = icmp eq ptr %63, null, !dbg !64
  %65 = select i1 %64, ptr @__instr_call.__kmpc_reduce_nowait, ptr %63, !dbg !64
  %66 = call i32 %65(ptr nest @__instr_site.18, ptr nonnull @3, i32 %11, i32 1, i64 8, ptr nonnull %10, ptr nonnull @main.omp_outlined.omp.reduction.reduction_func, ptr nonnull @.gomp_critical_user_.reduction.var) #9, !dbg !64
  switch i32 %66, label %74 [
    i32 1, label %67
    i32 2, label %71
  ], !dbg !64

67:                                               ; preds = %62
  %68 = load i32, ptr %2, align 4, !dbg !66, !tbaa !33
  %69 = load i32, ptr %9, align 4, !dbg !66, !tbaa !33
  %70 = add nsw i32 %69, %68, !dbg !77
  store i32 %70, ptr %2, align 4, !dbg !77, !tbaa !33
  call void @__kmpc_end_reduce_nowait(ptr nonnull @3, i32 %11, ptr nonnull @.gomp_critical_user_.reduction.var), !dbg !64
  br label %74, !dbg !64

71:                                               ; preds = %62
  %72 = load i32, ptr %9, align 4, !dbg !66, !tbaa !33
  %73 = atomicrmw add ptr %2, i32 %72 monotonic, align 4, !dbg !64
  br label %74, !dbg !64

74:                                               ; preds = %71, %67, %62
  call void @llvm.lifetime.end.p0(i64 4, ptr nonnull %9) #7, !dbg !64
  call void @llvm.lifetime.end.p0(i64 4, ptr nonnull %8) #7, !dbg !64
  call void @llvm.lifetime.end.p0(i64 4, ptr nonnull %7) #7, !dbg !64
  call void @llvm.lifetime.end.p0(i64 4, ptr nonnull %6) #7, !dbg !64
  call void @llvm.lifetime.end.p0(i64 4, ptr nonnull %5) #7, !dbg !64
  ret void, !dbg !78
}

; Function Attrs: nounwind
declare void @__kmpc_dispatch_init_4(ptr, i32, i32, i32, i32, i32, i32) local_unnamed_addr #7

; Function Attrs: nounwind
declare i32 @__kmpc_dispatch_next_4(ptr, i32, ptr, ptr, ptr, ptr) local_unnamed_addr #7

; Function Attrs: nounwind
declare void @__kmpc_dispatch_deinit(ptr, i32) local_unnamed_addr #7

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(readwrite, inaccessiblemem: none) uwtable
define internal void @main.omp_outlined.omp.reduction.reduction_func(ptr nocapture noundef readonly %0, ptr nocapture noundef readonly %1) #8 !dbg !79 {
  %3 = load ptr, ptr %1, align 8, !dbg !80
  %4 = load ptr, ptr %0, align 8, !dbg !80
  %5 = load i32, ptr %4, align 4, !dbg !81, !tbaa !33
  %6 = load i32, ptr %3, align 4, !dbg !81, !tbaa !33
  %7 = add nsw i32 %6, %5, !dbg !82
  store i32 %7, ptr %4, align 4, !dbg !82, !tbaa !33
  ret void, !dbg !81
}

; Function Attrs: convergent nounwind
declare i32 @__kmpc_reduce_nowait(ptr, i32, i32, i64, ptr, ptr, ptr) local_unnamed_addr #9

; Function Attrs: convergent nounwind
declare void @__kmpc_end_reduce_nowait(ptr, i32, ptr) local_unnamed_addr #9

; Function Attrs: nounwind
declare i32 @__kmpc_global_thread_num(ptr) local_unnamed_addr #7

; Function Attrs: nounwind
declare void @__kmpc_push_num_threads(ptr, i32, i32) local_unnamed_addr #7

; Function Attrs: nounwind
declare !callback !83 void @__kmpc_fork_call(ptr, i32, ptr, ...) local_unnamed_addr #7

declare !dbg !85 i32 @MPI_Allreduce(ptr noundef, ptr noundef, i32 noundef, ptr noundef, ptr noundef, ptr noundef) local_unnamed_addr #5

; Function Attrs: nofree nounwind
declare !dbg !86 noundef i32 @printf(ptr nocapture noundef readonly, ...) local_unnamed_addr #10

declare !dbg !88 i32 @MPI_Finalize() local_unnamed_addr #5

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)
declare void @llvm.sideeffect() #11

; Function Attrs: disable_sanitizer_instrumentation noinline uwtable
define internal void @__instr_call.MPI_Init(...) #12 {
  musttail call void (...) @MPI_Init(...)
  ret void
}

; Function Attrs: disable_sanitizer_instrumentation noinline uwtable
define internal void @__instr_call.__kmpc_fork_call(...) #12 {
  musttail call void (...) @__kmpc_fork_call(...)
  ret void
}

; Function Attrs: disable_sanitizer_instrumentation noinline uwtable
define internal void @__instr_call.MPI_Allreduce(...) #12 {
  musttail call void (...) @MPI_Allreduce(...)
  ret void
}

; Function Attrs: disable_sanitizer_instrumentation noinline uwtable
define internal void @__instr_call.MPI_Finalize(...) #12 {
  musttail call void (...) @MPI_Finalize(...)
  ret void
}

; Function Attrs: disable_sanitizer_instrumentation noinline uwtable
define internal void @__instr_call.__kmpc_dispatch_init_4(...) #12 {
  musttail call void (...) @__kmpc_dispatch_init_4(...)
  ret void
}

; Function Attrs: disable_sanitizer_instrumentation noinline uwtable
define internal void @__instr_call.__kmpc_dispatch_next_4(...) #12 {
  musttail call void (...) @__kmpc_dispatch_next_4(...)
  ret void
}

; Function Attrs: disable_sanitizer_instrumentation noinline uwtable
define internal void @__instr_call.__kmpc_reduce_nowait(...) #12 {
  musttail call void (...) @__kmpc_reduce_nowait(...)
  ret void
}

; Function Attrs: disable_sanitizer_instrumentation nounwind uwtable
define linkonce_odr hidden void @__instr_register_v1.caller() #13 comdat {
  %1 = icmp ne ptr @__instr_register_v1, null
  br i1 %1, label %2, label %3

2:                                                ; preds = %0
  call void @__instr_register_v1(ptr @__start_instr_functions_v1, ptr @__stop_instr_functions_v1, ptr @__start_instr_sites_v1, ptr @__stop_instr_sites_v1)
  br label %3

3:                                                ; preds = %2, %0
  ret void
}

; Function Attrs: nonlazybind
declare extern_weak void @__instr_register_v1(ptr, ptr, ptr, ptr) #14

; Function Attrs: disable_sanitizer_instrumentation nounwind uwtable
define linkonce_odr hidden void @__instr_unregister_v1.caller() #13 comdat {
  %1 = icmp ne ptr @__instr_unregister_v1, null
  br i1 %1, label %2, label %3

2:                                                ; preds = %0
  call void @__instr_unregister_v1(ptr @__start_instr_functions_v1, ptr @__stop_instr_functions_v1, ptr @__start_instr_sites_v1, ptr @__stop_instr_sites_v1)
  br label %3

3:                                                ; preds = %2, %0
  ret void
}

; Function Attrs: nonlazybind
declare extern_weak void @__instr_unregister_v1(ptr, ptr, ptr, ptr) #14

attributes #0 = { mustprogress nofree noinline norecurse nosync nounwind willreturn memory(none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nofree noinline norecurse nosync nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn }
attributes #4 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { alwaysinline norecurse nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #7 = { nounwind }
attributes #8 = { mustprogress nofree norecurse nosync nounwind willreturn memory(readwrite, inaccessiblemem: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #9 = { convergent nounwind }
attributes #10 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #11 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite) }
attributes #12 = { disable_sanitizer_instrumentation noinline uwtable "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "thunk" }
attributes #13 = { disable_sanitizer_instrumentation nounwind uwtable "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" }
attributes #14 = { nonlazybind }
attributes #15 = { noduplicate }
attributes #16 = { "instr-marked" }
attributes #17 = { nounwind "instr-marked" }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3, !4, !5, !6, !7, !8}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, runtimeVersion: 0, emissionKind: LineTablesOnly, splitDebugInlining: false, nameTableKind: None)
!1 = !DIFile(filename: "object.c", directory: "/srv/demo", checksumkind: CSK_MD5, checksum: "0812483c157bfcb0aab0b4f8504cfc1a")
!2 = !{i32 7, !"Dwarf Version", i32 5}
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = !{i32 1, !"wchar_size", i32 4}
!5 = !{i32 7, !"openmp", i32 51}
!6 = !{i32 8, !"PIC Level", i32 2}
!7 = !{i32 7, !"PIE Level", i32 2}
!8 = !{i32 7, !"uwtable", i32 2}
!9 = distinct !DISubprogram(name: "brief", scope: !1, file: !1, line: 9, type: !10, scopeLine: 9, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!10 = !DISubroutineType(types: !11)
!11 = !{}
!12 = !DILocation(line: 9, column: 34, scope: !9)
!13 = !DILocation(line: 9, column: 25, scope: !9)
!14 = distinct !DISubprogram(name: "stacked", scope: !1, file: !1, line: 10, type: !10, scopeLine: 10, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!15 = !DILocation(line: 11, column: 12, scope: !14)
!16 = !DILocation(line: 11, column: 16, scope: !14)
!17 = !DILocation(line: 11, column: 20, scope: !14)
!18 = !DILocation(line: 11, column: 24, scope: !14)
!19 = !DILocation(line: 11, column: 28, scope: !14)
!20 = !DILocation(line: 11, column: 32, scope: !14)
!21 = !DILocation(line: 11, column: 44, scope: !14)
!22 = !DILocation(line: 11, column: 38, scope: !14)
!23 = !DILocation(line: 11, column: 36, scope: !14)
!24 = !DILocation(line: 11, column: 3, scope: !14)
!25 = distinct !DISubprogram(name: "variadic", scope: !1, file: !1, line: 15, type: !10, scopeLine: 15, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!26 = !DILocation(line: 16, column: 3, scope: !25)
!27 = !{!"branch_weights", i32 1, i32 1048575}
!28 = !DILocation(line: 0, scope: !25)
!29 = !DILocation(line: 17, column: 3, scope: !25)
!30 = !DILocation(line: 19, column: 3, scope: !25)
!31 = !DILocation(line: 19, column: 15, scope: !25)
!32 = !DILocation(line: 20, column: 18, scope: !25)
!33 = !{!34, !34, i64 0}
!34 = !{!"int", !35, i64 0}
!35 = !{!"omnipotent char", !36, i64 0}
!36 = !{!"Simple C/C++ TBAA"}
!37 = !DILocation(line: 20, column: 12, scope: !25)
!38 = !DILocation(line: 20, column: 9, scope: !25)
!39 = distinct !{!39, !30, !40, !41, !42}
!40 = !DILocation(line: 20, column: 35, scope: !25)
!41 = !{!"llvm.loop.mustprogress"}
!42 = !{!"llvm.loop.unroll.disable"}
!43 = !DILocation(line: 21, column: 3, scope: !25)
!44 = !DILocation(line: 23, column: 1, scope: !25)
!45 = !DILocation(line: 22, column: 3, scope: !25)
!46 = distinct !DISubprogram(name: "main", scope: !1, file: !1, line: 25, type: !10, scopeLine: 25, flags: DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!47 = !DILocation(line: 28, column: 26, scope: !46)
!48 = !{!49, !49, i64 0}
!49 = !{!"any pointer", !35, i64 0}
!50 = !DILocation(line: 26, column: 3, scope: !46)
!51 = !DILocation(line: 26, column: 7, scope: !46)
!52 = !DILocation(line: 26, column: 16, scope: !46)
!53 = !DILocation(line: 27, column: 3, scope: !46)
!54 = !DILocation(line: 28, column: 1, scope: !46)
!55 = !DILocation(line: 31, column: 3, scope: !46)
!56 = !DILocation(line: 32, column: 22, scope: !46)
!57 = !DILocation(line: 32, column: 3, scope: !46)
!58 = !DILocation(line: 33, column: 10, scope: !46)
!59 = !DILocation(line: 34, column: 1, scope: !46)
!60 = !DILocation(line: 33, column: 3, scope: !46)
!61 = !DISubprogram(name: "MPI_Init", scope: !62, file: !62, line: 1637, type: !10, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!62 = !DIFile(filename: "system/lib/x86_64-linux-gnu/openmpi/include/mpi.h", directory: "/srv", checksumkind: CSK_MD5, checksum: "c3ca5be6f2c6a6e16d01846df47c0b49")
!63 = distinct !DISubprogram(name: "main.omp_outlined", scope: !1, file: !1, line: 28, type: !10, scopeLine: 28, flags: DIFlagArtificial | DIFlagPrototyped | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!64 = !DILocation(line: 28, column: 1, scope: !63)
!65 = !DILocation(line: 29, column: 8, scope: !63)
!66 = !DILocation(line: 28, column: 73, scope: !63)
!67 = distinct !{!67, !64, !68}
!68 = !DILocation(line: 28, column: 77, scope: !63)
!69 = distinct !{}
!70 = !DILocation(line: 29, column: 3, scope: !63)
!71 = !DILocation(line: 30, column: 27, scope: !63)
!72 = !DILocation(line: 30, column: 12, scope: !63)
!73 = !DILocation(line: 30, column: 36, scope: !63)
!74 = !DILocation(line: 30, column: 9, scope: !63)
!75 = distinct !{!75, !64, !68, !76}
!76 = !{!"llvm.loop.parallel_accesses", !69}
!77 = !DILocation(line: 28, column: 69, scope: !63)
!78 = !DILocation(line: 30, column: 66, scope: !63)
!79 = distinct !DISubprogram(linkageName: "main.omp_outlined.omp.reduction.reduction_func", scope: !1, file: !1, line: 28, type: !10, scopeLine: 28, flags: DIFlagArtificial | DIFlagAllCallsDescribed, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!80 = !DILocation(line: 28, column: 77, scope: !79)
!81 = !DILocation(line: 28, column: 73, scope: !79)
!82 = !DILocation(line: 28, column: 69, scope: !79)
!83 = !{!84}
!84 = !{i64 2, i64 -1, i64 -1, i1 true}
!85 = !DISubprogram(name: "MPI_Allreduce", scope: !62, file: !62, line: 1321, type: !10, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!86 = !DISubprogram(name: "printf", scope: !87, file: !87, line: 356, type: !10, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
!87 = !DIFile(filename: "system/include/stdio.h", directory: "/srv", checksumkind: CSK_MD5, checksum: "b5a90985555f47bfb88eff5a8f0f5b72")
!88 = !DISubprogram(name: "MPI_Finalize", scope: !62, file: !62, line: 1550, type: !10, flags: DIFlagPrototyped, spFlags: DISPFlagOptimized)
