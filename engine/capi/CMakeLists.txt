# Builds the C library with cargo, and installs it with its header and its pkg-config and CMake files.
#
#   cmake -S engine/capi -B build && cmake --build build && cmake --install build --prefix /usr/local
#
# A game may instead add_subdirectory() this folder. Either way it links dalsegno::shared or dalsegno::static.
cmake_minimum_required(VERSION 3.16)

file(STRINGS "${CMAKE_CURRENT_SOURCE_DIR}/../../Cargo.toml" version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" version "${version}")
project(dalsegno VERSION ${version} LANGUAGES C)

include(CheckSymbolExists)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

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
find_program(CARGO cargo HINTS "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin")
if(NOT CARGO)
    message(FATAL_ERROR "Building Dalsegno needs cargo: see https://rustup.rs")
endif()

# What the static library needs from the system.
if(WIN32)
    set(system_libraries -lkernel32 -lntdll -luserenv -lws2_32 -ldbghelp)
    set(device_libraries -lole32 -loleaut32 -lpropsys)
elseif(APPLE)
    set(system_libraries -liconv)
    set(device_libraries "-framework AudioToolbox" "-framework CoreAudio" "-framework Foundation")
else()
    set(system_libraries -lpthread -ldl -lm)
    set(device_libraries -lasound)
endif()

set(features "")
foreach(feature attach device dialogue effects feeds follow forecast import loudness scene stream stretch surround vorbis)
    string(TOUPPER "DALSEGNO_${feature}" chosen)
    if(${chosen})
        string(APPEND features "${feature},")
    endif()
endforeach()
if(DALSEGNO_DEVICE)
    list(PREPEND system_libraries ${device_libraries})
endif()
if(DALSEGNO_DEVICE AND DALSEGNO_RTKIT AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    string(APPEND features "realtime-dbus,")
    list(PREPEND system_libraries -ldbus-1)
endif()

string(REGEX REPLACE "^dev$" "debug" folder "${DALSEGNO_PROFILE}")
set(built "${DALSEGNO_TARGET_DIR}/${folder}")
set(static_name "${CMAKE_STATIC_LIBRARY_PREFIX}dalsegno${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(shared_name "${CMAKE_SHARED_LIBRARY_PREFIX}dalsegno${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(import_name "dalsegno.dll.lib")

# What a cargo profile cannot ask for: to share repeated runs of instructions, to leave out the code for backtraces,
# and to pack the relocations where the C library can read them so.
if(DALSEGNO_PROFILE STREQUAL "small" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    set(compiler_options -- -Cllvm-args=-enable-machine-outliner=always -Cllvm-args=-machine-outliner-reruns=1 --cfg no_backtrace)
    check_symbol_exists(DT_RELR elf.h DALSEGNO_PACKS_RELOCATIONS)
    if(DALSEGNO_PACKS_RELOCATIONS)
        list(APPEND compiler_options -Clink-arg=-Wl,-z,pack-relative-relocs)
    endif()
    # A game that links the static library keeps its own backtraces.
    set(afterwards COMMAND "${CMAKE_OBJCOPY}" --localize-symbol=_Unwind_Backtrace "${built}/${static_name}")
endif()

add_custom_target(dalsegno_cargo ALL
    COMMAND "${CARGO}" rustc --package dalsegno-capi --lib --profile ${DALSEGNO_PROFILE} --target-dir "${DALSEGNO_TARGET_DIR}"
        --no-default-features "--features=${features}" ${compiler_options}
    ${afterwards}
    BYPRODUCTS "${built}/${static_name}" "${built}/${shared_name}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    USES_TERMINAL VERBATIM)

include(package/targets.cmake)
dalsegno_import(GLOBAL "${CMAKE_CURRENT_SOURCE_DIR}/include" "${built}" "${built}"
    "${static_name}" "${shared_name}" "${import_name}" "${system_libraries}")
add_dependencies(dalsegno::static dalsegno_cargo)
add_dependencies(dalsegno::shared dalsegno_cargo)

# The installed files find one another by relative paths, so the prefix can be chosen late, or moved.
if(WIN32)
    set(shared_folder "${CMAKE_INSTALL_BINDIR}")
    install(FILES "${built}/${import_name}" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
else()
    set(shared_folder "${CMAKE_INSTALL_LIBDIR}")
endif()
file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
file(RELATIVE_PATH lib_to_shared "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_PREFIX}/${shared_folder}")
list(JOIN system_libraries " " system_flags)
configure_file(package/dalsegno.pc.in dalsegno.pc @ONLY)
configure_file(package/dalsegno-static.pc.in dalsegno-static.pc @ONLY)
configure_file(package/dalsegno-config.cmake.in dalsegno-config.cmake @ONLY)
write_basic_package_version_file(dalsegno-config-version.cmake COMPATIBILITY SameMajorVersion)

set(made "${CMAKE_CURRENT_BINARY_DIR}")
install(FILES include/dalsegno.h DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES "${built}/${static_name}" DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(PROGRAMS "${built}/${shared_name}" DESTINATION "${shared_folder}")
install(FILES "${made}/dalsegno.pc" "${made}/dalsegno-static.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES package/targets.cmake "${made}/dalsegno-config.cmake" "${made}/dalsegno-config-version.cmake"
    DESTINATION "${CMAKE_INSTALL_LIBDIR}/cmake/dalsegno")
install(FILES csharp/Dalsegno.cs ../../LICENSE-MIT ../../LICENSE-APACHE DESTINATION "${CMAKE_INSTALL_DATADIR}/dalsegno")
