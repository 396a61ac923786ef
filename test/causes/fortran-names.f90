! Procedures read as in the source, recorded or sampled, and a construct names the one that it is in.
! REQUIRES: gfortran
! RUN: for fc in 'instr wrap gfortran' gfortran; do $fc -O1 -fno-inline -g -fopenmp %s -o program && rm -rf trace && instr run -o trace ./program \
! RUN:   && %expect calltree trace -- "{'leaf', 'hydro', 'cells::update'} <= {r['name'] for r in rows}" "not any(r['name'].endswith('_') for r in rows)" \
! RUN:   && %expect hotspots trace -- "{r['function'] for r in rows if 'omp parallel' in r['name']} == {'hydro'}" || exit 1; done
! The main program may be inlined into the one that starts it, and flang's debug information does not name it.
! RUN: for fc in 'gfortran -O2' 'gfortran -O2 -g' %if flang %{ flang-new-19 %}; do instr wrap $fc %s -o other && rm -rf named && instr run -o named ./other \
! RUN:   && instr pack --force named && rm other && %expect calltree named.instr -- "row(name='leaf')['time_s'] > .1" "'MAIN' not in [r['name'] for r in rows]" || exit 1; done
! The symbol is still a name for it.
! RUN: for name in hydro hydro_; do instr report source trace --function $name | grep 'subroutine hydro' || exit 1; done
module cells
  implicit none
  real(8), volatile :: total = 0
contains
  subroutine update()
    real :: started, now
    integer :: i
    call cpu_time(started)
    now = started
    do while (now < started + 0.2)
      do i = 1, 1000000
        total = total + i
      end do
      call cpu_time(now)
    end do
  end subroutine
end module

subroutine hydro()
  use cells
  call update()
  !$omp parallel num_threads(2)
  total = 1
  !$omp end parallel
end subroutine

program leaf
  call hydro()
  print *, "done"
end program
