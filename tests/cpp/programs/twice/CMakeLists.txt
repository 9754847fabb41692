add_executable(twice twice.asc)
target_compile_definitions(twice PRIVATE OUTPUT="${CMAKE_SOURCE_DIR}/build/output")
