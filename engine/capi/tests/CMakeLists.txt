# Builds the tests against an installed library. JUNGLE_FOLDER holds the header of the jungle demo's bank.
cmake_minimum_required(VERSION 3.16)
project(dalsegno-tests C)

find_package(dalsegno REQUIRED)

file(GLOB sources *.c)
add_library(tests OBJECT ${sources})
target_include_directories(tests PRIVATE "${JUNGLE_FOLDER}" $<TARGET_PROPERTY:dalsegno::static,INTERFACE_INCLUDE_DIRECTORIES>)
foreach(kind shared static)
    add_executable(suite-${kind})
    target_link_libraries(suite-${kind} tests dalsegno::${kind} pthread m)
endforeach()

foreach(program play device)
    add_executable(${program} cross/${program}.c)
    target_link_libraries(${program} dalsegno::shared pthread)
endforeach()
