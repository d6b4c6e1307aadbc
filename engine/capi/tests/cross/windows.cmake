# Rust's MSVC target, which is the one that ships, with MinGW standing in for Visual Studio.
# .ci/host/windows fills WINDOWS_KIT.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
set(DALSEGNO_RUST_TARGET x86_64-pc-windows-msvc CACHE STRING "")
set(DALSEGNO_LINKER "${CMAKE_CURRENT_LIST_DIR}/link" CACHE STRING "")
# GNU ld cannot read the static library, but LLD can.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -B$ENV{WINDOWS_KIT} -fno-use-linker-plugin")
# None of the usual libraries, so that one which the package forgets to name is missed.
set(CMAKE_C_STANDARD_LIBRARIES "$ENV{WINDOWS_KIT}/msvc.o $ENV{WINDOWS_KIT}/vcruntime.a" CACHE STRING "")
