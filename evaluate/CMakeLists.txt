add_library(boxilies_evaluate STATIC)
boxilies_target(boxilies_evaluate
  FOLDERS evaluate evaluate/grades evaluate/matches evaluate/proofs evaluate/statistics
  COLD evaluate/design evaluate/report
  USES boxilies_agents)
