# A user's project, in which client.cpp is a copy of client.c.
cmake_minimum_required(VERSION 3.13)
project(client C CXX)

find_package(Weft 99 QUIET)
if(Weft_FOUND)
  message(FATAL_ERROR "Weft ${Weft_VERSION} passes for version 99")
endif()

find_package(Weft 0.1 REQUIRED)
add_executable(c-client client.c)
target_link_libraries(c-client Weft::weft)

add_executable(c++-client client.cpp)
target_link_libraries(c++-client Weft::weft)
