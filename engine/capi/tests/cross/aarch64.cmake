# Debian's cross compiler. ARM_ROOT holds its ALSA packages for arm64, unpacked.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_FIND_ROOT_PATH "$ENV{ARM_ROOT}")
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_EXE_LINKER_FLAGS_INIT "-L$ENV{ARM_ROOT}/usr/lib/aarch64-linux-gnu -Wl,-rpath-link,$ENV{ARM_ROOT}/usr/lib/aarch64-linux-gnu")
