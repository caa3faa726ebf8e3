cmake_minimum_required(VERSION 3.21)
project(User C)

find_package(Graft 0.1 REQUIRED)
add_executable(user main.c)
target_link_libraries(user PRIVATE Graft::graft)
