cmake_minimum_required(VERSION 3.16)
project(hello C)

find_package(dalsegno REQUIRED)

add_executable(hello hello.c)
target_link_libraries(hello dalsegno::shared)

add_executable(hello-static hello.c)
target_link_libraries(hello-static dalsegno::static)
