# NBC_INSTALLED_NAME(MACRO, PROGRAM)
# Defines and substitutes the name that --program-suffix and the like give to a program.
AC_DEFUN([NBC_INSTALLED_NAME], [
  AC_REQUIRE([AC_ARG_PROGRAM])
  # Autoconf has doubled each dollar sign, for make.
  nbc_script=`AS_ECHO(["$program_transform_name"]) | sed 's/[[$]][[$]]/$/g'`
  $1=`echo $2 | sed "$nbc_script"`
  AC_SUBST([$1])
  AC_DEFINE_UNQUOTED([$1], ["$$1"], [The installed name of $2.])
])

# NBC_IEEE_MATH
# Sets IEEE_CFLAGS, which follow the user's CFLAGS. NaN stands for an unknown figure throughout, and
# -ffast-math, the default of some compilers, lets them drop every test for it.
AC_DEFUN([NBC_IEEE_MATH], [
  AC_MSG_CHECKING([for the flag that keeps floating-point arithmetic exact])
  nbc_saved_CFLAGS=$CFLAGS
  for IEEE_CFLAGS in -fno-fast-math -Kieee ''; do
    CFLAGS="$nbc_saved_CFLAGS $IEEE_CFLAGS"
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#if __FINITE_MATH_ONLY__
#error
#endif]])], [break])
  done
  CFLAGS=$nbc_saved_CFLAGS
  AC_MSG_RESULT([${IEEE_CFLAGS:-none}])
  AC_SUBST([IEEE_CFLAGS])
])

# NBC_KEEP_CAUSE
# After a failed test, puts the first of the compiler's own complaints in $nbc_cause.
AC_DEFUN([NBC_KEEP_CAUSE],
  [nbc_cause=`grep -iv 'warning\|in function' conftest.err | sed 's/^/  /; 4q'`])
