! REQUIRES: flang, gfortran
! RUN: instr-fc -fopenmp %s -o program && %record ./program && %paths trace | FileCheck %s
! RUN: %faithful gfortran -fopenmp %s | FileCheck %s
! RUN: %if openmpi %{ instr-mpifort -fopenmp %s -o program && %record ./program && %paths trace | FileCheck %s %}
! RUN: instr-fc -g -c %s && llvm-dwarfdump fortran.o | grep base_type
! CHECK: > !$omp parallel @fortran.f90:{{[0-9]+}} > solver::step: 2
! RUN: instr-fc -fopenmp %s -o program && %record ./program && instr dump | grep 'omp for @fortran.f90:'
module solver
contains
  subroutine step(total)
    integer :: total
    !$omp atomic
    total = total + 1
  end subroutine
end module

program example
  use solver
  integer :: total
  total = 0
  !$omp parallel num_threads(2)
  call step(total)
  !$omp end parallel
  !$omp parallel do
  do i = 1, 4
  end do
  print *, total
end program
