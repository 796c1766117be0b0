# The build for sanitizers and cross compilers, through cmake-js. Installs and prebuilds use binding.gyp.
cmake_minimum_required(VERSION 4.4)
project(lanepack CXX)

set(LANEPACK_SANITIZE "" CACHE STRING "What to pass to -fsanitize=, such as address,undefined")
option(LANEPACK_EMULATE_AVX512 "Run the AVX-512 kernels on AVX2, through SIMDe" OFF)

file(READ native/build.json build)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS native/build.json)

# Sets the variable of this name to the list that has it in build.json.
function(read_list name)
  string(JSON array GET "${build}" variables ${name})
  string(REGEX MATCHALL "\"[^\"]+\"" items "${array}")
  string(REPLACE "\"" "" items "${items}")
  set(${name} ${items} PARENT_SCOPE)
endfunction()

read_list(baseline)
read_list(common_flags)
read_list(addon_defines)
add_library(lanepack MODULE ${baseline})
set_target_properties(lanepack PROPERTIES PREFIX "" SUFFIX ".node" CXX_STANDARD 23
                      CXX_STANDARD_REQUIRED ON CXX_SCAN_FOR_MODULES OFF)
target_include_directories(lanepack PRIVATE native ${CMAKE_JS_INC})
target_compile_definitions(lanepack PRIVATE ${addon_defines})
target_compile_options(lanepack PRIVATE ${common_flags} -fno-exceptions -fno-rtti -Wno-psabi)

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  read_list(x64_isas)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  read_list(arm64_isas)
endif()

foreach(isa IN LISTS x64_isas arm64_isas)
  read_list(${isa}_flags)
  if(isa STREQUAL "avx512" AND LANEPACK_EMULATE_AVX512)
    set(avx512_flags ${avx2_flags})
    target_compile_definitions(lanepack PRIVATE LANEPACK_EMULATE_AVX512)
  endif()
  target_sources(lanepack PRIVATE native/isa/${isa}.cc)
  set_source_files_properties(native/isa/${isa}.cc PROPERTIES COMPILE_OPTIONS "${${isa}_flags}")
endforeach()

if(LANEPACK_SANITIZE)
  target_compile_options(lanepack PRIVATE -O1 -gline-tables-only -fsanitize=${LANEPACK_SANITIZE}
                         -fno-sanitize-recover=all)
  target_link_options(lanepack PRIVATE -fsanitize=${LANEPACK_SANITIZE} -shared-libsan)
endif()
