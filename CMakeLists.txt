cmake_minimum_required(VERSION 3.25)
project(datanotes VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(CCTZ cctz REQUIRED)
pkg_check_modules(LIBRARIES REQUIRED IMPORTED_TARGET
  libcrypto libcurl libutf8proc libxxhash libzstd md4c yaml-0.1 yaml-cpp)

# The store's schema is compiled in, so that the library is one file.
file(READ sql/store.sql STORE_SCHEMA)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS sql/store.sql)
file(CONFIGURE OUTPUT generated/store_schema.inc CONTENT "R\"sql(@STORE_SCHEMA@)sql\"\n" @ONLY)
file(CONFIGURE OUTPUT generated/version.inc CONTENT "\"@PROJECT_VERSION@\"\n" @ONLY)

file(GLOB_RECURSE SOURCES CONFIGURE_DEPENDS
  extension/*.cc functions/*.cc vtab/*.cc journal/*.cc vault/*.cc)
add_library(datanotes_objects OBJECT ${SOURCES})
target_include_directories(datanotes_objects PUBLIC . ${PROJECT_BINARY_DIR}/generated)
target_link_libraries(datanotes_objects PUBLIC
  PkgConfig::LIBRARIES ${CCTZ} fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)

add_library(datanotes MODULE)
set_target_properties(datanotes PROPERTIES PREFIX "")
target_link_libraries(datanotes PRIVATE datanotes_objects)
# Never unmapped: exit and fork handlers outlive the connection that loaded the library.
target_link_options(datanotes PRIVATE LINKER:-z,nodelete)

file(GLOB_RECURSE UNIT_TESTS CONFIGURE_DEPENDS tests/unit/*.cc)
if(UNIT_TESTS)
  find_package(GTest REQUIRED)
  find_package(SQLite3 REQUIRED)
  add_executable(unit_tests EXCLUDE_FROM_ALL ${UNIT_TESTS})
  target_link_libraries(unit_tests PRIVATE
    datanotes_objects GTest::gmock GTest::gtest_main rapidcheck SQLite::SQLite3)
endif()
