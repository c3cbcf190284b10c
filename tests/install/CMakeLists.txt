# A project of its own, which .ci/install builds against an installed bayescat.
cmake_minimum_required(VERSION 4.4)
project(host C)

foreach(later 0.999 1)
  find_package(bayescat ${later} QUIET)
  if(bayescat_FOUND)
    message(FATAL_ERROR "bayescat ${bayescat_VERSION} was taken for version ${later}")
  endif()
endforeach()
find_package(bayescat 0.2 REQUIRED)

foreach(kind bayescat static)
  add_executable(fit_${kind} fit_cats.c)
  target_link_libraries(fit_${kind} PRIVATE bayescat::${kind})
  target_compile_definitions(fit_${kind} PRIVATE PACKAGE_VERSION="${bayescat_VERSION}")
endforeach()
