# `cmake --install` gives the server and libcleave. `cpack` gives a .deb of the server alone.
include(GNUInstallDirs)

set(packaging ${PROJECT_SOURCE_DIR}/packaging)

install(TARGETS cleave COMPONENT server)
install(FILES ${packaging}/cleave.service DESTINATION lib/systemd/system COMPONENT server)
install(FILES ${packaging}/cleave.sysusers DESTINATION lib/sysusers.d RENAME cleave.conf
        COMPONENT server)
install(FILES ${packaging}/cleave.bash RENAME cleave
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions COMPONENT server)
install(FILES ${packaging}/debian/copyright TYPE DOC COMPONENT server)
install(FILES README.md TYPE DOC COMPONENT server OPTIONAL)
install(DIRECTORY docs TYPE DOC COMPONENT server)

# The manual is made from the commands' own help, so the two cannot differ.
install(CODE "execute_process(COMMAND sh \"${packaging}/manual.sh\" \"$<TARGET_FILE:cleave>\"
                              COMMAND gzip -9n OUTPUT_FILE \"${PROJECT_BINARY_DIR}/cleave.1.gz\"
                              COMMAND_ERROR_IS_FATAL ANY)"
        COMPONENT server)
install(FILES ${PROJECT_BINARY_DIR}/cleave.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1
        COMPONENT server)

# Only the package writes outside the prefix.
install(FILES ${packaging}/cleave.default DESTINATION /etc/default RENAME cleave
        COMPONENT settings EXCLUDE_FROM_ALL)

set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL server settings)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Cleave maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "partitioned data store that speaks the DynamoDB API")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Cleave keeps tables on embedded or PostgreSQL shards. How a table is
partitioned is a setting, which can change while the table is serving.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS passwd)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "awscli, postgresql")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
foreach(name conffiles postinst prerm postrm)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${packaging}/debian/${name})
endforeach()
include(CPack)
