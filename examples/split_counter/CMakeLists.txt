cmake_minimum_required(VERSION 3.25)
project(split_counter LANGUAGES C)

find_package(cleave 0.1 REQUIRED)
find_package(CURL REQUIRED)

add_executable(split_counter split_counter.c)
target_link_libraries(split_counter cleave::shared CURL::libcurl)
