# CPack runs this on the staged files. It moves a few to where Debian looks for them.
if(CPACK_GENERATOR STREQUAL DEB)
  set(data ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share)
  file(COPY_FILE ${data}/doc/neap/LICENSE ${data}/doc/neap/copyright)
  if(EXISTS ${data}/zsh)
    file(RENAME ${data}/zsh/site-functions ${data}/zsh/vendor-completions)
    execute_process(COMMAND gzip -9n ${data}/man/man1/neap.1 COMMAND_ERROR_IS_FATAL ANY)
  endif()
endif()
