# A user's project, with client.c in both languages.
cmake_minimum_required(VERSION 3.13)
project(client C CXX)

find_package(Weft 99 QUIET)
if(Weft_FOUND)
  message(FATAL_ERROR "Weft ${Weft_VERSION} passes for version 99")
endif()
find_package(Weft 0.1 REQUIRED)

configure_file(client.c client.cpp COPYONLY)
add_executable(c-client client.c)
add_executable(c++-client ${CMAKE_CURRENT_BINARY_DIR}/client.cpp)
target_link_libraries(c-client Weft::weft)
target_link_libraries(c++-client Weft::weft)
