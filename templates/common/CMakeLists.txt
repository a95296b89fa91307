cmake_minimum_required(VERSION 3.22)
project(my-plugin VERSION 0.1.0 LANGUAGES C)

find_package(dsh REQUIRED HINTS "@PREFIX@")
add_compile_options(-Wall -Wextra)

dsh_add_plugin(my-plugin plugin.c)

enable_testing()
dsh_add_test(my-plugin-tests tests.c)
target_compile_definitions(my-plugin-tests PRIVATE PLUGIN="$<TARGET_FILE:my-plugin>")
add_dependencies(my-plugin-tests my-plugin)
