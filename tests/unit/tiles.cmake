# unit_tiles also runs the tiles of every instruction set in plain C, whatever this CPU has.
if(TARGET unit_tiles)
    foreach(set avx2 avx512 avx512vnni neon neondot)
        add_library(tiles_like_${set} OBJECT ${PROJECT_SOURCE_DIR}/ops/kernels/tiles.c)
        target_compile_definitions(tiles_like_${set} PRIVATE ISA_SUFFIX=like_${set}
                                                             TILE_SIZES=sizes_${set})
        target_compile_options(tiles_like_${set} PRIVATE -O0)
        target_sources(unit_tiles PRIVATE $<TARGET_OBJECTS:tiles_like_${set}>)
    endforeach()
endif()
