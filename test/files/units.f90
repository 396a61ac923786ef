! Fortran's units count for the routine that has the statement.
! REQUIRES: gfortran, strace
! RUN: instr wrap gfortran -O1 -g %s -o program && %same_as_strace trace -- ./program
! RUN: %expect io trace -- "row(function='dump', operation='write')['bytes'] == 800012" "not any('_dl_' in r['function'] for r in rows)"
subroutine dump(field)
  real(8) :: field(100000)
  open(10, file='data-field', form='unformatted')
  write(10) field
  close(10)
end subroutine

program units
  real(8), save :: field(100000) = 1
  call dump(field)
  open(11, file='data-text')
  write(11, *) field(1:1000)
end program
