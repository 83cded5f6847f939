# What goes into a wheel beside the Python files. The program, the module and the learners share
# one folder, because the first two look for a learner beside themselves.
list(TRANSFORM BOXILIES_TORCH_RELEASES PREPEND boxilies_learner- OUTPUT_VARIABLE learners)
if(NOT BOXILIES_MANYLINUX)
  set_target_properties(boxilies boxilies_python ${learners} PROPERTIES
    INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(TARGETS boxilies boxilies_python ${learners} DESTINATION boxilies COMPONENT wheel)
if(BOXILIES_MANYLINUX)
  # conda's compiler has written its own folder into each. The first call also erases the text.
  install(CODE [[
    file(GLOB binaries ${CMAKE_INSTALL_PREFIX}/boxilies/boxilies ${CMAKE_INSTALL_PREFIX}/boxilies/*.so)
    execute_process(COMMAND patchelf --set-rpath / ${binaries} COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND patchelf --remove-rpath ${binaries} COMMAND_ERROR_IS_FATAL ANY)]]
    COMPONENT wheel)
  install(DIRECTORY ${BOXILIES_MANYLINUX}/licenses DESTINATION ${SKBUILD_METADATA_DIR} COMPONENT wheel)
endif()
install(FILES boxilies_command.py DESTINATION . COMPONENT wheel)
