add_compile_options(-Wall -Wextra -Wshadow -Wpedantic)
if(WHORL_WARNINGS_AS_ERRORS)
  add_compile_options(-Werror)
endif()

# These let the compiler vectorise and fuse plain arithmetic. Unlike -ffast-math, they keep NaN,
# infinity and the order of sums. There is no -march: the instruction set is chosen at run time.
add_compile_options(-fno-math-errno -fno-trapping-math -ffp-contract=fast)
