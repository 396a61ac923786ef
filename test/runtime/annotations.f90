! The Fortran module needs no library either.
! REQUIRES: flang, gfortran
! RUN: for fc in flang-new gfortran; do %faithful $fc -I%build/include %s | FileCheck %s || exit 1; done
! RUN: instr-fc %s -o program && %record ./program && instr report counters trace | grep -E 'energy +2 +1.5 +2.25 +3 +3'
! CHECK-NOT: {{annotate:|instr_}}
! CHECK:     > solve: 2
! CHECK-NOT: hidden
include 'instr/instr.f90'
program annotated
  use instr
  implicit none
  integer :: step
  do step = 1, 2
    call instr_begin('solve  ')
    call instr_value('energy', 1.5d0 * step)
    call instr_end('solve')
  end do
  call instr_pause()
  call instr_begin('hidden')
  call instr_end('hidden')
  call instr_resume()
end program
