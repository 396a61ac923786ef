cmake_minimum_required(VERSION 3.20)
project(probe C CXX)
include(CheckFunctionExists)
find_package(MPI REQUIRED)
find_package(OpenMP REQUIRED)
find_package(Threads REQUIRED)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
check_function_exists(MPI_Send HAVE_SEND)
check_function_exists(cudaMalloc HAVE_CUDA)
try_run(RAN BUILT ${CMAKE_BINARY_DIR}/try ${CMAKE_SOURCE_DIR}/Main.c)
add_executable(main Main.c)
target_link_libraries(main MPI::MPI_C OpenMP::OpenMP_C Threads::Threads)
file(WRITE ${CMAKE_BINARY_DIR}/findings "${CMAKE_C_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}
${CMAKE_C_IMPLICIT_LINK_LIBRARIES} ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES}
${MPI_C_LIBRARIES} ${MPI_CXX_VERSION} ${OpenMP_C_FLAGS} ${OpenMP_CXX_LIBRARIES}
${CMAKE_THREAD_LIBS_INIT} send=${HAVE_SEND} cuda=${HAVE_CUDA} ${BUILT} ${RAN}\n")
