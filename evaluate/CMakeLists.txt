add_library(boxilies_evaluate STATIC)
boxilies_target(boxilies_evaluate
  FOLDERS evaluate evaluate/exploit evaluate/grades evaluate/matches evaluate/proofs
          evaluate/statistics
  COLD evaluate/design evaluate/report evaluate/suite evaluate/truth
  USES boxilies_agents)

set(suites ${PROJECT_SOURCE_DIR}/configs/suite)
boxilies_embed(boxilies_evaluate suite_files ${suites} ${suites}/1.jsonl)
