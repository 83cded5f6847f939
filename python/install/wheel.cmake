# What goes into a wheel beside the Python files. The program, the module and the learner share
# one folder, because the first two look for the learner beside themselves.
set_target_properties(boxilies boxilies_python PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS boxilies boxilies_python DESTINATION boxilies COMPONENT wheel)
install(FILES boxilies_command.py DESTINATION . COMPONENT wheel)

if(BOXILIES_LEARNER)
  set_target_properties(boxilies_learner PROPERTIES INSTALL_RPATH "$ORIGIN/../torch/lib")
  install(TARGETS boxilies_learner DESTINATION boxilies COMPONENT wheel)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/torch_version.txt ${TORCH_PACKAGE_VERSION})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/torch_version.txt DESTINATION boxilies COMPONENT wheel)
endif()
