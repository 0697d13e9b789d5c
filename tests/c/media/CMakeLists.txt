# These tests make their own files with the codecs' libraries.
find_package(JPEG REQUIRED)
find_package(ZLIB REQUIRED)
target_link_libraries(test_media_jpeg PRIVATE JPEG::JPEG)
target_link_libraries(test_media_png PRIVATE ZLIB::ZLIB)
target_link_libraries(test_media_files PRIVATE ZLIB::ZLIB)
