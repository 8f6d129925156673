# cmake -S . -B build -DCMAKE_PREFIX_PATH=WHERE-PCG-IS-INSTALLED && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(pcg_examples LANGUAGES CXX)
find_package(pcg REQUIRED)

add_executable(stream stream.cpp)
target_compile_features(stream PRIVATE cxx_std_17)
target_link_libraries(stream PRIVATE pcg::static)
