# Builds the file SOURCE, in LANGUAGE, with the installed plug-in PLUGIN.
cmake_minimum_required(VERSION 3.13)
project(client ${LANGUAGE})
find_package(Weft REQUIRED COMPONENTS ${PLUGIN})
add_executable(client ${SOURCE})
get_filename_component(beside ${SOURCE} DIRECTORY)
target_include_directories(client PRIVATE ${beside})
target_link_libraries(client Weft::${PLUGIN} m)
