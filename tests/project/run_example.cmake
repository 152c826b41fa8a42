# Passes if PROGRAM exits with 0 and its output matches EXPECTED. It makes SCRATCH itself.
if(SCRATCH)
  file(REMOVE_RECURSE ${SCRATCH})
endif()
execute_process(COMMAND ${PROGRAM} ${SCRATCH} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
if(NOT output MATCHES "${EXPECTED}")
  message(FATAL_ERROR "Expected ${EXPECTED} in:\n${output}")
endif()
