# Passes if PROGRAM exits with 0 and its output matches EXPECTED. SCRATCH is a file that it makes.
if(SCRATCH)
  file(REMOVE ${SCRATCH})
endif()
execute_process(COMMAND ${PROGRAM} ${SCRATCH} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
if(NOT output MATCHES "${EXPECTED}")
  message(FATAL_ERROR "Expected ${EXPECTED} in:\n${output}")
endif()
