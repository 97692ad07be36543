cmake_minimum_required(VERSION 3.21)
project(Poisson LANGUAGES CXX)

find_package(Whorl REQUIRED)
add_executable(poisson poisson.cpp)
target_link_libraries(poisson PRIVATE Whorl::fftcore)
