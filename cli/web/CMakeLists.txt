add_library(boxilies_web STATIC)
if(BOXILIES_SANITIZE)
  # No C++ test opens a socket, and the HTTP library is slow to compile.
  boxilies_sources(boxilies_web EXCLUDE "^server\\.cc$|^offline/")
else()
  boxilies_sources(boxilies_web EXCLUDE "^offline/" APART server.cc)
endif()
target_link_libraries(boxilies_web PUBLIC boxilies_export)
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
file(GLOB offline CONFIGURE_DEPENDS offline/*.js offline/*.gz)
boxilies_embed(boxilies_web offline_files ${CMAKE_CURRENT_SOURCE_DIR}/offline ${offline})

# Built only as WebAssembly, but so known to the linter and to editors.
add_library(boxilies_page_engine OBJECT EXCLUDE_FROM_ALL offline/engine.cc)
target_link_libraries(boxilies_page_engine PRIVATE boxilies_agents)
