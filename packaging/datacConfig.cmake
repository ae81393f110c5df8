# The CMake package of a datac release. docs/install.md is the manual.
#
#   datac::datac          the program
#   datac::hotfix         the static C library, with datac.h and datac_hotfix.hpp
#   datac::hotfix_shared  the same, shared
#   datac_add_data(<name> PROJECT <folder or file> [TARGET <target>] [OUT <folder>] [DENY_WARNINGS])

if(CMAKE_VERSION VERSION_LESS 3.21)
  message(FATAL_ERROR "datac needs CMake 3.21 or later, for depfiles with every generator")
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)

get_filename_component(_datac_root "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)

if(NOT TARGET datac::datac)
  # A game that is built for another system needs this machine's program, and that system's libraries.
  find_program(DATAC_EXECUTABLE datac HINTS "${_datac_root}/bin" REQUIRED NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
  add_executable(datac::datac IMPORTED GLOBAL)
  set_target_properties(datac::datac PROPERTIES IMPORTED_LOCATION "${DATAC_EXECUTABLE}")

  add_library(datac::hotfix STATIC IMPORTED GLOBAL)
  add_library(datac::hotfix_shared SHARED IMPORTED GLOBAL)
  set_target_properties(datac::hotfix datac::hotfix_shared PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${_datac_root}/include")
  set(_datac_lib "${_datac_root}/lib/${CMAKE_STATIC_LIBRARY_PREFIX}datac_c")
  set_target_properties(datac::hotfix PROPERTIES IMPORTED_LOCATION "${_datac_lib}${CMAKE_STATIC_LIBRARY_SUFFIX}")
  if(WIN32)
    target_link_libraries(datac::hotfix INTERFACE ntdll userenv ws2_32 dbghelp)
    set_target_properties(datac::hotfix_shared PROPERTIES
      IMPORTED_LOCATION "${_datac_root}/bin/datac_c.dll" IMPORTED_IMPLIB "${_datac_lib}.dll${CMAKE_STATIC_LIBRARY_SUFFIX}")
  else()
    target_link_libraries(datac::hotfix INTERFACE ${CMAKE_DL_LIBS} "$<$<PLATFORM_ID:Linux>:pthread;m>")
    set_target_properties(datac::hotfix_shared PROPERTIES IMPORTED_LOCATION "${_datac_lib}${CMAKE_SHARED_LIBRARY_SUFFIX}")
    if(APPLE)
      set_target_properties(datac::hotfix_shared PROPERTIES IMPORTED_SONAME @rpath/libdatac_c.dylib)
    else()
      set_target_properties(datac::hotfix_shared PROPERTIES IMPORTED_NO_SONAME TRUE)
    endif()
  endif()
endif()

# Makes <name>, a library to link for the generated reader, and sets <name>_PACKS to the folder of the packs.
# If <name> is a target already, the library is <name>_data, and <name> links it.
function(datac_add_data name)
  cmake_parse_arguments(PARSE_ARGV 1 given "DENY_WARNINGS" "PROJECT;TARGET;OUT" "")
  if(NOT given_PROJECT OR given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: datac_add_data(<name> PROJECT <folder or file> [TARGET <target>] [OUT <folder>] [DENY_WARNINGS])")
  endif()
  get_filename_component(project "${given_PROJECT}" ABSOLUTE)
  if(IS_DIRECTORY "${project}")
    string(APPEND project "/datac.yaml")
  endif()
  if(NOT given_OUT)
    set(given_OUT "${name}-data")
  endif()
  get_filename_component(out "${given_OUT}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  get_target_property(program datac::datac IMPORTED_LOCATION)
  set(command "${program}" build "${project}" --out "${out}")
  if(given_TARGET)
    list(APPEND command --target "${given_TARGET}")
  endif()
  if(given_DENY_WARNINGS)
    list(APPEND command --deny-warnings)
  endif()

  # The project file says what the outputs are, so a change to it configures again.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${project}")
  execute_process(COMMAND ${command} --list OUTPUT_VARIABLE files OUTPUT_STRIP_TRAILING_WHITESPACE ENCODING UTF-8
    COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\\" "/" files "${files}")
  string(REPLACE "\n" ";" files "${files}")
  set(manifest "${files}")
  list(FILTER manifest INCLUDE REGEX "/manifest\\.json$")
  list(LENGTH manifest count)
  if(count GREATER 1)
    message(FATAL_ERROR "${project} has ${count} targets; say which with datac_add_data(${name} ... TARGET <target>)")
  endif()

  # Two targets may share generated code, and Ninja allows one rule for a file.
  get_property(claimed GLOBAL PROPERTY DATAC_OUTPUTS)
  set(byproducts "${files}")
  list(REMOVE_ITEM byproducts ${claimed} "${manifest}")
  set_property(GLOBAL APPEND PROPERTY DATAC_OUTPUTS ${byproducts})

  set(comment "Building the data of ${name}")
  if(CMAKE_GENERATOR MATCHES "Makefiles")
    # make does not notice a missing by-product, so datac's own cache decides.
    add_custom_target(${name}_packs ALL COMMAND ${command} BYPRODUCTS "${manifest}" ${byproducts} COMMENT "${comment}" VERBATIM)
  else()
    set(depfile "${CMAKE_CURRENT_BINARY_DIR}/${name}-data.d")
    add_custom_command(OUTPUT "${manifest}" BYPRODUCTS ${byproducts} COMMAND ${command} --depfile "${depfile}"
      COMMAND "${CMAKE_COMMAND}" -E touch "${manifest}" DEPENDS "${program}" DEPFILE "${depfile}" COMMENT "${comment}" VERBATIM)
    add_custom_target(${name}_packs ALL DEPENDS "${manifest}")
  endif()

  set(library ${name})
  if(TARGET ${name})
    set(library ${name}_data)
    set_property(TARGET ${name} APPEND PROPERTY LINK_LIBRARIES ${library})
  endif()
  add_library(${library} INTERFACE)
  add_dependencies(${library} ${name}_packs)
  list(FILTER files INCLUDE REGEX "/datac\\.hpp$")
  if(files)
    get_filename_component(headers "${files}" DIRECTORY)
    target_include_directories(${library} INTERFACE "${headers}")
    target_compile_features(${library} INTERFACE cxx_std_17)
  else()
    message(STATUS "${project} has no `codegen: { cpp: ... }`, so ${library} has packs and no header")
  endif()
  get_filename_component(packs "${manifest}" DIRECTORY)
  set(${name}_PACKS "${packs}" PARENT_SCOPE)
endfunction()

cmake_policy(POP)
