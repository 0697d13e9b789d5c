# It starts the program once for each command and flag, which is slow under a sanitizer.
if(NOT NEAP_SANITIZE)
  add_test(NAME usage_is_current
           COMMAND neap_program run ${PROJECT_SOURCE_DIR}/scripts/generate_usage.lua
                   $<TARGET_FILE:neap_program> --check)
endif()
