# What package/toolchain.cmake makes of toolchains that are not at hand: cmake -P toolchains.cmake
#
# With -DRUST_TARGET= and -DNEEDED= it checks instead that every library which rustc asks for is listed.
cmake_minimum_required(VERSION 3.16)
include("${CMAKE_CURRENT_LIST_DIR}/../package/toolchain.cmake")
set(DALSEGNO_DEVICE ON)

if(NEEDED)
    dalsegno_list_libraries(${RUST_TARGET})
    string(REGEX MATCHALL "-framework [^ ]+|-l[^ ]+" missing "${NEEDED}")
    string(REGEX MATCHALL "-framework [^ ]+|-l[^ ]+" listed "${system_flags} -lSystem -lc -lm")
    list(REMOVE_ITEM missing ${listed})
    if(missing)
        message(FATAL_ERROR "${RUST_TARGET} also needs ${missing}")
    endif()
    return()
endif()

# Each setting is NAME=VALUE, as the toolchain would have left it. A comma stands for a semicolon.
function(describe)
    set(host x86_64-unknown-linux-gnu)
    set(CMAKE_SIZEOF_VOID_P 8)
    foreach(setting ${ARGN})
        string(REGEX MATCH "([^=]+)=(.*)" setting "${setting}")
        string(REPLACE "," ";" ${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
    endforeach()
    dalsegno_choose_target(${host})
    dalsegno_name_files(${rust_target})
    dalsegno_follow_toolchain(${rust_target} ${host})
    string(JOIN " " described ${rust_target} ${static_name} ${shared_name} ${import_name} ${rustc_options} ${cargo_environment})
    set(described "${described}" PARENT_SCOPE)
endfunction()

function(expect expected)
    describe(${ARGN})
    if(NOT described STREQUAL expected)
        message(SEND_ERROR "${ARGN}\n gives ${described}\n   not ${expected}")
    endif()
endfunction()

# A refusal ends CMake, so it takes another.
function(refuse words)
    execute_process(COMMAND "${CMAKE_COMMAND}" "-DSETTINGS=${ARGN}" -P "${CMAKE_CURRENT_LIST_FILE}" ERROR_VARIABLE said)
    if(NOT said MATCHES "${words}")
        message(SEND_ERROR "${ARGN}\n is not refused with `${words}`: ${said}")
    endif()
endfunction()

if(SETTINGS)
    describe(${SETTINGS})
    return()
endif()

set(so "libdalsegno.a libdalsegno.so")
set(linux CMAKE_SYSTEM_NAME=Linux CMAKE_C_COMPILER=cc)
set(cross ${linux} CMAKE_CROSSCOMPILING=1)
expect("x86_64-unknown-linux-gnu ${so}" ${linux} CMAKE_SYSTEM_PROCESSOR=x86_64)
expect("i686-unknown-linux-gnu ${so} -Clinker=cc" ${linux} CMAKE_SYSTEM_PROCESSOR=x86_64 CMAKE_SIZEOF_VOID_P=4)
expect("riscv64gc-unknown-linux-gnu ${so}" ${linux} CMAKE_SYSTEM_PROCESSOR=riscv64 host=riscv64gc-unknown-linux-gnu)
expect("armv7-unknown-linux-gnueabihf ${so} -Clinker=cc -Clink-arg=--sysroot=/pi"
    ${cross} CMAKE_SYSTEM_PROCESSOR=armv7l CMAKE_SYSROOT=/pi)
expect("aarch64-unknown-linux-musl libdalsegno.a -Clinker=aarch64-linux-musl-gcc"
    ${cross} CMAKE_SYSTEM_PROCESSOR=aarch64 CMAKE_C_COMPILER=aarch64-linux-musl-gcc)
refuse("DALSEGNO_RUST_TARGET" ${cross} CMAKE_SYSTEM_PROCESSOR=mips)
refuse("DALSEGNO_RUST_TARGET" ${cross} CMAKE_SYSTEM_NAME=Generic CMAKE_SYSTEM_PROCESSOR=aarch64)

set(windows CMAKE_SYSTEM_NAME=Windows WIN32=1 CMAKE_SYSTEM_PROCESSOR=AMD64 host=x86_64-pc-windows-msvc)
set(msvc "pc-windows-msvc dalsegno.lib dalsegno.dll dalsegno.dll.lib")
set(mingw "libdalsegno.a dalsegno.dll libdalsegno.dll.a")
expect("x86_64-${msvc}" ${windows} CMAKE_C_COMPILER_ARCHITECTURE_ID=x64 CMAKE_MSVC_RUNTIME_LIBRARY=MultiThreadedDLL)
expect("x86_64-${msvc} -Ctarget-feature=+crt-static" ${windows} CMAKE_MSVC_RUNTIME_LIBRARY=MultiThreaded)
expect("i686-${msvc}" ${windows} CMAKE_C_COMPILER_ARCHITECTURE_ID=X86 CMAKE_SIZEOF_VOID_P=4)
expect("aarch64-${msvc}" ${windows} CMAKE_C_COMPILER_ARCHITECTURE_ID=ARM64)
expect("x86_64-pc-windows-gnu ${mingw} -Clinker=gcc" ${windows} MINGW=1 CMAKE_C_COMPILER_ID=GNU CMAKE_C_COMPILER=gcc)
expect("x86_64-pc-windows-gnullvm ${mingw} -Clinker=clang" ${windows} MINGW=1 CMAKE_C_COMPILER_ID=Clang CMAKE_C_COMPILER=clang)

set(mac APPLE=1 CMAKE_SYSTEM_NAME=Darwin CMAKE_SYSTEM_PROCESSOR=arm64 host=aarch64-apple-darwin)
set(ios ${mac} CMAKE_SYSTEM_NAME=iOS CMAKE_CROSSCOMPILING=1 CMAKE_SYSTEM_PROCESSOR= CMAKE_OSX_ARCHITECTURES=arm64)
expect("aarch64-apple-darwin libdalsegno.a libdalsegno.dylib" ${mac})
expect("x86_64-apple-darwin libdalsegno.a libdalsegno.dylib MACOSX_DEPLOYMENT_TARGET=11.0"
    ${mac} CMAKE_OSX_ARCHITECTURES=x86_64 CMAKE_OSX_DEPLOYMENT_TARGET=11.0)
expect("aarch64-apple-ios libdalsegno.a IPHONEOS_DEPLOYMENT_TARGET=15.0"
    ${ios} CMAKE_OSX_SYSROOT=iphoneos CMAKE_OSX_DEPLOYMENT_TARGET=15.0)
expect("aarch64-apple-ios libdalsegno.a" ${ios} CMAKE_OSX_ARCHITECTURES=)
expect("aarch64-apple-ios-sim libdalsegno.a" ${ios} CMAKE_OSX_SYSROOT=/SDKs/iPhoneSimulator18.0.sdk)
expect("x86_64-apple-ios libdalsegno.a" ${ios} CMAKE_OSX_SYSROOT=iphonesimulator CMAKE_OSX_ARCHITECTURES=x86_64)
refuse("lipo" ${mac} CMAKE_OSX_ARCHITECTURES=arm64,x86_64)

set(android ANDROID=1 CMAKE_SYSTEM_NAME=Android CMAKE_CROSSCOMPILING=1 CMAKE_C_COMPILER=clang CMAKE_SYSTEM_VERSION=26)
expect("aarch64-linux-android ${so} -Clinker=clang -Clink-arg=--target=aarch64-none-linux-android26 -Clink-arg=--sysroot=/ndk"
    ${android} CMAKE_ANDROID_ARCH_ABI=arm64-v8a CMAKE_SYSTEM_VERSION=1 ANDROID_PLATFORM_LEVEL=26
    CMAKE_C_COMPILER_TARGET=aarch64-none-linux-android26 CMAKE_SYSROOT=/ndk)
expect("armv7-linux-androideabi ${so} -Clinker=clang" ${android} CMAKE_ANDROID_ARCH_ABI=armeabi-v7a CMAKE_SIZEOF_VOID_P=4)
expect("i686-linux-android ${so} -Clinker=clang" ${android} CMAKE_ANDROID_ARCH_ABI=x86 CMAKE_SIZEOF_VOID_P=4)
expect("x86_64-linux-android ${so} -Clinker=clang" ${android} CMAKE_ANDROID_ARCH_ABI=x86_64 CMAKE_SYSTEM_VERSION=21 DALSEGNO_DEVICE=OFF)
refuse("ANDROID_PLATFORM=26" ${android} CMAKE_ANDROID_ARCH_ABI=arm64-v8a ANDROID_PLATFORM_LEVEL=25)
