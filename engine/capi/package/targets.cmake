# Declares dalsegno::static and, unless `shared` is empty, dalsegno::shared. `scope` is GLOBAL or empty.
function(dalsegno_import scope include_folder library_folder shared_folder static shared import system_libraries)
    if(TARGET dalsegno::static)
        return()
    endif()
    add_library(dalsegno::static STATIC IMPORTED ${scope})
    set_target_properties(dalsegno::static PROPERTIES
        IMPORTED_LOCATION "${library_folder}/${static}"
        INTERFACE_INCLUDE_DIRECTORIES "${include_folder}"
        INTERFACE_LINK_LIBRARIES "${system_libraries}")
    if(NOT shared)
        return()
    endif()
    add_library(dalsegno::shared SHARED IMPORTED ${scope})
    set_target_properties(dalsegno::shared PROPERTIES
        IMPORTED_LOCATION "${shared_folder}/${shared}"
        IMPORTED_IMPLIB "${library_folder}/${import}"
        INTERFACE_INCLUDE_DIRECTORIES "${include_folder}")
endfunction()
