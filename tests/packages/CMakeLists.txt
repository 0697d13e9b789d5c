add_test(NAME usage_is_current
         COMMAND neap_program run ${PROJECT_SOURCE_DIR}/scripts/generate_usage.lua
                 $<TARGET_FILE:neap_program> --check)
