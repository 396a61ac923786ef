! REQUIRES: flang, gfortran
! RUN: for fc in flang-new gfortran; do %faithful $fc -O1 -fopenmp %s | FileCheck %s && instr export -o otf2 --force trace && %otf2 otf2/traces.otf2 || exit 1; done
! RUN: %faithful flang-new -fopenmp %s | FileCheck %s --check-prefix=LINES
! LINES: parallel @fortran.f90:[[@LINE+9]] > !$omp for @fortran.f90:[[@LINE+10]] > !$omp critical @fortran.f90:[[@LINE+11]]
! CHECK: total 5060
! CHECK-DAG: !$omp parallel @fortran.f90:{{[0-9]+}} > !$omp for @fortran.f90:{{[0-9]+}}: 3
! CHECK-DAG: !$omp critical @fortran.f90:{{[0-9]+}}: 100
! CHECK-DAG: !$omp task @fortran.f90:{{[0-9]+}}: 10
program constructs
  implicit none
  integer :: i, total
  total = 0
  !$omp parallel num_threads(3) if (command_argument_count() == 0)
  !$omp do schedule(dynamic)
  do i = 1, 100
    !$omp critical
    total = total + i
    !$omp end critical
  end do
  !$omp single
  do i = 1, 10
    !$omp task shared(total)
    !$omp atomic
    total = total + 1
    !$omp end task
  end do
  !$omp end single
  !$omp end parallel
  print '(a, i0)', 'total ', total
end program
