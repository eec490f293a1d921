# What `cmake --install` and the .deb put on a machine.

install(TARGETS datanotes LIBRARY DESTINATION lib)
install(DIRECTORY docs sql DESTINATION share/doc/datanotes PATTERN store.sql EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/datanotes OPTIONAL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME datanotes-sqlite)
set(CPACK_PACKAGE_CONTACT "Datanotes for SQLite")
set(CPACK_PACKAGE_DESCRIPTION "Typed tables, CHECK rules, time travel, a change feed and webhooks.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libcurl4, tzdata")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, sqlite3")
include(CPack)
