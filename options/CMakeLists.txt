add_library(whorl_options STATIC src/byte_size.cpp src/deck_error.cpp src/duration.cpp src/formula.cpp src/option.cpp src/settings.cpp)
add_library(Whorl::options ALIAS whorl_options)

whorl_build_quickly(whorl_options)
target_include_directories(whorl_options PUBLIC include)
target_link_libraries(whorl_options PUBLIC fmt::fmt PRIVATE muParser)
