boxilies_embed(boxilies_train report_assets ${CMAKE_CURRENT_LIST_DIR}
  ${CMAKE_CURRENT_LIST_DIR}/report.css)
