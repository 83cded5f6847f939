# What goes into a wheel beside the Python files. The program, the module and the learners share
# one folder, because the first two look for a learner beside themselves.
list(TRANSFORM BOXILIES_TORCH_RELEASES PREPEND boxilies_learner- OUTPUT_VARIABLE learners)
if(BOXILIES_MANYLINUX)
  install(DIRECTORY ${BOXILIES_MANYLINUX}/licenses DESTINATION ${SKBUILD_METADATA_DIR} COMPONENT wheel)
else()
  set_target_properties(boxilies boxilies_python ${learners} PROPERTIES
    INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(TARGETS boxilies boxilies_python ${learners} DESTINATION boxilies COMPONENT wheel)
install(FILES boxilies_command.py DESTINATION . COMPONENT wheel)
