add_subdirectory(devices)
add_subdirectory(conformance)
add_subdirectory(io)
add_subdirectory(cli)
