cmake_minimum_required(VERSION 3.16)
project(fireflies C)

find_package(dalsegno REQUIRED)
find_package(SDL2 REQUIRED)
find_program(DALSEGNO_CLI dalsegno REQUIRED)

# The bank, and a header with its names.
get_filename_component(score "${CMAKE_CURRENT_SOURCE_DIR}/../../soundbanks/jungle" ABSOLUTE)
file(GLOB_RECURSE score_files CONFIGURE_DEPENDS "${score}/*")
add_custom_command(OUTPUT jungle.dsb jungle.h
    COMMAND "${DALSEGNO_CLI}" build "${score}" -o jungle.dsb --header jungle.h
    DEPENDS ${score_files})

add_executable(fireflies main.c audio.c world.c draw.c jungle.h)
target_include_directories(fireflies PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(fireflies dalsegno::static SDL2::SDL2)
