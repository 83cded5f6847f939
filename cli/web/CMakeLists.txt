add_library(boxilies_web STATIC)
if(BOXILIES_SANITIZE)
  # No C++ test opens a socket, and the HTTP library is slow to compile.
  boxilies_sources(boxilies_web EXCLUDE "^server\\.cc$")
else()
  boxilies_sources(boxilies_web APART server.cc)
endif()
target_link_libraries(boxilies_web PUBLIC boxilies_agents)
target_compile_options(boxilies_web PRIVATE -O0)
target_link_libraries(boxilies PRIVATE boxilies_web)

# The header-only target would also bring TLS and compression, which every command would then load.
if(HTTPLIB_IS_COMPILED)
  target_link_libraries(boxilies_web PRIVATE httplib::httplib)
else()
  target_include_directories(boxilies_web SYSTEM PRIVATE
    $<TARGET_PROPERTY:httplib::httplib,INTERFACE_INCLUDE_DIRECTORIES>)
endif()

file(GLOB page CONFIGURE_DEPENDS page/*.html page/*.css page/*.js page/*.svg)
boxilies_embed(boxilies_web page_files ${CMAKE_CURRENT_SOURCE_DIR}/page ${page})
