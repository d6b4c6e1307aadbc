# Builds the C library with cargo, and installs it with its header and its pkg-config and CMake files.
#
#   cmake -S engine/capi -B build && cmake --build build && cmake --install build --prefix /usr/local
#
# A game may instead add_subdirectory() this folder. Either way it links dalsegno::shared or dalsegno::static.
# It builds for whatever the toolchain does: see docs/platforms.md.
cmake_minimum_required(VERSION 3.16)

file(STRINGS "${CMAKE_CURRENT_SOURCE_DIR}/../../Cargo.toml" version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(dalsegno VERSION ${version} LANGUAGES C)

include(CheckSymbolExists)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(package/targets.cmake)
include(package/toolchain.cmake)

option(DALSEGNO_PARTS "Whether each part below is built unless it is named" ON)
option(DALSEGNO_ATTACH "Let Dalsegno's tools attach to the running game; turn it off to ship" ${DALSEGNO_PARTS})
option(DALSEGNO_DEVICE "Let the engine open a sound device" ${DALSEGNO_PARTS})
option(DALSEGNO_DIALOGUE "Let the engine play lines of dialogue, and report the markers in samples" ${DALSEGNO_PARTS})
option(DALSEGNO_EFFECTS "Let the engine play the effects that projects put on buses" ${DALSEGNO_PARTS})
option(DALSEGNO_FEEDS "Let the game feed audio in and tap buses" ${DALSEGNO_PARTS})
option(DALSEGNO_FOLLOW "Let the engine play glides, controllers in registers and tuned sounds" ${DALSEGNO_PARTS})
option(DALSEGNO_FORECAST "Let the engine tell what the music will do" ${DALSEGNO_PARTS})
option(DALSEGNO_IMPORT "Let the engine load audio and MIDI files" ${DALSEGNO_PARTS})
option(DALSEGNO_LOUDNESS "Let the engine measure loudness and true peak" ${DALSEGNO_PARTS})
option(DALSEGNO_SCENE "Let the engine play cones, occlusion and the rest of a scene" ${DALSEGNO_PARTS})
option(DALSEGNO_STREAM "Let the engine play streamed samples" ${DALSEGNO_PARTS})
option(DALSEGNO_STRETCH "Let the engine change the pace of stems and keep their pitch" ${DALSEGNO_PARTS})
option(DALSEGNO_SURROUND "Let the engine mix for mono, headphones, quad, 5.1 and 7.1" ${DALSEGNO_PARTS})
option(DALSEGNO_VORBIS "Let an engine without streams load Vorbis" ${DALSEGNO_STREAM})
option(DALSEGNO_RTKIT "On Linux, ask rtkit for real-time priority; it needs libdbus" OFF)
set(DALSEGNO_PROFILE dist CACHE STRING "The cargo profile: dist, small, release or dev")
set(DALSEGNO_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
set(DALSEGNO_RUST_TARGET "" CACHE STRING "The Rust target, if not the one that the toolchain implies")
set(DALSEGNO_LINKER "" CACHE STRING "What links the shared library, if not the toolchain's C compiler")
set(DALSEGNO_CARGO_OPTIONS "" CACHE STRING "A list of further options for cargo, such as --locked")
find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin" NO_CMAKE_FIND_ROOT_PATH)
if(NOT CARGO)
    message(FATAL_ERROR "Building Dalsegno needs cargo: see https://rustup.rs")
endif()

execute_process(COMMAND "${CARGO}" -vV OUTPUT_VARIABLE about_cargo)
if(NOT about_cargo MATCHES "host: ([^\r\n]+)")
    message(FATAL_ERROR "`${CARGO} -vV` does not work: is a Rust toolchain installed?")
endif()
set(rust_host "${CMAKE_MATCH_1}")
set(rust_target "${DALSEGNO_RUST_TARGET}")
if(NOT rust_target)
    dalsegno_choose_target("${rust_host}")
endif()
dalsegno_name_files("${rust_target}")
dalsegno_list_libraries("${rust_target}")
dalsegno_follow_toolchain("${rust_target}" "${rust_host}")
message(STATUS "Dalsegno's Rust target: ${rust_target}")

set(features "")
foreach(feature attach device dialogue effects feeds follow forecast import loudness scene stream stretch surround vorbis)
    string(TOUPPER "DALSEGNO_${feature}" chosen)
    if(${chosen})
        string(APPEND features "${feature},")
    endif()
endforeach()
if(DALSEGNO_DEVICE AND DALSEGNO_RTKIT AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    string(APPEND features "realtime-dbus,")
endif()

set(cargo_options --no-default-features "--features=${features}" ${DALSEGNO_CARGO_OPTIONS})
string(REGEX REPLACE "^dev$" "debug" folder "${DALSEGNO_PROFILE}")
if(NOT rust_target STREQUAL rust_host)
    list(APPEND cargo_options --target "${rust_target}")
    set(folder "${rust_target}/${folder}")
endif()
if(NOT shared_name)
    list(APPEND cargo_options --crate-type staticlib)
endif()
set(built "${DALSEGNO_TARGET_DIR}/${folder}")

# Left to itself, cargo would ask pkg-config about the ALSA of the machine that builds.
if(DALSEGNO_DEVICE AND CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT rust_target STREQUAL rust_host)
    find_library(DALSEGNO_ALSA asound DOC "The target's ALSA library")
    if(NOT DALSEGNO_ALSA)
        message(FATAL_ERROR "The toolchain finds no libasound for ${rust_target}: add it, or pass -DDALSEGNO_DEVICE=OFF")
    endif()
    get_filename_component(alsa_folder "${DALSEGNO_ALSA}" DIRECTORY)
    list(APPEND cargo_environment PKG_CONFIG_ALLOW_CROSS=1 "PKG_CONFIG_LIBDIR=${alsa_folder}/pkgconfig")
    list(APPEND rustc_options "-Lnative=${alsa_folder}")
endif()

# What a cargo profile cannot ask for: to share repeated runs of instructions, to leave out the code for backtraces,
# and to pack the relocations where the C library can read them so.
set(afterwards "")
if(DALSEGNO_PROFILE STREQUAL "small" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    list(APPEND rustc_options -Cllvm-args=-enable-machine-outliner=always -Cllvm-args=-machine-outliner-reruns=1 --cfg no_backtrace)
    check_symbol_exists(DT_RELR elf.h DALSEGNO_PACKS_RELOCATIONS)
    if(DALSEGNO_PACKS_RELOCATIONS)
        list(APPEND rustc_options -Clink-arg=-Wl,-z,pack-relative-relocs)
    endif()
    # A game that links the static library keeps its own backtraces.
    set(afterwards COMMAND "${CMAKE_OBJCOPY}" --localize-symbol=_Unwind_Backtrace "${built}/${static_name}")
endif()

set(libraries ${static_name} ${shared_name} ${import_name})
list(TRANSFORM libraries PREPEND "${built}/")
add_custom_target(dalsegno_cargo ALL
    COMMAND "${CMAKE_COMMAND}" -E env ${cargo_environment} "${CARGO}" rustc --package dalsegno-capi --lib
        --profile ${DALSEGNO_PROFILE} --target-dir "${DALSEGNO_TARGET_DIR}" ${cargo_options} -- ${rustc_options}
    ${afterwards}
    BYPRODUCTS ${libraries}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)

dalsegno_import(GLOBAL "${CMAKE_CURRENT_SOURCE_DIR}/include" "${built}" "${built}"
    "${static_name}" "${shared_name}" "${import_name}" "${system_libraries}")
add_dependencies(dalsegno::static dalsegno_cargo)
if(shared_name)
    add_dependencies(dalsegno::shared dalsegno_cargo)
endif()

# The installed files find one another by relative paths, so the prefix can be chosen late, or moved.
set(shared_folder "${CMAKE_INSTALL_LIBDIR}")
set(link_name dalsegno)
if(import_name)
    set(shared_folder "${CMAKE_INSTALL_BINDIR}")
    string(REGEX REPLACE "^lib|\\.(lib|a)$" "" link_name "${import_name}")
    install(FILES "${built}/${import_name}" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()
get_filename_component(full_shared_folder "${shared_folder}" ABSOLUTE BASE_DIR "${CMAKE_INSTALL_PREFIX}")
file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
file(RELATIVE_PATH lib_to_shared "${CMAKE_INSTALL_FULL_LIBDIR}" "${full_shared_folder}")
configure_file(package/dalsegno.pc.in dalsegno.pc @ONLY)
configure_file(package/dalsegno-static.pc.in dalsegno-static.pc @ONLY)
configure_file(package/dalsegno-config.cmake.in dalsegno-config.cmake @ONLY)
write_basic_package_version_file(dalsegno-config-version.cmake COMPATIBILITY SameMajorVersion)

set(made "${CMAKE_CURRENT_BINARY_DIR}")
install(FILES include/dalsegno.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES "${built}/${static_name}" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(FILES "${made}/dalsegno-static.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
if(shared_name)
    install(PROGRAMS "${built}/${shared_name}" DESTINATION "${shared_folder}")
    install(FILES "${made}/dalsegno.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()
install(FILES package/targets.cmake "${made}/dalsegno-config.cmake" "${made}/dalsegno-config-version.cmake"
    DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/dalsegno")
install(FILES csharp/Dalsegno.cs ../../LICENSE-MIT ../../LICENSE-APACHE DESTINATION "${CMAKE_INSTALL_DATADIR}/dalsegno")
