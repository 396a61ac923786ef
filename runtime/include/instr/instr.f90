! Annotations for Fortran. There is no library to link: compile this file with the
! program, or put `include 'instr/instr.f90'` above the first unit of one file.
module instr
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: instr_begin, instr_end, instr_value, instr_pause, instr_resume

  interface instr_value
    module procedure value_of_double, value_of_real, value_of_integer
  end interface

  interface
    function find(library, symbol) bind(c, name='dlsym')
      import
      type(c_ptr), value :: library
      character(kind=c_char) :: symbol(*)
      type(c_funptr) :: find
    end function
  end interface

  abstract interface
    function hook(what, name, number, file, line) bind(c)
      import
      integer(c_int), value :: what, line
      character(kind=c_char) :: name(*), file(*)
      real(c_double), value :: number
      integer(c_int) :: hook
    end function
  end interface

  ! Threads may race to set these, each to the same values.
  logical, volatile, save :: looked = .false.
  type(c_funptr), volatile, save :: address

contains

  recursive subroutine annotate(what, name, number)
    integer, intent(in) :: what
    character(*), intent(in) :: name
    real(c_double), intent(in) :: number
    procedure(hook), pointer :: runtime
    type(c_funptr) :: found
    integer(c_int) :: ignored
    if (.not. looked) then
      address = find(c_null_ptr, '__instr_annotate_v1' // c_null_char)
      looked = .true.
    end if
    found = address
    if (.not. c_associated(found)) return
    call c_f_procpointer(found, runtime)
    ignored = runtime(int(what, c_int), trim(name) // c_null_char, number, c_null_char, 0_c_int)
  end subroutine

  recursive subroutine instr_begin(name)
    character(*), intent(in) :: name
    call annotate(0, name, 0.0_c_double)
  end subroutine

  recursive subroutine instr_end(name)
    character(*), intent(in) :: name
    call annotate(1, name, 0.0_c_double)
  end subroutine

  recursive subroutine value_of_double(name, number)
    character(*), intent(in) :: name
    real(c_double), intent(in) :: number
    call annotate(2, name, number)
  end subroutine

  recursive subroutine value_of_real(name, number)
    character(*), intent(in) :: name
    real(c_float), intent(in) :: number
    call annotate(2, name, real(number, c_double))
  end subroutine

  recursive subroutine value_of_integer(name, number)
    character(*), intent(in) :: name
    integer, intent(in) :: number
    call annotate(2, name, real(number, c_double))
  end subroutine

  recursive subroutine instr_pause()
    call annotate(3, '', 0.0_c_double)
  end subroutine

  recursive subroutine instr_resume()
    call annotate(4, '', 0.0_c_double)
  end subroutine
end module
